// The last resort. Whatever Pulse says of a resource that no other check explains is reported as it stands.
import type { Inventory } from "../model/inventory.ts";
import { isDatastore } from "../model/pbs-jobs.ts";
import { isSwarmJob } from "../model/replicas.ts";
import { isUnread, type Resource } from "../model/resource.ts";
import { severityOf } from "../model/severity.ts";
import { isGuest, isHost, isKnownType } from "../model/types.ts";
import { type Check, defineCheck } from "./check.ts";
import { isOfCertificate } from "./probes.ts";
import { asPulseSays, minor, NO_REASON, unknown, warning } from "./rule.ts";
import { hasEffect, type Symptom, topicOf } from "./symptom.ts";
import { arraysThatLost, downTopic, incidentTopic } from "./topics.ts";

/** A provider, such as TrueNAS or vCenter, attaches these to a resource. */
const incident = defineCheck({
  id: "resource.incident",
  title: "Its platform reports an incident",
  evidence: "Each provider fills `incidents`. `truenas/provider.go` repeats a disk's on its pool and on its host.",
  kind: "incident",
  alerts: ["*-incident"],
  next: "Read the incident in the platform that reports it",
  rules: { incident: asPulseSays(), certificate: asPulseSays({ kind: "certificate" }) },
  topic: incidentTopic,
  explainedBy: arraysThatLost,
  on: () => true,
  find: (resource, { found, inventory }, earlier) =>
    resource.row.incidents.map((incident) => {
      const { code = "", severity = "warning", summary: message = NO_REASON } = incident;
      // The checks of TrueNAS's apps and datasets go by the same states, and know which of them are meant.
      if (/^(truenas_app|zfs_dataset)_/.test(code) && earlier.length > 0) return undefined;
      // Pulse often gives one sentence both as a risk and as an incident.
      if (earlier.some(({ gist }) => gist === message)) return undefined;
      if (isOfCertificate(incident))
        return found.certificate({ severity, message }, { topic: topicOf("probe.certificate", resource) });
      return found.incident({ severity, message }, { echo: isOfPart(message, resource, inventory) });
    }),
});

/** TrueNAS repeats the incident of a disk on its pool, and that of either on its host, beside their own. */
function isOfPart(summary: string, whole: Resource, inventory: Inventory): boolean {
  if (!(isHost(whole) && whole.row.truenas) && whole.row.storage?.type !== "zfs-pool") return false;
  return inventory.having(incidentsOf, summary).some((each) => each.id !== whole.id && inventory.isWithin(each, whole));
}

function incidentsOf({ row }: Resource): (string | undefined)[] {
  return row.incidents.map(({ summary }) => summary);
}

/** People stop these on purpose, or they end by themselves. For every other type, being offline is a failure. */
const MAY_STOP = ["app-container", "pod", "docker-task", "k8s-job", "k8s-namespace", "network-share"];
/** Pulse gives these the status `unknown` only when they are scaled to zero, or have nothing to watch over. */
const UNKNOWN_WHEN_IDLE = [
  ...["docker-service", "k8s-deployment", "k8s-replicaset", "k8s-statefulset", "k8s-daemonset", "k8s-job"],
  ...["k8s-endpoint-slice", "k8s-pod-disruption-budget"],
];

const down = defineCheck({
  id: "resource.down",
  title: "A resource is offline",
  evidence:
    "`unifiedresources/status.go` maps each platform's words to a status, and says `unknown` for any that it does not list.",
  kind: "availability",
  effects: ["down"],
  alerts: ["connectivity", "connection-degraded", "offline", "host-offline", "docker-host-offline", "powered-off"],
  next: "Look at it in its own platform",
  rules: {
    offline: warning("{state}"),
    stopped: minor("Not running[: {state}][ with code {exitCode}]", { kind: "stopped" }),
    unknown: unknown("Pulse does not know its state[: {state}]"),
  },
  topic: downTopic,
  on: () => true,
  find(resource, { found }, earlier) {
    const { type, status, row } = resource;
    if ((status !== "offline" && status !== "unknown") || isUsuallyNotOnline(resource)) return undefined;
    const reasons = reasonsForStatus(resource, earlier);
    const state = stateOf(resource);
    if (status === "unknown")
      return reasons.length === 0 && !isHost(resource) && !isUsuallyUnknown(resource) && found.unknown({ state });
    if (explainsOffline(resource, reasons)) return undefined;
    // Only Proxmox says whether a store is meant to be in use.
    const isUnusedStore = type === "storage" && row.proxmox !== undefined && !row.storage?.enabled;
    const mayStop = isGuest(resource) || MAY_STOP.includes(type) || isUnusedStore;
    if (mayStop) return found.stopped({ state, exitCode: row.docker?.exitCode || undefined });
    return found.offline({ state: state ?? "It is offline" });
  },
});

