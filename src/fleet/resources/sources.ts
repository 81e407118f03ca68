import { FAILING_SOURCES, SCHEDULER } from "../../pulse/monitoring/collection.ts";
import { hasHostName, isNamed } from "../resolve/names.ts";
import type { Survey } from "../survey.ts";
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

export function comesFrom(resource: Resource, { type, name }: FailingSource): boolean {
  if (type === "pve") return resource.links.proxmox.instance === name;
  if (type === "vmware") return resource.row.vmware?.connectionName === name;
  const canComeFromIt = type === "pbs" || type === "pmg" ? resource.type === type : !resource.links.proxmox.vmid;
  const isTheSource = (isHost(resource) || resource.type === "k8s-cluster") && isNamed(resource.name, name);
  return canComeFromIt && (isTheSource || hasHostName(resource, name) || isNamed(resource.host, name));
}
