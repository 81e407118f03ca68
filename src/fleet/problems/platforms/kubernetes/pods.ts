import { distinct } from "../../../../base/lists.ts";
import { HOUR, MINUTE } from "../../../../base/time.ts";
import type { Resource } from "../../../model/resource.ts";
import { ownersOf } from "../../../model/workloads.ts";
import { span } from "../../../present/figures.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { OUT_OF_MEMORY, unexplained, warning, withDetails } from "../workload-symptom.ts";
import { hasSucceededSince, isMadeGood } from "./jobs.ts";

/** How long a new pod or claim may take to be ready. */
const TIME_TO_START = 5 * MINUTE;
const REASONS_OF_STARTING = ["ContainerCreating", "PodInitializing"];
/** Pulse gives no time for a restart, so a loop shows only in how many a pod has had for its age. */
const LOOP = { restarts: 5, atLeastEvery: HOUR };
const PHASES = ["Pending", "Running", "Failed", "Unknown"];

export function isNew({ row }: Resource, now: number): boolean {
  return now - (row.kubernetes?.createdAt ?? 0) < TIME_TO_START;
}

/** A new pod that is not ready yet, and to which nothing bad has happened. */
export function isStarting(pod: Resource, now: number): boolean {
  const { podPhase, restarts } = pod.row.kubernetes ?? {};
  const isOnItsWay = podPhase === "Pending" || (podPhase === "Running" && unreadyContainersOf(pod).length > 0);
  const isUneventful = !restarts && reasonsOf(pod).every((reason) => REASONS_OF_STARTING.includes(reason));
  return isOnItsWay && isUneventful && isNew(pod, now);
}

/** A pod that its node evicted, refused or shut down. Kubernetes keeps it, though its workload has replaced it. */
export function isLeftOver({ row }: Resource): boolean {
  const { podPhase, podReason = "" } = row.kubernetes ?? {};
  return podPhase === "Failed" && /^(Evicted|Preempting|Shutdown|Terminated|Node|OutOf|UnexpectedAdm)/.test(podReason);
}

export function podSymptoms(pod: Resource, surroundings: Surroundings): RowSymptom[] {
  const { podPhase } = pod.row.kubernetes ?? {};
  if (podPhase === "Succeeded") return [];
  if (!podPhase || !PHASES.includes(podPhase)) return [unexplained("pod", "phase", podPhase)];
  if (podPhase === "Failed") return failureSymptoms(pod, surroundings);
  if (podPhase === "Running" && unreadyContainersOf(pod).length === 0) return loopSymptoms(pod, surroundings.now);
  const message = describePod(pod, podPhase === "Running" ? "Running, but not ready" : podPhase);
  return [isStarting(pod, surroundings.now) ? minorSymptom("pod", message) : warning("pod", message)];
}

/** A Job tries again after a pod fails, so it is the Job that says whether that is a problem. */
function failureSymptoms(pod: Resource, { inventory }: Surroundings): RowSymptom[] {
  const message = describePod(pod, "Failed");
  const owners = distinct(ownersOf(pod, inventory).map(({ resource }) => resource));
  const job = owners.find(({ type }) => type === "k8s-job");
  if (job) return isMadeGood(job, inventory) ? [] : [minorSymptom("pod", message)];
  const cronJob = owners.find(({ type }) => type === "k8s-cronjob");
  return hasSucceededSince(cronJob, pod.row.kubernetes?.createdAt) ? [] : [warning("pod", message)];
}

function loopSymptoms({ row }: Resource, now: number): RowSymptom[] {
  const { restarts = 0, createdAt } = row.kubernetes ?? {};
  if (createdAt === undefined || restarts < LOOP.restarts) return [];
  const age = now - createdAt;
  if (age / restarts > LOOP.atLeastEvery) return [];
  return [warning("pod", withDetails("Ready now, but it restarts often", `${restarts} times in ${span(age)}`))];
}

function describePod(pod: Resource, phase: string): string {
  const reasons = reasonsOf(pod);
  const otherReasons = reasons.filter((reason) => reason !== "OOMKilled");
  const state = otherReasons.length > 0 ? `${phase}: ${otherReasons.join(", ")}` : phase;
  const gist = reasons.includes("OOMKilled") ? `${OUT_OF_MEMORY}. ${state}` : state;
  const [details] = distinct([pod.row.kubernetes?.podMessage, ...unreadyContainersOf(pod).map((each) => each.message)]);
  return withDetails(gist, details);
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