const status = defineCheck({
  id: "resource.status",
  title: "Pulse's status is not online, and nothing says why",
  evidence: "`unifiedresources/registry.go` also says `warning` of a row that is only stale.",
  kind: "status",
  next: "Open it in Pulse, which may show more",
  rules: {
    warning: warning("Pulse marks it warning[: {state}]"),
    unknownHost: unknown("Pulse does not know its state"),
    newStatus: asPulseSays(),
  },
  on: () => true,
  find(resource, { found }, earlier) {
    const { status, staleSince } = resource;
    if (status === "online" || status === "offline") return undefined;
    if (status !== "warning" && status !== "unknown") {
      const severity = severityOf(status) === "info" ? "unknown" : status;
      return found.newStatus({ severity, message: `Its status is "${status}", which pulse-mcp does not know` });
    }
    if (isUsuallyNotOnline(resource) || reasonsForStatus(resource, earlier).length > 0) return undefined;
    // Old data alone also makes Pulse say `warning`.
    if (status === "warning") return !staleSince && found.warning({ state: stateOf(resource) });
    return isHost(resource) && found.unknownHost();
  },
});

const newType = defineCheck({
  id: "resource.new-type",
  title: "Pulse lists a type that pulse-mcp does not know",
  evidence: "`unifiedresources/types.go` lists the types. None was added up to 6.10.",
  kind: "status",
  besideStatus: true,
  next: "Look at these resources in Pulse, and update pulse-mcp",
  rules: {
    newType: unknown(
      `pulse-mcp does not know the type "{type}", and judges each resource of it only by Pulse's status and alerts`,
    ),
  },
  // A new release of Pulse may list hundreds of a new type, so they are one problem.
  topic: ({ type }) => ({ check: "resource.new-type", about: type }),
  on: (resource) => !isKnownType(resource) && !isUnread(resource),
  find: ({ type }, { found }) => found.newType({ type }),
});

function reasonsForStatus({ type }: Resource, earlier: Symptom[]): Symptom[] {
  return earlier.filter(({ kind, minor, besideStatus }) => {
    // A mere notice, such as that of an update, leaves the status as it is. A check's first failure does change it.
    const isNotice = kind === "incident" && minor && type !== "network-endpoint";
    return !isNotice && !besideStatus;
  });
}

/**
 * Pulse also marks a resource offline for a risk or an incident, and that one then says why. A guest may have a
 * warning and also be stopped, and a disk may be hot and also be gone, so for those only a critical one counts.
 */
function explainsOffline(resource: Resource, reasons: Symptom[]): boolean {
  const needsCritical = isGuest(resource) || ["app-container", "physical_disk"].includes(resource.type);
  return reasons.some((reason) => {
    const { severity, minor, echo } = reason;
    const saysSo = hasEffect(reason, "down") || reason.kind === "replicas";
    return saysSo || (!echo && (severity === "critical" || (!needsCritical && !minor)));
  });
}

/** Whether Pulse calls it other than online even when nothing is wrong, or the answer says that its row is unread. */
function isUsuallyNotOnline(resource: Resource): boolean {
  const { type, status, row } = resource;
  const { docker, kubernetes } = row;
  if (isUnread(resource) || isSwarmJob(row)) return true;
  if (type === "docker-swarm-node") return /^(drain|pause)$/i.test(docker?.availability ?? "");
  if (type === "docker-task") return (docker?.currentState ?? docker?.containerState) !== undefined;
  if (!kubernetes) return false;
  if (kubernetes.unschedulable || kubernetes.suspend) return status === "warning";
  if (type === "pod") return kubernetes.podPhase !== "Running" || kubernetes.podContainers.some(({ ready }) => !ready);
  return type === "k8s-job" || type === "k8s-endpoint-slice";
}

/** Pulse has no status for "available", which is PBS's word for a healthy datastore. */
function isUsuallyUnknown(resource: Resource): boolean {
  const { docker, kubernetes } = resource.row;
  return isDatastore(resource) || (UNKNOWN_WHEN_IDLE.includes(resource.type) && (docker ?? kubernetes) !== undefined);
}

/** The platform's own word on the state of a resource. */
function stateOf({ type, row: { availability, kubernetes, docker, proxmox } }: Resource): string | undefined {
  if (type === "network-endpoint") return availability?.lastError;
  const ofKubernetes = kubernetes?.message ?? kubernetes?.podPhase ?? kubernetes?.phase;
  return ofKubernetes ?? docker?.containerState ?? docker?.currentState ?? proxmox?.runtimeStatus;
}

export const STATUS_CHECKS: Check[] = [incident, down, status, newType];
