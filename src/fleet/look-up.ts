import { type Failure, toFailure } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import { fillPath } from "../pulse/http/route.ts";
import { RESOURCES } from "../pulse/monitoring/resources.ts";
import { isCanonicalId } from "../pulse/resource-directory.ts";
import { ContextLookUp } from "./context-look-up.ts";
import { isNamed, MAX_CANDIDATES, nameContains, notFound, tidy, undecided, vmidIn } from "./names.ts";
import { type Resource, toResource, unreadResource } from "./resource.ts";
import type { Survey } from "./survey.ts";

/** The types of host, as Pulse's filter spells them. */
export const HOSTS = { type: "agent,docker-host,pbs,pmg" };
const MAX_PAGES = 20;
const VERDICTS = ["resource_not_found", "ambiguous_resource", "cancelled"];

export function hasHostName({ links }: Resource, text: string): boolean {
  return links.hostNames.some((name) => isNamed(name, text) || isNamed(name.split(".")[0], text));
}

/** As Pulse has it now. The inventory that is kept learns of it, so that no older figure follows a newer. */
export async function readResource(survey: Survey, id: string): Promise<Resource | undefined> {
  try {
    const resource = toResource(await survey.get({ ...RESOURCES, path: fillPath(`${RESOURCES.path}/{id}`, { id }) }));
    const { kept } = survey.monitor;
    if (kept?.whole && !kept.get(id)) survey.monitor.forget();
    else kept?.adopt(resource);
    return resource;
  } catch (error) {
    // Pulse's "not found" is plain text, just like that of a missing route.
    if (toFailure(error).code === "route_unavailable") return undefined;
    throw error;
  }
}

export interface LookUpOptions {
  /** For a write, which never goes to a partial match. */
  exact?: boolean | undefined;
  /** As Pulse has it now. */
  fresh?: boolean;
  /** If its row cannot be read, its id and name will do. */
  orUnread?: boolean;
}

/** The manifest's routes may know a name where the list of resources fails. */
export async function lookUp(survey: Survey, given: string, options: LookUpOptions): Promise<Resource> {
  const text = tidy(given);
  try {
    return await lookInList(survey, text, options);
  } catch (error) {
    if (VERDICTS.includes(toFailure(error).code)) throw error;
    const how = { exact: options.exact, signal: survey.limits.signal };
    const { id, name } = await new ContextLookUp(survey.monitor.options, how).find(text).catch((second) => {
      const { code } = toFailure(second);
      // They do not show every VMID.
      throw VERDICTS.includes(code) && !(code === "resource_not_found" && vmidIn(text)) ? second : error;
    });
    const resource = await readResource(survey, id).catch(() => undefined);
    if (!resource && !options.orUnread) throw error;
    return resource ?? unreadResource(id, name);
  }
}

/** In as few requests as the text allows. */
async function lookInList(survey: Survey, text: string, { exact, fresh }: LookUpOptions): Promise<Resource> {
  const direct = isCanonicalId(text) ? await readResource(survey, text) : undefined;
  if (direct) return direct;

  // A write does not rest on what was true half a minute ago.
  const kept = !exact && survey.monitor.kept?.whole ? survey.monitor.kept : undefined;
  let doubt: { why: string; failure: Failure | undefined } | undefined;
  const read = async (filter: JsonObject): Promise<Resource[]> => {
    if (kept) return kept.all;
    const { rows, cut, failure } = await survey.monitor.api.list(RESOURCES, filter, MAX_PAGES, survey.limits);
    if (cut) doubt = { why: cut, failure };
    return rows.map(toResource);
  };
  const vmid = vmidIn(text);
  const readGuests = async (): Promise<Resource[]> => {
    if (!exact) return (await survey.inventory()).all;
    return read({ type: "vm,system-container" });
  };

  const similar = (await read({ q: text })).filter(({ id, name }) => id === text || nameContains(name, text));
  let matches = similar.filter(({ id, name }) => id === text || isNamed(name, text));
  if (vmid) {
    const guests = (await readGuests()).filter(({ links }) => links.proxmox.vmid === vmid);
    matches = [...guests, ...matches.filter(({ links }) => links.proxmox.vmid !== vmid)];
  } else if (matches.length === 0) matches = (await read(HOSTS)).filter((host) => hasHostName(host, text));
  if (matches.length === 0) {
    const alias = await survey.monitor.options.directory.find(text);
    const aliased = alias && (await readResource(survey, alias.id));
    if (aliased) return aliased;
  }

  const partly = matches.length === 0;
  const found = partly && !vmid ? similar : matches;
  const [first] = found;
  if (!first) {
    if (doubt?.failure) throw doubt.failure;
    const unread = doubt?.why ?? survey.unchecked()?.[0]?.why;
    throw notFound(
      text,
      unread ? `It may be among those that were not read: ${unread}` : "Search with find_resources.",
    );
  }
  if (found.length > 1 || (exact && (partly || doubt))) {
    const candidates = found.slice(0, MAX_CANDIDATES).map((resource) => survey.show.identity(resource));
    throw undecided(text, found.length, candidates, partly);
  }
  if (doubt) survey.note("other resources of that name", doubt.why);
  if (!fresh || !(kept || vmid)) return first;
  return (await survey.attempt("its newest readings", readResource(survey, first.id))) ?? first;
}
