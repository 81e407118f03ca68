import { distinct } from "../../../base/lists.ts";
import type { Resource } from "../../resources/resource.ts";
import { isHost } from "../../resources/types.ts";
import type { Kind } from "../symptom.ts";
import type { RowSymptom } from "./row-symptom.ts";

/** Nobody stops one of these on purpose, so being offline is a failure. */
const NEVER_STOPPED = ["k8s-cluster", "ceph", "physical_disk", "docker-swarm-node"];
/** A symptom of one of these kinds already says that the resource is down. */
const KINDS_THAT_SAY_DOWN: Kind[] = ["availability", "stopped", "pod", "replicas"];

/** What Pulse's status says, as far as the symptoms that were `found` do not explain it. */
export function statusSymptoms(resource: Resource, found: RowSymptom[]): RowSymptom[] {
  const { status, staleSince } = resource;
  if (status === "offline") return explainsOffline(found) ? [] : [offlineSymptom(resource)];
  if (found.length > 0) return [];
  // Old data alone also makes Pulse say `warning`.
  if (status === "warning" && !staleSince) {
    const message = distinct(["Pulse marks it warning", stateOf(resource)]).join(": ");
    return [{ kind: "status", severity: "warning", message, minor: true }];
  }
  if (status === "unknown" && isHost(resource))
    return [{ kind: "status", severity: "unknown", message: "Pulse does not know its state" }];
  return [];
}

/** Pulse also marks a resource offline for a critical risk or incident, and that one then says why. */
function explainsOffline(found: RowSymptom[]): boolean {
  return found.some(
    ({ kind, severity, echo }) => KINDS_THAT_SAY_DOWN.includes(kind) || (severity === "critical" && !echo),
  );
}

function offlineSymptom(resource: Resource): RowSymptom {
  const { availability, storage, proxmox, docker } = resource.row;
  const state = stateOf(resource);
  // Only Proxmox says whether a store is meant to be in use.
  const isNeeded = resource.type === "storage" ? storage?.enabled || !proxmox : NEVER_STOPPED.includes(resource.type);
  if (availability || isNeeded) return { kind: "availability", severity: "warning", message: state ?? "It is offline" };
  const exitCode = docker?.exitCode ? ` with code ${docker.exitCode}` : "";
  const message = `Not running${state ? `: ${state}` : ""}${exitCode}`;
  return { kind: "stopped", severity: "info", message, minor: true };
}

/** The platform's own word on the state of a resource. */
function stateOf({ row: { availability, kubernetes, docker, proxmox } }: Resource): string | undefined {
  const ofKubernetes = kubernetes?.message ?? kubernetes?.podPhase ?? kubernetes?.phase;
  return availability?.lastError ?? ofKubernetes ?? docker?.containerState ?? proxmox?.runtimeStatus;
}
