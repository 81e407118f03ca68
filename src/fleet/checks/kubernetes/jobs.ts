import { DAY, MINUTE } from "../../../base/time.ts";
import { longestGapOf } from "../../analysis/cron.ts";
import type { Inventory } from "../../model/inventory.ts";
import { neighboursOf } from "../../model/kubernetes-objects.ts";
import type { Resource } from "../../model/resource.ts";
import { seriesOfJob, workloadOf } from "../../model/workloads.ts";
import { ageOf, counted, span } from "../../present/figures.ts";
import { type Check, type Context, defineCheck, type Signs } from "../check.ts";
import { minor, unexplained, warning } from "../rule.ts";
import { JOINS_ITS_WORKLOAD } from "./topics.ts";

const RULES = {
  failed: warning("The Job failed"),
  failedLongAgo: minor("The Job failed, {age} ago"),
  retrying: minor("The Job is trying again"),
  keepsFailing: warning("The Job is trying again"),
  noPod: warning("The Job has not completed, and has no pod running"),
  lastRunFailed: warning("The CronJob's last run failed, and it {success}"),
  missedRuns: warning("The CronJob has missed its runs, and {success}"),
  neverEnds: warning("The CronJob is running, but {success}"),
  schedule: unexplained("schedule"),
};
const LIMITS = {
  // A Job that is trying again is worth a look from this many failures on.
  failures: 3,
  // How long Kubernetes may take to give a run its first pod.
  beginWithinMinutes: 2,
  // Allows for the time that a run takes, and for a change of the clocks.
  slackMinutes: 60,
  // Kubernetes keeps a failed Job until someone deletes it. A CronJob says itself that its last run failed.
  forgottenAfterDays: 30,
};
type JobContext = Context<keyof typeof RULES, keyof typeof LIMITS>;

export const jobCheck: Check = defineCheck({
  id: "kubernetes.job",
  title: "A Job failed, or a CronJob misses its runs",
  kind: "job",
  effects: ["failing"],
  evidence:
    "`kubernetesagent/agent.go` gives a Job's counts of pods and a CronJob's last times, but no conditions, owner or time zone.",
  findings: ["reliability"],
  next: "Read its events, and the log of its last pod",
  command: "kubectl -n {namespace} describe {kind} {name}",
  limits: LIMITS,
  rules: RULES,
  ...JOINS_ITS_WORKLOAD,
  on: ({ type, row }) => (type === "k8s-job" || type === "k8s-cronjob") && row.kubernetes !== undefined,
  find: (job, context) => (job.type === "k8s-job" ? judgeJob(job, context) : judgeCronJob(job, context)),
});

function judgeJob(job: Resource, { found, limits, inventory, now }: JobContext): Signs {
  if (isMadeGood(job, inventory)) return undefined;
  const { failed = 0, active = 0, startTime: since } = job.row.kubernetes ?? {};
  const details = counted(failed, "failed attempt");
  if (active > 0) return failed > 0 && (failed < limits.failures ? found.retrying : found.keepsFailing)({ details });
  if (failed > 0) {
    const age = now - (since ?? now);
    const rule = age < limits.forgottenAfterDays * DAY ? found.failed : found.failedLongAgo;
    return rule({ details, age: span(age) }, { since });
  }
  // A suspended Job has no start time.
  return since !== undefined && now - since >= limits.beginWithinMinutes * MINUTE && found.noPod({}, { since });
}

function judgeCronJob(cronJob: Resource, { found, limits, inventory, now }: JobContext): Signs {
  const { suspend, schedule, active, lastScheduleTime, lastSuccessfulTime } = cronJob.row.kubernetes ?? {};
  const lastSign = lastSuccessfulTime ?? lastScheduleTime;
  if (suspend || lastSign === undefined) return undefined;
  const success = lastSuccessfulTime ? `last succeeded ${ageOf(lastSuccessfulTime, now)} ago` : "has never succeeded";

  // Nothing is known of the runs since the cluster's agent last reported.
  const knownUntil = cronJob.staleSince ?? now;
  const hasLastRunEnded = !active && knownUntil - (lastScheduleTime ?? Infinity) > limits.beginWithinMinutes * MINUTE;
  if (hasLastRunEnded && !hasSucceededSince(cronJob, lastScheduleTime))
    return !hasRunSucceededSince(cronJob, lastScheduleTime, inventory) && found.lastRunFailed({ success });

  const quietFor = knownUntil - lastSign - limits.slackMinutes * MINUTE;
  if (quietFor < 0) return undefined;
  const gap = longestGapOf(schedule ?? "");
  if (gap === undefined) return found.schedule({ state: schedule });
  const details = `its schedule is "${schedule}"`;
  return quietFor >= 2 * gap && (active ? found.neverEnds : found.missedRuns)({ success, details });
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
