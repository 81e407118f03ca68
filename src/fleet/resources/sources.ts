import { FAILING_SOURCES, SCHEDULER } from "../../pulse/monitoring/collection.ts";
import { hasHostName, isNamed } from "../resolve/names.ts";
import type { Survey } from "../survey.ts";
import { isOfInstance } from "./groups.ts";
import type { Inventory } from "./inventory.ts";
import type { Resource } from "./resource.ts";
import { isHost } from "./types.ts";

/** A connection that Pulse cannot collect from. It may have no alert, and no resource either. */
export interface FailingSource {
  name: string;
  type: string;
  state: string;
  error: string | undefined;
  lastSuccess: number | undefined;
  /** An operator has muted it, or told Pulse that it is meant to be offline. */
  isExpected?: boolean;
}

/** Two routes are needed. One has the state of the sources of guests. The other has the errors, and every PBS and gateway. */
export async function readFailingSources(survey: Survey): Promise<FailingSource[]> {
  const [listed, scheduler] = await Promise.all([
    survey.read("whether Pulse can collect from its sources", FAILING_SOURCES),
    survey.read("whether Pulse's last polls succeeded", SCHEDULER),
  ]);
  const sources = new Map<string, FailingSource>();
  for (const { type = "source", instance, displayName, pollStatus, deadLetter } of scheduler?.instances ?? []) {
    const name = instance ?? displayName ?? type;
    const { lastError, lastSuccess, consecutiveFailures } = pollStatus ?? {};
    if (consecutiveFailures || deadLetter?.present)
      sources.set(`${type} ${name}`, { name, type, state: "failing", error: lastError?.message, lastSuccess });
  }
  for (const { type = "source", name = type, state = "failing", completeness } of listed?.sources ?? []) {
    // A source that works is listed too, if Pulse has a note on how much of it could be read.
    const trouble = state === "active" ? completeness?.state : state;
    if (!trouble || trouble === "complete") continue;
    const { error, lastSuccess } = sources.get(`${type} ${name}`) ?? {};
    sources.set(`${type} ${name}`, { name, type, state: trouble, error, lastSuccess });
  }
  return [...sources.values()];
}

/** The host that a source is, where it is a single one. */
export function hostOfSource(source: FailingSource, inventory: Inventory): Resource | undefined {
  const hosts = inventory.all.filter((resource) => isHost(resource) && comesFrom(resource, source));
  return hosts.length === 1 ? hosts[0] : undefined;
}

/** Whether a source feeds a resource, so that the resource's readings are in doubt while the source fails. */
export function comesFrom(resource: Resource, { type, name }: FailingSource): boolean {
  const { row, links } = resource;
  // Proxmox also reports a Docker engine that runs in one of its containers, but that engine is not the source's host.
  const isInItsContainer = !isHost(resource) && !!row.docker?.hostSourceId?.startsWith(`proxmox-lxc-docker:${name}:`);
  if (type === "pve") return isOfInstance(resource, name) || isInItsContainer;
  if (type === "vmware") return row.vmware?.connectionName === name;
  if (type === "pbs" || type === "pmg") {
    if (resource.type === type) return isNamed(resource.name, name) || hasHostName(resource, name);
    return type === "pbs" && resource.type === "storage" && !links.proxmox.instance && isNamed(resource.host, name);
  }
  if (
    type === "kubernetes" &&
    row.kubernetes &&
    [row.kubernetes.clusterName, row.parentName].some((each) => isNamed(each, name))
  )
    return true;
  if (links.proxmox.vmid) return false;
  const isTheSource = (isHost(resource) || resource.type === "k8s-cluster") && isNamed(resource.name, name);
  const reporters = [resource.host, row.docker?.hostname, row.truenas?.hostname];
  return isTheSource || hasHostName(resource, name) || reporters.some((each) => isNamed(each, name));
}
