import { type Failure, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { withinLimits } from "../deadline.ts";
import { identityOf } from "../resources/identity.ts";
import { inventoryAtHand, readInventory, readResource } from "../resources/read.ts";
import { type Resource, toResource, unreadResource } from "../resources/resource.ts";
import type { Survey } from "../survey.ts";
import { ContextLookUp } from "./context-look-up.ts";
import { hasHostName, isNamed, MAX_CANDIDATES, nameContains, notFound, tidy, undecided, vmidIn } from "./names.ts";

/** Filters for Pulse's list of resources, with the types as it spells them. */
export const HOSTS = { type: "agent,docker-host,pbs,pmg" };
export const GUESTS = { type: "vm,system-container" };
const MAX_PAGES = 20;
/** These errors are an answer, so no other route needs to be tried. */
const FINAL_ERRORS = ["resource_not_found", "ambiguous_resource", "cancelled"];

export interface LookUpOptions {
  /** A write needs an exact match, in what Pulse lists now. */
  exact?: boolean | undefined;
  /** The answer needs the resource's newest readings. */
  fresh?: boolean;
  /** If its row cannot be read, its id and name will do. */
  orUnread?: boolean;
}

/** The one resource that an id, a name, a host name or a VMID means. Throws with the candidates if several do. */
export async function lookUp(survey: Survey, given: string, options: LookUpOptions = {}): Promise<Resource> {
  const text = tidy(given);
  try {
    return await new ListLookUp(survey, text, options).find();
  } catch (error) {
    const isOutOfTime = survey.clock.monotonic() >= survey.limits.deadline;
    if (isOutOfTime || FINAL_ERRORS.includes(toFailure(error).code)) throw error;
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

/** Finds a resource in Pulse's list of resources, in as few requests as the text allows. */
class ListLookUp {
  /** The whole fleet, if an earlier call has read it. A write does not rest on what was true half a minute ago. */
  private readonly fleet: Resource[] | undefined;
  /** Set if a list was cut, so that it may have held another match. */
  private doubt: { why: string; failure: Failure | undefined } | undefined;

  constructor(
    private readonly survey: Survey,
    private readonly text: string,
    private readonly options: LookUpOptions,
  ) {
    const inventory = options.exact ? undefined : inventoryAtHand(survey);
    this.fleet = inventory?.whole ? inventory.all : undefined;
  }

  async find(): Promise<Resource> {
    const { survey, text } = this;
    const byId = isCanonicalId(text) ? await readResource(survey, text) : undefined;
    if (byId) return byId;

    const similar = (await this.read({ q: text })).filter(({ id, name }) => id === text || nameContains(name, text));
    const matches = await this.exactMatches(similar);
    if (matches.length > 0) return this.settle(matches, false);
    return (await this.byAlias()) ?? this.settle(vmidIn(text) ? [] : similar, true);
  }

  private async exactMatches(similar: Resource[]): Promise<Resource[]> {
    const { text } = this;
    const named = similar.filter(({ id, name }) => id === text || isNamed(name, text));
    const vmid = vmidIn(text);
    if (vmid) {
      const hasVmid = ({ links }: Resource): boolean => links.proxmox.vmid === vmid;
      return [...(await this.guests()).filter(hasVmid), ...named.filter((resource) => !hasVmid(resource))];
    }
    return named.length > 0 ? named : (await this.read(HOSTS)).filter((host) => hasHostName(host, text));
  }

  /** Pulse cannot search by VMID. A read takes the inventory, which the calls after it can use too. */
  private async guests(): Promise<Resource[]> {
    return this.options.exact ? this.read(GUESTS) : (await readInventory(this.survey)).all;
  }

  /** Pulse itself knows its platforms' ids, and some other names. */
  private async byAlias(): Promise<Resource | undefined> {
    const { options, clock, limits } = this.survey;
    const alias = await withinLimits(options.directory.find(this.text), clock, limits);
    return alias && readResource(this.survey, alias.id);
  }

  private async read(filter: JsonObject): Promise<Resource[]> {
    if (this.fleet) return this.fleet;
    const { rows, cut, failure } = await this.survey.api.list(RESOURCES, filter, MAX_PAGES, this.survey.limits);
    if (cut) this.doubt = { why: cut, failure };
    return rows.map(toResource);
  }

  /** `partly` says that the names of those that were found only contain the text. */
  private async settle(found: Resource[], partly: boolean): Promise<Resource> {
    const { survey, text, doubt, options } = this;
    const [first] = found;
    if (!first) throw doubt?.failure ?? this.notFound();
    if (found.length > 1 || (options.exact && (partly || doubt))) {
      const candidates = found.slice(0, MAX_CANDIDATES).map((resource) => identityOf(resource, survey.now));
      throw undecided(text, found.length, candidates, partly);
    }
    if (doubt) survey.note("other resources of that name", doubt.why);
    const mayBeOld = this.fleet !== undefined || vmidIn(text) !== undefined;
    if (!options.fresh || !mayBeOld) return first;
    return (await survey.attempt("its newest readings", readResource(survey, first.id))) ?? first;
  }

  private notFound(): Failure {
    const unread = this.doubt?.why ?? this.survey.unchecked()?.find(({ what }) => what.includes("resources"))?.why;
    const advice = unread ? `It may be among those that were not read: ${unread}` : "Search with find_resources.";
    return notFound(this.text, advice);
  }
}
