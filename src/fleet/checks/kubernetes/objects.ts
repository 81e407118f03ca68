// The objects around workloads. The other types, such as secrets, roles and network policies, have no state to be wrong.
import { MINUTE } from "../../../base/time.ts";
import type { Inventory } from "../../model/inventory.ts";
import {
  endpointsOf,
  eventsAbout,
  involvedIn,
  lastSeenOfEvent,
  serviceOfSlice,
  workloadsBehind,
} from "../../model/kubernetes-links.ts";
import { clusterKeyOf, isNotReady } from "../../model/kubernetes-objects.ts";
import { quotasOf } from "../../model/quotas.ts";
import { replicasOf } from "../../model/replicas.ts";
import type { Resource } from "../../model/resource.ts";
import { type Check, defineCheck } from "../check.ts";
import { critical, minor, NO_REASON, type Sign, unexplained, warning } from "../rule.ts";
import { JOINS_ITS_WORKLOAD } from "./topics.ts";
import { isNew, TIME_TO_START } from "./workloads.ts";

const DESCRIBE = "kubectl -n {namespace} describe {kind} {name}";

function ofType(...types: string[]): (resource: Resource) => boolean {
  return ({ type, row }) => row.kubernetes !== undefined && types.includes(type);
}

/** What is new may still be on its way, so its fault is only minor. */
function unlessNew(resource: Resource, now: number): Partial<Sign> {
  return isNew(resource, now) ? { severity: "info", minor: true } : {};
}

/** For a Service and for each of its EndpointSlices, since one slice may be empty while another is not. */
const service = defineCheck({
  id: "kubernetes.service",
  title: "A Service has no ready endpoint",
  kind: "endpoints",
  effects: ["failing"],
  evidence: "`kubernetesagent/agent.go` counts the endpoints of each EndpointSlice, and those that are ready.",
  next: "Compare its selector with the labels of its pods, and see whether those are ready",
  command: DESCRIBE,
  limits: TIME_TO_START,
  rules: {
    noneReady: warning("The Service has no ready endpoint: 0 of {total} are ready"),
    none: warning("The Service has no endpoint: no running pod fits its selector"),
    unused: minor("The Service has no endpoint, which is usual for its kind"),
  },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-service", "k8s-endpoint-slice"),
  find(resource, { found, inventory, now }) {
    const endpoints = endpointsOf(resource, inventory);
    if (!endpoints || endpoints.ready > 0) return undefined;
    if (endpoints.total > 0) return found.noneReady(endpoints, unlessNew(resource, now));

    const service = resource.type === "k8s-service" ? resource : serviceOfSlice(resource, inventory);
    // Without a selector, a Service's endpoints are not Kubernetes' to fill.
    if (!service || Object.keys(service.row.kubernetes?.selector ?? {}).length === 0) return undefined;
    const workloads = workloadsBehind(service, inventory);
    const isScaledToZero = workloads.length > 0 && workloads.every(({ row }) => replicasOf(row)?.wanted === 0);
    if (isScaledToZero) return undefined;
    return isOftenEmpty(service) ? found.unused() : found.none({}, unlessNew(resource, now));
  },
});

/**
 * Monitoring charts add headless Services for parts of the control plane that many clusters do not run as pods. A
 * database operator adds a Service for replicas even where there are none.
 */
function isOftenEmpty({ name, row }: Resource): boolean {
  return row.kubernetes?.clusterIp === "None" || /-(ro|repl|replicas)$/.test(name);
}

const ingress = defineCheck({
  id: "kubernetes.ingress",
  title: "An Ingress has no address",
  kind: "endpoints",
  effects: ["failing"],
  evidence: "`kubernetesagent/agent.go` copies the addresses in the Ingress's status.",
  next: "Check that a controller serves its ingress class",
  command: DESCRIBE,
  // Some ingress controllers work without ever publishing an address.
  rules: { noAddress: minor("No controller has given the Ingress an address") },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-ingress"),
  find: ({ row }, { found }) => row.kubernetes?.addresses.length === 0 && found.noAddress(),
});

const namespace = defineCheck({
  id: "kubernetes.namespace",
  title: "A namespace is being deleted",
  kind: "status",
  evidence: "`kubernetesagent/agent.go` copies the phase, but not when the deletion began.",
  next: "Read its conditions, which name what is left in it",
  command: "kubectl describe namespace {name}",
  rules: {
    terminating: warning("The namespace is Terminating. If it stays so, something in it cannot be deleted"),
    phase: unexplained("phase"),
  },
  on: ofType("k8s-namespace"),
  find({ row }, { found }) {
    const state = row.kubernetes?.phase;
    return state !== "Active" && (state === "Terminating" ? found.terminating() : found.phase({ state }));
  },
});

