// What Pulse's own verdicts in a resource's row say is wrong with it, whether or not an alert says so too.
import { distinct } from "../base/lists.ts";
import type { ResourceRow } from "../pulse/monitoring/resources.ts";
import { pbsJobsOf } from "./pbs-jobs.ts";

export interface Fault {
  /** Faults and alerts of one resource with the same topic have one cause. */
  topic: string;
  severity: string;
  message: string;
  /** It repeats what another resource says, or may well be meant: no news for the fleet as a whole. */
  minor?: boolean;
  /** It says in a line what the many alerts of its cause say. */
  sumsUp?: boolean;
  /** When a job last ran. */
  at?: number | undefined;
}

type Risk = NonNullable<ResourceRow["physicalDisk"]>["risk"];

const SOUND_DEVICE = /^(ONLINE|AVAIL|INUSE|SPARE|UNKNOWN)$/i;
const NEVER_STOPPED = ["k8s-cluster", "ceph", "physical_disk", "docker-swarm-node"];
const REPLICATED = ["k8s-deployment", "k8s-statefulset", "k8s-replicaset"];

export function faultsOf(row: ResourceRow, isHost: boolean, isStale: boolean): Fault[] {
  const own = [...storageFaults(row), ...hostFaults(row, isHost, isStale), ...workloadFaults(row)];
  // A provider repeats a disk's or a pool's incident on all that contains it.
  const topic = incidentTopic(own);
  const minor = isHost && row.truenas !== undefined && own.length > 0;
  const incidents = row.incidents.map(({ severity, summary }) => fault(topic, severity, summary, minor));
  const all = [...own, ...incidents];
  return all.length > 0 ? all : statusFaults(row, isHost, isStale);
}

/** A provider's incident on a disk, a pool or a Ceph cluster tells of the same thing as its state does. */
export function incidentTopic(faults: Fault[]): string {
  return faults.find(({ topic }) => ["disk", "zfs", "ceph"].includes(topic))?.topic ?? "incident";
}

function fault(topic: string, severity = "warning", message = "Pulse gives no reason", minor = false): Fault {
  return { topic, severity, message, minor };
}

function riskFaults(risk: Risk, topicOf: (code: string) => string, minor = false): Fault[] {
  return (risk?.reasons ?? []).map(({ code = "", severity, summary }) =>
    // Pulse's lowest level of risk asks for nothing but watching.
    fault(topicOf(code), severity === "monitor" ? "info" : severity, summary, minor || severity === "monitor"),
  );
}

/** Pulse may hang a node's one pool on every store of that node. */
export function ownsPool({ storage }: ResourceRow): boolean {
  return storage?.zfsPool !== undefined && (storage.type?.includes("zfs") ?? true);
}

function storageFaults(row: ResourceRow): Fault[] {
  const { storage, physicalDisk, ceph } = row;
  const faults = [
    ...poolFaults(row),
    ...riskFaults(physicalDisk?.risk, () => "disk"),
    ...riskFaults(storage?.risk, (code) => (storage?.zfsPool && code.startsWith("zfs") ? "zfs" : "risk")),
  ];
  if (physicalDisk?.health?.toUpperCase() === "FAILED" && !faults.some(({ severity }) => severity === "critical"))
    faults.push(fault("disk", "critical", "SMART health is FAILED"));
  if (ceph?.healthStatus && /WARN|ERR/i.test(ceph.healthStatus)) {
    const message = `Ceph is ${ceph.healthStatus}, with ${ceph.numOsdsUp ?? 0} of ${ceph.numOsds ?? 0} OSDs up`;
    const severity = /ERR/i.test(ceph.healthStatus) ? "critical" : "warning";
    faults.push(fault("ceph", severity, distinct([message, ceph.healthMessage]).join(": ")));
  }
  return faults;
}

function poolFaults(row: ResourceRow): Fault[] {
  const { name, state = "UNKNOWN", devices = [] } = row.storage?.zfsPool ?? {};
  // A mirror is degraded only because of a disk in it.
  const unsound = devices.filter((device) => device.state && !SOUND_DEVICE.test(device.state));
  const broken = unsound.filter((device) => device.state?.toUpperCase() !== "DEGRADED");
  // A pool stays online without its cache or a spare.
  const isSound = SOUND_DEVICE.test(state);
  if (isSound && broken.length === 0) return [];
  const causes = broken.map((device) => `${device.name} ${device.state}`).join(", ");
  const message = `${ownsPool(row) ? "" : "Its host's "}ZFS pool ${name} is ${state}${causes && `, with ${causes}`}`;
  const severity = isSound || (state.toUpperCase() === "DEGRADED" && !causes) ? "warning" : "critical";
  return [{ topic: "zfs", severity, message, sumsUp: true }];
}

