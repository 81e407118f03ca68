import { HOUR, MINUTE } from "../../../../base/time.ts";
import type { Inventory } from "../../../model/inventory.ts";
import { neighboursOf } from "../../../model/kubernetes-objects.ts";
import type { Resource } from "../../../model/resource.ts";
import { seriesOfJob, workloadOf } from "../../../model/workloads.ts";
import { ageOf } from "../../../present/figures.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { counted, unexplained, warning, withDetails } from "../workload-symptom.ts";
import { longestGapOf } from "./schedule.ts";

/** A Job that is trying again is worth a look from this many failures on. */
const MANY_FAILURES = 3;
/** How long Kubernetes may take to give a run its first pod. */
const TIME_TO_BEGIN = 2 * MINUTE;
/** Allows for the time that a run takes, and for a change of the clocks. */
const SLACK = HOUR;

export function jobSymptoms(job: Resource, { inventory, now }: Surroundings): RowSymptom[] {
  if (isMadeGood(job, inventory)) return [];
  const { failed = 0, active = 0, startTime } = job.row.kubernetes ?? {};
  const attempts = counted(failed, "failed attempt");
  if (active > 0) {
    if (failed === 0) return [];
    return [(failed < MANY_FAILURES ? minorSymptom : warning)("job", withDetails("The Job is trying again", attempts))];
  }
  if (failed > 0) return [{ ...warning("job", withDetails("The Job failed", attempts)), since: startTime }];
  // A suspended Job has no start time.
  if (startTime === undefined || now - startTime < TIME_TO_BEGIN) return [];
  return [{ ...warning("job", "The Job has not completed, and has no pod running"), since: startTime }];
}

export function cronJobSymptoms(cronJob: Resource, { inventory, now }: Surroundings): RowSymptom[] {
  const { suspend, schedule, active, lastScheduleTime, lastSuccessfulTime } = cronJob.row.kubernetes ?? {};
  const lastSign = lastSuccessfulTime ?? lastScheduleTime;
  if (suspend || lastSign === undefined) return [];
  const success = lastSuccessfulTime ? `last succeeded ${ageOf(lastSuccessfulTime, now)} ago` : "has never succeeded";

  // Nothing is known of the runs since the cluster's agent last reported.
  const knownUntil = cronJob.staleSince ?? now;
  const hasLastRunEnded = !active && lastScheduleTime !== undefined && knownUntil - lastScheduleTime > TIME_TO_BEGIN;
  if (hasLastRunEnded && !hasSucceededSince(cronJob, lastScheduleTime)) {
    if (hasRunSucceededSince(cronJob, lastScheduleTime, inventory)) return [];
    return [warning("job", `The CronJob's last run failed, and it ${success}`)];
  }

  if (knownUntil - lastSign < SLACK) return [];
  const gap = longestGapOf(schedule ?? "");
  if (gap === undefined) return [unexplained("job", "schedule", schedule)];
  if (knownUntil - lastSign < 2 * gap + SLACK) return [];
  const what = active ? "is running, but" : "has missed its runs, and";
  const message = withDetails(`The CronJob ${what} ${success}`, `its schedule is "${schedule}"`);
  return [warning("job", message)];
}

/** Whether a Job has succeeded, or a later run of the same thing has. */
export function isMadeGood(job: Resource, inventory: Inventory): boolean {
  if (hasSucceeded(job)) return true;
  const { startTime } = job.row.kubernetes ?? {};
  return hasSucceededSince(workloadOf(job, inventory), startTime) || hasRunSucceededSince(job, startTime, inventory);
}

export function hasSucceededSince(cronJob: Resource | undefined, time: number | undefined): boolean {
  const { lastSuccessfulTime } = cronJob?.row.kubernetes ?? {};
  return time !== undefined && lastSuccessfulTime !== undefined && lastSuccessfulTime >= time;
}

/** Pulse marks a Job offline for one failed attempt, even when a later one succeeded. */
function hasSucceeded({ row }: Resource): boolean {
  const { completionTime, succeeded = 0, desiredReplicas: completions = 1 } = row.kubernetes ?? {};
  return succeeded >= completions || (completionTime !== undefined && succeeded > 0);
}

/** Looks among the runs of a CronJob, or among those of the same thing as a Job. */
function hasRunSucceededSince(owner: Resource, time: number | undefined, inventory: Inventory): boolean {
  if (time === undefined) return false;
  const series = owner.type === "k8s-job" ? seriesOfJob(owner.name) : owner.name;
  return neighboursOf(owner, "k8s-job", inventory).some(
    (run) => hasSucceeded(run) && (run.row.kubernetes?.startTime ?? 0) >= time && seriesOfJob(run.name) === series,
  );
}
