// Pods, and the Deployments, ReplicaSets, StatefulSets and DaemonSets that keep them running.

import { distinct } from "../../../base/lists.ts";
import { DAY, MINUTE } from "../../../base/time.ts";
import type { Inventory } from "../../model/inventory.ts";
import { eventsAbout, lastSeenOfEvent } from "../../model/kubernetes-links.ts";
import { neighboursOf } from "../../model/kubernetes-objects.ts";
import { replicasOf } from "../../model/replicas.ts";
import type { Resource } from "../../model/resource.ts";
import { belongsToWorkload, ownersOf, workloadOf } from "../../model/workloads.ts";
import { counted, span } from "../../present/figures.ts";
import { type Check, defineCheck } from "../check.ts";
import { OUT_OF_MEMORY } from "../docker.ts";
import { critical, type Facts, minor, type Sign, unexplained, warning } from "../rule.ts";
import { hasSucceededSince, isMadeGood } from "./jobs.ts";
import { isLeftOver, JOINS_ITS_WORKLOAD } from "./topics.ts";

/** How long a new pod, claim or Service may take to be ready. */
export const TIME_TO_START = { newForMinutes: 5 };

export function isNew({ row }: Resource, now: number, limits = TIME_TO_START): boolean {
  return now - (row.kubernetes?.createdAt ?? 0) < limits.newForMinutes * MINUTE;
}

const POD_STATE = "{phase}[: {reasons}]";
const READ_POD = {
  next: "Read the pod's events, and the log of its last run",
  command: "kubectl -n {namespace} describe pod {name}",
};

const pod = defineCheck({
  id: "kubernetes.pod",
  title: "A pod is not ready, or keeps restarting",
  kind: "pod",
  effects: ["down"],
  evidence:
    "`kubernetesagent/agent.go` lists only pods that are unwell at that moment, unless told otherwise. It gives no init container, and no reason for a past restart.",
  findings: ["reliability"],
  ...READ_POD,
  // Pulse gives no time for a restart, so a loop shows only in how many a pod has had for its age.
  limits: { ...TIME_TO_START, loopRestarts: 5, loopAtLeastEveryMinutes: 60 },
  rules: {
    unready: warning(POD_STATE, READ_POD),
    passing: minor(POD_STATE),
    looping: warning("Ready now, but it restarts often", READ_POD),
    phase: unexplained("phase"),
  },
  ...JOINS_ITS_WORKLOAD,
  on: (resource) => resource.type === "pod" && resource.row.kubernetes !== undefined && !isLeftOver(resource),
  find(pod, { found, limits, inventory, now }) {
    const { podPhase, restarts = 0, createdAt } = pod.row.kubernetes ?? {};
    const isRunning = podPhase === "Running";
    if (podPhase === "Succeeded") return undefined;
    if (!["Pending", "Running", "Failed", "Unknown"].includes(podPhase ?? "")) return found.phase({ state: podPhase });
    if (isRunning && unreadyContainersOf(pod).length === 0) {
      const age = now - (createdAt ?? -Infinity);
      const isLooping = restarts >= limits.loopRestarts && age / restarts <= limits.loopAtLeastEveryMinutes * MINUTE;
      return isLooping && found.looping({ details: `${restarts} times in ${span(age)}` });
    }
    const state = describePod(pod, isRunning ? "Running, but not ready" : podPhase);
    if (podPhase !== "Failed") return (isStarting(pod, now, limits) ? found.passing : found.unready)(...state);

    // A Job tries again after a pod fails, so it is the Job that says whether that is a problem.
    const owners = distinct(ownersOf(pod, inventory).map(({ resource }) => resource));
    const job = owners.find(({ type }) => type === "k8s-job");
    if (job) return !isMadeGood(job, inventory) && found.passing(...state);
    // The same goes for a Deployment, which has replaced the pod or else lacks a replica.
    if (pod.row.kubernetes?.ownerKind === "ReplicaSet") return found.passing(...state);
    const cronJob = owners.find(({ type }) => type === "k8s-cronjob");
    return !hasSucceededSince(cronJob, createdAt) && found.unready(...state);
  },
});

const evicted = defineCheck({
  id: "kubernetes.evicted",
  title: "Pods were evicted, and are left over",
  kind: "pod",
  effects: ["down"],
  next: "See what their node ran short of, and then delete them",
  command: "kubectl get pods -A --field-selector status.phase=Failed",
  evidence:
    "`kubernetesagent/agent.go` gives the pod's reason, but not when it was evicted. Only a young pod, or an event, shows that it was of late.",
  limits: { recentDays: 7 },
  rules: { evicted: warning(POD_STATE), replaced: minor(POD_STATE) },
  ...JOINS_ITS_WORKLOAD,
  on: isLeftOver,
  find(pod, { found, limits, inventory, now }) {
    const owners = ownersOf(pod, inventory);
    const job = owners.find(({ type }) => type === "k8s-job")?.resource;
    const state = describePod(pod, "Failed");
    if (job) return !isMadeGood(job, inventory) && found.replaced(...state);
    const times = [pod.row.kubernetes?.createdAt, ...eventsAbout(pod, inventory).map(lastSeenOfEvent)];
    const isRecent = times.some((time = now) => now - time < limits.recentDays * DAY);
    // Nothing replaces a pod that has no owner.
    return (isRecent || owners.length === 0 ? found.evicted : found.replaced)(...state);
  },
});

