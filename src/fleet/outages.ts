// What follows from a host that has stopped reporting.
import { causeOf } from "./alerts.ts";
import type { Concern } from "./concerns.ts";
import type { Inventory } from "./inventory.ts";
import { isHost, type Resource } from "./resource.ts";
import { comesFrom, type FailingSource, noteSources } from "./sources.ts";
import type { Survey } from "./survey.ts";

/** A worn disk or a degraded pool is still so when its host is back. */
const DOWN = ["availability", "stopped", "pod"];

/** A host with several sources may have lost one, and then only what that source reports is stale. */
function silentHostOf(resource: Resource, inventory: Inventory): Resource | undefined {
  const host = isHost(resource) ? undefined : inventory.hostOf(resource);
  return host?.staleSince && isHost(host) && (host.status === "offline" || resource.staleSince) ? host : undefined;
}

/** Gives what went down with a host in `scope` that host's cause. What was down before keeps its own. */
export function blameHosts(concerns: Concern[], inventory: Inventory, scope?: Resource): Concern[] {
  return concerns.map((concern) => {
    const { resource, cause, minor, since = Infinity } = concern;
    if (!resource || resource.localOnly || minor || !DOWN.some((topic) => cause === causeOf(resource, topic)))
      return concern;
    const host = silentHostOf(resource, inventory);
    const follows = host?.staleSince && since >= host.staleSince && inventory.covers(scope, host);
    return follows ? { ...concern, cause: causeOf(host, "availability"), downWith: host } : concern;
  });
}

/** No problem is no all-clear where Pulse has not heard from a resource, or from its host. */
export function noteSilence(survey: Survey, resource: Resource, inventory: Inventory, sources: FailingSource[]): void {
  const own = sources.filter((source) => comesFrom(resource, source));
  noteSources(survey, own);
  const host = silentHostOf(resource, inventory);
  const age = survey.show.age(resource.staleSince ?? host?.staleSince);
  const cause = host ? ` Its host ${host.name} is ${host.status === "offline" ? "offline" : "silent too"}.` : "";
  if (age && own.length === 0) survey.note("its present state", `Its readings are ${age} old.${cause}`);
}
