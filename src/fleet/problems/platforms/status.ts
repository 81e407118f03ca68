// The last resort. Whatever Pulse says of a resource that no platform's rules explain is reported as it stands.
import { distinct } from "../../../base/lists.ts";
import type { Kind } from "../../checks/symptom.ts";
import { isUnread, type Resource } from "../../model/resource.ts";
import { severityOf } from "../../model/severity.ts";
import { isGuest, isHost, isKnownType } from "../../model/types.ts";
import { dockerExplainsStatus } from "./docker.ts";
import { kubernetesExplainsStatus } from "./kubernetes.ts";
import { isDatastore } from "./pbs.ts";
import type { RowSymptom } from "./row-symptom.ts";

/** People stop these on purpose, or they end by themselves. For every other type, being offline is a failure. */
const MAY_STOP = ["app-container", "pod", "docker-task", "k8s-job", "k8s-namespace", "network-share"];
/** Pulse gives these the status `unknown` only when they are scaled to zero, or have nothing to watch over. */
const UNKNOWN_WHEN_IDLE = [
  ...["docker-service", "k8s-deployment", "k8s-replicaset", "k8s-statefulset", "k8s-daemonset", "k8s-job"],
  ...["k8s-endpoint-slice", "k8s-pod-disruption-budget"],
];
/** A symptom of one of these kinds already says that the resource is down. */
const KINDS_THAT_SAY_DOWN: Kind[] = ["availability", "stopped", "crash", "pod", "replicas"];
/** Pulse's status takes no account of these, so they cannot be the reason for it. */
const KINDS_BESIDE_STATUS: Kind[] = ["lock", "service", "sensor", "device", "identity", "updates", "mail-queue"];

/** What Pulse's status says, as far as the symptoms that were `found` do not explain it. */
export function statusSymptoms(resource: Resource, found: RowSymptom[]): RowSymptom[] {
  // The answer says elsewhere that the row could not be read.
  if (isUnread(resource)) return [];
  const reasons = found.filter((symptom) => bearsOnStatus(symptom, resource));
  const symptoms = unexplainedStatus(resource, reasons);
  return isKnownType(resource) ? symptoms : [...symptoms, newTypeSymptom(resource)];
}

function bearsOnStatus({ kind, minor }: RowSymptom, { type }: Resource): boolean {
  // A mere notice, such as that of an update, leaves the status as it is. A check's first failure does change it.
  const isNotice = kind === "incident" && minor && type !== "network-endpoint";
  return !isNotice && !KINDS_BESIDE_STATUS.includes(kind);
}

function unexplainedStatus(resource: Resource, reasons: RowSymptom[]): RowSymptom[] {
  const { status, staleSince } = resource;
  const isExplained = dockerExplainsStatus(resource) || kubernetesExplainsStatus(resource);
  if (isExplained && ["offline", "warning", "unknown"].includes(status)) return [];
  const withState = (message: string): string => distinct([message, stateOf(resource)]).join(": ");
  switch (status) {
    case "online":
      return [];
    case "offline":
      return explainsOffline(resource, reasons) ? [] : [offlineSymptom(resource)];
    case "warning":
      // Old data alone also makes Pulse say `warning`.
      if (reasons.length > 0 || staleSince) return [];
      return [{ kind: "status", severity: "warning", message: withState("Pulse marks it warning") }];
    case "unknown": {
      if (reasons.length > 0 || isNormallyUnknown(resource)) return [];
      // As a matter of availability, it joins the outage of its host if there is one.
      const kind = isHost(resource) ? "status" : "availability";
      return [{ kind, severity: "unknown", message: withState("Pulse does not know its state") }];
    }
    default: {
      const severity = severityOf(status) === "info" ? "unknown" : severityOf(status);
      return [{ kind: "status", severity, message: `Its status is "${status}", which pulse-mcp does not know` }];
    }
  }
}

/** Pulse has no status for "available", which is PBS's word for a healthy datastore. */
function isNormallyUnknown(resource: Resource): boolean {
  const { docker, kubernetes } = resource.row;
  return isDatastore(resource) || (UNKNOWN_WHEN_IDLE.includes(resource.type) && (docker ?? kubernetes) !== undefined);
}

/**
 * Pulse also marks a resource offline for a risk or an incident, and that one then says why. A guest may have a
 * warning and also be stopped, and a disk may be hot and also be gone, so for those only a critical one counts.
 */
function explainsOffline(resource: Resource, reasons: RowSymptom[]): boolean {
  const needsCritical = isGuest(resource) || ["app-container", "physical_disk"].includes(resource.type);
  return reasons.some(({ kind, severity, minor, echo }) => {
    if (KINDS_THAT_SAY_DOWN.includes(kind)) return true;
    return !echo && (severity === "critical" || (!needsCritical && !minor));
  });
}

function offlineSymptom(resource: Resource): RowSymptom {
  const { storage, proxmox, docker } = resource.row;
  const state = stateOf(resource);
  // Only Proxmox says whether a store is meant to be in use.
  const isUnusedStore = resource.type === "storage" && proxmox !== undefined && !storage?.enabled;
  if (!isGuest(resource) && !MAY_STOP.includes(resource.type) && !isUnusedStore)
    return { kind: "availability", severity: "warning", message: state ?? "It is offline" };
  const exitCode = docker?.exitCode ? ` with code ${docker.exitCode}` : "";
  const message = `Not running${state ? `: ${state}` : ""}${exitCode}`;
  return { kind: "stopped", severity: "info", message, minor: true };
}

/** A new release of Pulse may list hundreds of a new type, so they are one problem. */
function newTypeSymptom({ type }: Resource): RowSymptom {
  const message = `pulse-mcp does not know the type "${type}", and judges each resource of it only by Pulse's status and alerts`;
  return { kind: "status", severity: "unknown", message, cause: `type ${type}` };
}

/** The platform's own word on the state of a resource. */
function stateOf({ type, row: { availability, kubernetes, docker, proxmox } }: Resource): string | undefined {
  if (type === "network-endpoint") return availability?.lastError;
  const ofKubernetes = kubernetes?.message ?? kubernetes?.podPhase ?? kubernetes?.phase;
  return ofKubernetes ?? docker?.containerState ?? docker?.currentState ?? proxmox?.runtimeStatus;
}