const volume = defineCheck({
  id: "kubernetes.volume",
  title: "A persistent volume cannot be used",
  kind: "volume",
  effects: ["failing"],
  evidence: "`kubernetesagent/agent.go` copies the phase. Nothing says how full a volume is.",
  next: "Read its events, and save its data before you delete it",
  command: "kubectl describe pv {name}",
  limits: TIME_TO_START,
  rules: {
    released: minor("The volume is Released: its claim was deleted, and its data is kept"),
    pending: warning("The volume is Pending, and cannot be used yet"),
    failed: warning("The volume is Failed: Kubernetes could not reclaim it"),
    phase: unexplained("phase"),
  },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-persistent-volume"),
  find(volume, { found, now }) {
    const state = volume.row.kubernetes?.phase;
    if (state === "Bound" || state === "Available") return undefined;
    if (state === "Released") return found.released();
    if (state === "Pending") return found.pending({}, unlessNew(volume, now));
    return state === "Failed" ? found.failed() : found.phase({ state });
  },
});

const claim = defineCheck({
  id: "kubernetes.claim",
  title: "A volume claim is not bound",
  kind: "volume",
  effects: ["failing"],
  evidence: "`kubernetesagent/agent.go` copies the claim's phase, and its storage class's binding mode.",
  next: "Read its events, and check its storage class and provisioner",
  command: "kubectl -n {namespace} describe pvc {name}",
  limits: TIME_TO_START,
  rules: {
    lost: critical("The claim is Lost: the volume that held its data is gone"),
    pending: warning("The claim is Pending: no volume has been bound to it"),
    waitsForPod: minor("The claim is Pending until a pod uses it"),
    phase: unexplained("phase"),
  },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-persistent-volume-claim"),
  find(claim, { found, inventory, now }) {
    const state = claim.row.kubernetes?.phase;
    if (state === "Bound") return undefined;
    if (state === "Lost") return found.lost();
    if (state !== "Pending") return found.phase({ state });
    return waitsForAPod(claim, inventory) ? found.waitsForPod() : found.pending({}, unlessNew(claim, now));
  },
});

/** Some storage classes make a volume only once a pod needs it. If they then cannot, there is a Warning event. */
function waitsForAPod(claim: Resource, inventory: Inventory): boolean {
  const storageClass = inventory
    .named(claim.row.kubernetes?.storageClass)
    .find((each) => each.type === "k8s-storage-class" && clusterKeyOf(each) === clusterKeyOf(claim));
  if (storageClass?.row.kubernetes?.volumeBindingMode !== "WaitForFirstConsumer") return false;
  return !eventsAbout(claim, inventory).some(({ row }) => row.kubernetes?.eventType === "Warning");
}

const quota = defineCheck({
  id: "kubernetes.quota",
  title: "A quota is used up",
  kind: "limit",
  effects: ["slow"],
  evidence: "`kubernetesagent/agent.go` copies `hard` and `used`, as Kubernetes quantities.",
  next: "Raise the quota, or remove what the namespace no longer needs",
  command: "kubectl -n {namespace} describe quota {name}",
  rules: { usedUp: warning("The quota is used up, so Kubernetes refuses anything that needs more") },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-resource-quota"),
  find({ row }, { found }) {
    const usedUp = quotasOf(row).filter(({ share }) => share >= 1);
    return usedUp.length > 0 && found.usedUp({ details: usedUp.map(({ text }) => text).join(", ") });
  },
});

/** A budget that allows no disruption is usual for a single replica, and is only a fact. */
const budget = defineCheck({
  id: "kubernetes.budget",
  title: "A disruption budget is violated",
  kind: "replicas",
  effects: ["failing"],
  evidence: "`kubernetesagent/agent.go` copies the counts in the budget's status, but not its selector.",
  next: "Mend the pods that it covers before you drain a node",
  command: "kubectl -n {namespace} describe pdb {name}",
  rules: { violated: warning("The disruption budget is violated: it needs {needed} healthy pods, and has {healthy}") },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-pod-disruption-budget"),
  find({ row }, { found }) {
    const { expectedPods = 0, currentHealthy: healthy = 0, desiredHealthy: needed = 0 } = row.kubernetes ?? {};
    return expectedPods > 0 && healthy < needed && found.violated({ needed, healthy });
  },
});