function hostFaults(row: ResourceRow, isHost: boolean, isStale: boolean): Fault[] {
  const { agent, pbs, pmg, proxmox, kubernetes, truenas } = row;
  const faults = [
    ...riskFaults(agent?.storageRisk, (code) => (code.startsWith("raid") ? "raid" : "risk"), truenas !== undefined),
    ...riskFaults(pbs?.storageRisk, () => "risk", true),
    ...pbsJobsOf(row).flatMap(({ name, severity, state, lastRun }) =>
      severity ? [{ ...fault(`pbs-job ${name}`, severity, `The ${name}: ${state}`), at: lastRun }] : [],
    ),
  ];
  const arrays = faults.some(({ topic }) => topic === "raid") ? [] : (agent?.raid ?? []);
  for (const { device, state = "degraded" } of arrays.filter((array) => array.failedDevices))
    faults.push(fault("raid", "critical", `RAID array ${device} is ${state}`));
  if (!isHost) return faults;
  // Pulse omits `ready` when it is false.
  if (kubernetes?.nodeUid && !kubernetes.ready)
    faults.push(fault("availability", "critical", "Kubernetes node is NotReady"));
  const connection = (pbs ?? pmg ?? proxmox)?.connectionHealth ?? "healthy";
  if (row.status === "offline") faults.push(fault("availability", "critical", "It is offline"));
  else if (/degraded|error|unhealthy|offline/.test(connection))
    faults.push(fault("availability", "warning", `Pulse's connection to it is in the state "${connection}"`));
  // Whatever runs on a silent host is stale too, and needs no item of its own.
  if (isStale && row.status !== "offline")
    faults.push(fault("availability", "warning", "One of its sources has stopped reporting"));
  return faults;
}

export function replicasOf({
  type = "",
  docker,
  kubernetes,
}: ResourceRow): [ready: number, wanted: number] | undefined {
  if (type === "docker-service") return [docker?.runningTasks ?? 0, docker?.desiredTasks ?? 0];
  if (type === "k8s-daemonset") return [kubernetes?.numberReady ?? 0, kubernetes?.desiredNumberScheduled ?? 0];
  return REPLICATED.includes(type) ? [kubernetes?.readyReplicas ?? 0, kubernetes?.desiredReplicas ?? 0] : undefined;
}

function workloadFaults(row: ResourceRow): Fault[] {
  const { docker, kubernetes: pod, status } = row;
  const [ready = 0, wanted = 0] = replicasOf(row) ?? [];
  if (ready < wanted)
    return [fault("replicas", ready ? "warning" : "critical", `${ready} of ${wanted} replicas ready`)];
  if (row.type === "app-container" && docker?.containerState === "restarting")
    return [fault("stopped", "warning", "The container keeps restarting")];
  if (docker?.health === "unhealthy" && status !== "offline")
    return [fault("health", "critical", "The container is unhealthy")];
  if (!pod?.podPhase || pod.podPhase === "Succeeded") return [];
  const waiting = pod.podContainers.filter((container) => !container.ready);
  if (pod.podPhase === "Running" && waiting.length === 0) return [];
  const reasons = distinct([pod.podReason, ...waiting.map(({ reason }) => reason)]).join(", ");
  const phase = pod.podPhase === "Running" ? "Running, but not ready" : pod.podPhase;
  return [fault("pod", "warning", reasons ? `${phase}: ${reasons}` : phase)];
}

/** For a status that nothing else explains. Old data alone also makes Pulse say `warning`. */
function statusFaults(row: ResourceRow, isHost: boolean, isStale: boolean): Fault[] {
  const { type = "", status, proxmox, docker, kubernetes, availability, storage } = row;
  const detail = availability?.lastError ?? kubernetes?.message ?? kubernetes?.podPhase ?? kubernetes?.phase;
  const state = detail ?? docker?.containerState ?? proxmox?.runtimeStatus;
  if (status === "warning" && !isStale)
    return [fault("status", "warning", distinct(["Pulse marks it warning", state]).join(": "), true)];
  if (status === "unknown" && isHost) return [fault("status", "unknown", "Pulse does not know its state")];
  if (status !== "offline") return [];
  // Only Proxmox says whether a store is meant to be in use.
  const isNeeded = type === "storage" ? storage?.enabled || !proxmox : NEVER_STOPPED.includes(type);
  if (availability || isNeeded) return [fault("availability", "warning", state ?? "It is offline")];
  const code = docker?.exitCode ? ` with code ${docker.exitCode}` : "";
  return [fault("stopped", "info", `Not running${state ? `: ${state}` : ""}${code}`, true)];
}
