import { type Failure, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { isUnlistedGroup } from "../model/groups.ts";
import { Inventory, membersOf } from "../model/inventory.ts";
import {
  connectionNeedsNode,
  hasHostName,
  hasVmid,
  isClusterTakenForCeph,
  isNamed,
  MAX_CANDIDATES,
  meansEverything,
  notFound,
  tidy,
  undecided,
  vmidIn,
} from "../model/names.ts";
import { isShown } from "../model/privacy.ts";
import { type Resource, toResource, unreadResource } from "../model/resource.ts";
import { counted } from "../present/figures.ts";
import { identityOf } from "../present/identity.ts";
import { withinLimits } from "../read/deadline.ts";
import { GUESTS, HOSTS, inventoryAtHand, readInventory, readResource, requireInventory } from "../read/inventory.ts";
import { readSuccessor } from "../read/replacements.ts";
import type { Survey } from "../read/survey.ts";
import { ContextLookUp } from "./context-look-up.ts";
import { groupsNamed, needsMember, noSuchTag, tagIn, tagNamed, withheldFromTags } from "./group-names.ts";
import { looseMatches, nearestResources } from "./loose-names.ts";

const MAX_PAGES = 20;
const ONLY_BY_NAME = "A local-only guest is found only by its name or id.";
/** These errors are an answer, so no other route needs to be tried. */
const FINAL_ERRORS = ["resource_not_found", "ambiguous_resource", "cancelled"];

export interface LookUpOptions {
  /** A write needs an exact match, in what Pulse lists now. */
  exact?: boolean | undefined;
  /** The answer needs the resource's newest readings. */
  fresh?: boolean;
  /** If its row cannot be read, its id and name will do. */
  orUnread?: boolean;
  /** A group that Pulse has no row for will do. Otherwise its name is refused, with its members as candidates. */
  orGroup?: boolean;
}

/** The one resource that an id, a name, a host name or a VMID means. Throws with the candidates if several do. */
export async function lookUp(survey: Survey, given: string, options: LookUpOptions = {}): Promise<Resource> {
  const text = tidy(given);
  try {
    return await new ListLookUp(survey, text, options).find();
  } catch (error) {
    const isOutOfTime = survey.clock.monotonic() >= survey.limits.deadline;
    if (isOutOfTime || tagIn(text) || FINAL_ERRORS.includes(toFailure(error).code)) throw error;
    return lookUpInContexts(survey, text, options, toFailure(error));
  }
}

/** The manifest's routes may know a name although the list of resources fails. */
async function lookUpInContexts(
  survey: Survey,
  text: string,
  { exact, orUnread }: LookUpOptions,
  listFailure: Failure,
): Promise<Resource> {
  const { options, clock, limits } = survey;
  const finding = new ContextLookUp(options, { exact, signal: limits.signal }).find(text);
  const { id, name } = await withinLimits(finding, clock, limits).catch((error) => {
    const { code } = toFailure(error);
    // Those routes do not show every VMID, so a VMID that they miss may still exist.
    const isInconclusive = code === "resource_not_found" && vmidIn(text) !== undefined;
    throw FINAL_ERRORS.includes(code) && !isInconclusive ? error : listFailure;
  });
  const resource = await readResource(survey, id).catch(() => undefined);
  if (!resource && !orUnread) throw listFailure;
  return resource ?? unreadResource(id, name);
}

/** A container is often named after its Compose project. Text that fits both means the container. */
function withoutProjectsOfOthers(found: Resource[], inventory: Inventory): Resource[] {
  const isProjectOfAnother = (each: Resource): boolean =>
    each.type === "compose-project" && found.some((other) => inventory.groups.has(each, other));
  return found.filter((each) => !isProjectOfAnother(each));
}

/** Finds a resource in Pulse's list of resources, in as few requests as the text allows. */
class ListLookUp {
  /** The whole fleet, if an earlier call has read it. A write does not rest on what was true half a minute ago. */
  private readonly fleet: Inventory | undefined;
  private hostsRead: Resource[] | undefined;
  /** Set if a list was cut, so that it may have held another match. */
  private doubt: { why: string; failure: Failure | undefined } | undefined;
  /** Set if the text is a VMID, and some guests do not answer to theirs. */
  private mayMissVmid = false;

  constructor(
    private readonly survey: Survey,
    private readonly text: string,
    private readonly options: LookUpOptions,
  ) {
    const inventory = options.exact ? undefined : inventoryAtHand(survey);
    this.fleet = inventory?.whole ? inventory : undefined;
  }

  async find(): Promise<Resource> {
    const { survey, text } = this;
    const byId = isCanonicalId(text) ? await readResource(survey, text) : undefined;
    if (byId) return byId;
    const successor = await this.successorOf(text);
    if (successor) return successor;
    const tag = tagIn(text);
    if (tag) return this.findTag(tag);

    const similar = await this.read({ q: text });
    const matches = await this.exactMatches(similar);
    if (matches.length > 0) return this.settle(matches, false);
    if (meansEverything(text)) throw notFound(text, "For the whole fleet, call get_attention or find_resources.");
    const alias = (await this.namesCluster()) ? undefined : await this.byAlias();
    if (alias) return alias;
    if (vmidIn(text)) throw this.doubt?.failure ?? this.notFound([]);
    return this.findInInventory([...similar, ...(await this.hosts())]);
  }

  /** A write is never passed on to another container than the one that it names. */
  private async successorOf(id: string): Promise<Resource | undefined> {
    const { survey, options } = this;
    if (options.exact || !isCanonicalId(id) || !id.startsWith("app-container-")) return undefined;
    const replaced = await readSuccessor(survey, id);
    if (!replaced) return undefined;
    const verb = replaced.isPresumed ? "seems to have" : "has";
    survey.noteNotCovered(`${id} is gone. This answer is about the container that ${verb} replaced it.`);
    return replaced.successor;
  }

  /** Pulse can search neither for a group nor for a name that is typed another way. `read` may lie beyond a cut inventory. */
  private async findInInventory(read: Resource[]): Promise<Resource> {
    const { survey, text } = this;
    const inventory = this.fleet ?? (await readInventory(survey)).including(read);
    const pool = [...inventory.all, ...inventory.groups.unlisted];
    const groups = groupsNamed(text, inventory);
    const found = groups.length > 0 ? groups : withoutProjectsOfOthers(looseMatches(text, pool), inventory);
    const first = found[0] ?? tagNamed(text, inventory);
    if (!first) throw this.doubt?.failure ?? this.notFound(nearestResources(text, pool));
    if (found.length > 1 || !isUnlistedGroup(first)) return this.settle(found, true);
    return this.settleGroup(first, inventory);
  }

  private async findTag(tag: string): Promise<Resource> {
    const inventory = this.fleet ?? (await requireInventory(this.survey));
    const group = tagNamed(this.text, inventory);
    if (!group) throw noSuchTag(tag, inventory);
    return this.settleGroup(group, inventory);
  }

  private async settleGroup(group: Resource, inventory: Inventory): Promise<Resource> {
    const { survey, options } = this;
    const withheld = group.type === "tag" ? withheldFromTags(inventory) : [];
    if (withheld.length > 0) {
      const why = "Their tags are withheld, so they are left out even if they have this one.";
      survey.note({
        source: "resources",
        code: "withheld",
        what: counted(withheld.length, "local-only resource"),
        why,
      });
    }
    if (options.orGroup) return group;
    const members = membersOf(group, inventory).filter(isShown);
    if (members.length === 1 && !options.exact) return this.settle(members, true);
    throw needsMember(group, inventory, survey.now);
  }

  private async exactMatches(similar: Resource[]): Promise<Resource[]> {
    const { text } = this;
    const named = similar.filter(({ id, name }) => id === text || isNamed(name, text));
    const vmid = vmidIn(text);
    if (vmid) {
      const guests = await this.guests();
      // Only the presence of such guests counts, and never their VMIDs, so that the answer gives none of them away.
      this.mayMissVmid = guests.some((guest) => !isShown(guest) && guest.links.proxmox.vmid !== undefined);
      return [...guests.filter((guest) => hasVmid(guest, vmid)), ...named.filter((each) => !hasVmid(each, vmid))];
    }
    if (named.length === 0) return (await this.hosts()).filter((host) => hasHostName(host, text));
    return named.every(({ type }) => type === "ceph") && (await this.namesCluster()) ? [] : named;
  }

  private async hosts(): Promise<Resource[]> {
    this.hostsRead ??= await this.read(HOSTS);
    return this.hostsRead;
  }

  /** Pulse would take the name of a cluster for an alias of something in it. */
  private async namesCluster(): Promise<boolean> {
    if (vmidIn(this.text)) return false;
    return groupsNamed(this.text, this.fleet ?? new Inventory(await this.hosts(), false)).length > 0;
  }

  /** Pulse cannot search by VMID. A read takes the inventory, which the calls after it can use too. */
  private async guests(): Promise<Resource[]> {
    return this.options.exact ? this.read(GUESTS) : (await readInventory(this.survey)).all;
  }

  /** Pulse itself knows its platforms' ids, and some other names. */
  private async byAlias(): Promise<Resource | undefined> {
    const { options, clock, limits } = this.survey;
    const alias = await withinLimits(options.directory.find(this.text), clock, limits);
    if (!alias) return undefined;
    if (!isClusterTakenForCeph(alias, this.text)) {
      const resource = await readResource(this.survey, alias.id);
      // A platform's id has the host and the VMID in it.
      return resource && isShown(resource) ? resource : undefined;
    }
    const nodes = (await this.hosts()).filter(
      (host) => isShown(host) && isNamed(host.links.proxmox.instance, this.text),
    );
    if (nodes.length === 1 && !this.options.exact) return this.settle(nodes, true);
    throw connectionNeedsNode(this.text, nodes);
  }

  private async read(filter: JsonObject): Promise<Resource[]> {
    if (this.fleet) return this.fleet.all;
    const { rows, cut, failure } = await this.survey.api.list(RESOURCES, filter, MAX_PAGES, this.survey.limits);
    if (cut) this.doubt = { why: cut, failure };
    return rows.map(toResource);
  }

  /** `partly` says that the names of those that were found are only like the text. */
  private async settle(found: Resource[], partly: boolean): Promise<Resource> {
    const { survey, text, doubt, options } = this;
    const [first] = found;
    if (!first) throw doubt?.failure ?? this.notFound([]);
    if (found.length > 1 || (options.exact && (partly || doubt || this.mayMissVmid))) {
      const candidates = found
        .slice(0, MAX_CANDIDATES)
        .map((resource) => ({ ...identityOf(resource, survey.now), namespace: resource.row.kubernetes?.namespace }));
      throw undecided(text, found.length, candidates, partly);
    }
    if (doubt) survey.note({ source: "resources", code: "cut", what: "other resources of that name", why: doubt.why });
    const mayBeOld = partly || this.fleet !== undefined || vmidIn(text) !== undefined;
    if (!options.fresh || !mayBeOld) return first;
    const subject = { source: "resources" as const, what: "its newest readings", resources: [first] };
    const fresh = await survey.attempt(subject, readResource(survey, first.id));
    // The fleet that was at hand has turned out to be old, as when an update has given the name to a new container.
    const isReplaced =
      !fresh && first.type === "app-container" && this.fleet !== undefined && inventoryAtHand(survey) === undefined;
    return isReplaced ? new ListLookUp(survey, text, options).find() : (fresh ?? first);
  }

  private notFound(nearest: Resource[]): Failure {
    const unread = this.doubt?.why ?? this.survey.whyUnread("resources")?.why;
    const advice = unread
      ? `It may be among those that were not read: ${unread}`
      : "Check the name in Pulse, or search with find_resources.";
    return notFound(this.text, this.mayMissVmid ? `${ONLY_BY_NAME} ${advice}` : advice, nearest);
  }
}