const autoscaler = defineCheck({
  id: "kubernetes.autoscaler",
  title: "An autoscaler cannot add replicas",
  kind: "limit",
  effects: ["slow"],
  evidence:
    "`kubernetesagent/agent.go` copies the counts of replicas, but no conditions. Kubernetes caps the wanted count at the maximum.",
  next: "See what drives the load, and raise its maximum if the load is real",
  command: "kubectl -n {namespace} describe hpa {name}",
  rules: {
    noReplicas: warning("The autoscaler wants {wanted} replicas, and has none"),
    atMaximum: warning("The autoscaler is at its maximum of {maximum} replicas, and cannot add more"),
  },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-horizontal-pod-autoscaler"),
  find({ row }, { found }) {
    const {
      minReplicas = 1,
      maxReplicas: maximum = 0,
      currentReplicas = 0,
      desiredReplicas: wanted = 0,
    } = row.kubernetes ?? {};
    if (wanted > 0 && currentReplicas === 0) return found.noReplicas({ wanted });
    // One whose minimum is its maximum is always there.
    return maximum > minReplicas && wanted >= maximum && found.atMaximum({ maximum });
  },
});

/** A healthy cluster gives these while pods start and stop. They count only while they keep coming. */
const PASSING_REASONS =
  /^(Unhealthy|BackOff|NodeNotReady|InvalidDiskCapacity|Failed(Scheduling|Mount|Get\w+Metric|ComputeMetricsReplicas|ToUpdateEndpoint\w*))$/;
/** These go on for as long as a cluster is set up as it is, and stop nothing from working. */
const HARMLESS_REASONS = ["DNSConfigForming", "PolicyViolation", "ProbeWarning"];
/** The row of one of these says whether the trouble lasts, and its events only add the reason. */
const TYPES_THAT_TELL = ["pod", "k8s-job", "k8s-cronjob", "k8s-persistent-volume-claim"];
/** The exceptions: a CronJob that cannot start its runs, and a claim that cannot grow, look well in their rows. */
const UNSEEN_IN_ROW = /^(k8s-cronjob (FailedCreate|UnparseableSchedule|UnknownTimeZone)|\S+ \w+ResizeFailed)$/;

const event = defineCheck({
  id: "kubernetes.event",
  title: "Kubernetes has a recent Warning event",
  kind: "event",
  effects: [],
  evidence:
    "`kubernetesagent/agent.go` lists the first 200 events of any type. An event's `createdAt` is the last time that it was seen.",
  next: "Read the event, and describe the object that it names",
  command: "kubectl get events -A --field-selector type=Warning",
  // Kubernetes itself forgets an event after an hour, unless it is told to keep them longer.
  limits: { recentMinutes: 60, persistentCount: 5, persistentWithinMinutes: 15, persistentEveryMinutes: 10 },
  rules: { current: warning("Warning {reason}"), past: minor("Warning {reason}"), type: unexplained("type") },
  ...JOINS_ITS_WORKLOAD,
  on: ofType("k8s-event"),
  find(event, { found, limits, inventory, now }) {
    const {
      eventType,
      reason = NO_REASON,
      message,
      involvedKind,
      involvedName,
      count = 1,
      firstSeen,
    } = event.row.kubernetes ?? {};
    if (eventType === "Normal") return undefined;
    if (eventType !== "Warning") return found.type({ state: eventType });
    const about = `${involvedKind ?? "object"} ${involvedName ?? "with no name"}${count > 1 ? `, ${count} times` : ""}`;
    const lastSeen = lastSeenOfEvent(event) ?? now;
    const minutes = (now - lastSeen) / MINUTE;
    // A probe that fails once a day also comes to a high count.
    const minutesBetween = (lastSeen - (firstSeen ?? lastSeen)) / MINUTE / count;
    const keepsComing =
      count >= limits.persistentCount &&
      minutes < limits.persistentWithinMinutes &&
      minutesBetween <= limits.persistentEveryMinutes;
    const involved = involvedIn(event, inventory);
    // A pod that Pulse does not list is well by now, or is gone.
    const mayHavePassed = PASSING_REASONS.test(reason) || (involvedKind === "Pod" && !involved);
    const isCurrent = mayHavePassed ? keepsComing : minutes < limits.recentMinutes;
    const stillMatters = isCurrent && !HARMLESS_REASONS.includes(reason) && !rowTells(involved, reason);
    return (stillMatters ? found.current : found.past)({ reason, details: message ? `${about}: ${message}` : about });
  },
});

function rowTells(involved: Resource | undefined, reason: string): boolean {
  if (!involved) return false;
  const { type, row } = involved;
  if (isNotReady(involved)) return true;
  // A pod that has restarted may be ready only until its next crash.
  return TYPES_THAT_TELL.includes(type) && !row.kubernetes?.restarts && !UNSEEN_IN_ROW.test(`${type} ${reason}`);
}

export const OBJECT_CHECKS: Check[] = [service, ingress, namespace, volume, claim, quota, budget, autoscaler, event];