function describePod(pod: Resource, phase: string | undefined): [Facts, Partial<Sign>] {
  const reasons = reasonsOf(pod);
  const [details] = distinct([pod.row.kubernetes?.podMessage, ...unreadyContainersOf(pod).map((each) => each.message)]);
  return [
    { phase, reasons: reasons.filter((reason) => reason !== "OOMKilled").join(", "), details },
    { preface: reasons.includes("OOMKilled") ? OUT_OF_MEMORY : undefined },
  ];
}

/** A new pod that is not ready yet, and to which nothing bad has happened. */
function isStarting(pod: Resource, now: number, limits = TIME_TO_START): boolean {
  const { podPhase, restarts } = pod.row.kubernetes ?? {};
  const isOnItsWay = podPhase === "Pending" || (podPhase === "Running" && unreadyContainersOf(pod).length > 0);
  const isUneventful = reasonsOf(pod).every((reason) => ["ContainerCreating", "PodInitializing"].includes(reason));
  return isOnItsWay && !restarts && isUneventful && isNew(pod, now, limits);
}

function reasonsOf(pod: Resource): string[] {
  return distinct([pod.row.kubernetes?.podReason, ...unreadyContainersOf(pod).map(({ reason }) => reason)]);
}

type Container = NonNullable<Resource["row"]["kubernetes"]>["podContainers"][number];

/** A container that has done its work beside others that still run is not ready, and is not meant to be. */
function unreadyContainersOf({ row }: Resource): Container[] {
  const { podContainers = [], restarts } = row.kubernetes ?? {};
  return podContainers.filter(({ ready, reason }) => !ready && (reason !== "Completed" || Boolean(restarts)));
}

const REPLICAS = "{ready} of {wanted} replicas ready";

const workload = defineCheck({
  id: "kubernetes.workload",
  title: "A workload lacks ready pods, or its rollout is stuck",
  kind: "replicas",
  effects: ["failing"],
  findings: ["reliability"],
  evidence:
    "`kubernetesagent/agent.go` copies the counts of replicas, and no conditions. By default it lists a Deployment only while it lacks some.",
  next: "Read its conditions, and the events of its pods",
  command: "kubectl -n {namespace} describe {kind} {name}",
  limits: TIME_TO_START,
  rules: {
    noneReady: critical(REPLICAS),
    someReady: warning(REPLICAS),
    starting: minor(`${REPLICAS}, and the rest are starting`),
    stuck: warning("Its rollout has not got past {updated} of {wanted} replicas"),
    misplaced: warning("It has {pods} on nodes where none should run"),
  },
  ...JOINS_ITS_WORKLOAD,
  on: ({ type, row }) =>
    /^k8s-(deployment|replicaset|statefulset|daemonset)$/.test(type) && row.kubernetes !== undefined,
  find(workload, { found, inventory, now }) {
    const { ready = 0, wanted = 0 } = replicasOf(workload.row) ?? {};
    // With no updated pod at all, the rollout is paused, or else its new ReplicaSet lacks replicas and says so.
    const { updatedReplicas: updated = wanted, numberMisscheduled = 0 } = workload.row.kubernetes ?? {};
    const starting = Math.min(ready, updated) < wanted ? countStarting(workload, inventory, now) : 0;
    // A Deployment's new ReplicaSet may have no ready pod while the old one still serves everyone.
    const isServing = ready > 0 || workloadOf(workload, inventory) !== undefined;
    const ifServing = ready + starting >= wanted ? found.starting : found.someReady;
    // Pulse does not say when a rollout began, but one that is moving has a pod that is starting. The other types of
    // workload are often updated by hand, or only in part.
    const isStuck = workload.type === "k8s-deployment" && updated < wanted && starting === 0;
    return [
      ready < wanted && (isServing ? ifServing : found.noneReady)({ ready, wanted }),
      isStuck && found.stuck({ updated, wanted }),
      numberMisscheduled > 0 && found.misplaced({ pods: counted(numberMisscheduled, "pod") }),
    ];
  },
});

function countStarting(workload: Resource, inventory: Inventory, now: number): number {
  const pods = neighboursOf(workload, "pod", inventory);
  return pods.filter((pod) => isStarting(pod, now) && belongsToWorkload(pod, workload, inventory)).length;
}

export const WORKLOAD_CHECKS: Check[] = [workload, pod, evicted];
