import { groupBy, highest } from "../../base/lists.ts";
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import type { Inventory } from "./inventory.ts";
import type { Resource } from "./resource.ts";

type Pbs = NonNullable<ResourceRow["pbs"]>;
type Run = Pbs["jobHealthEvidence"][number];
/** `unexplained` is for a state that is not known here, and `unread` for jobs that PBS did not show to Pulse. */
type Result = "failed" | "warning" | "unexplained" | "unread" | undefined;

export interface PbsJob {
  /** Such as "verify job v-1 of main". */
  name: string;
  state: string;
  /** How its last run went, if that was not well. */
  result: Result;
  lastRun: number | undefined;
}

/** The last finished attempt of a guest or a host to back itself up to a PBS. */
export interface PbsBackupTask {
  store: string;
  /** `vm`, `ct` or `host`. */
  type: string;
  /** The guest's VMID, or the host's name. */
  id: string;
  status: string;
  endedAt: number;
}

/** What a backup task works on, such as `main:vm/101`. */
const BACKUP_SUBJECT = /^([^:]+):(vm|ct|host)\/(.+)$/;
const FAMILIES = ["backup", "verify", "sync", "prune", "garbage"] as const;
const FINE = /^(ok|success|running|unknown$)/i;
const NOT_RUN = /^(scheduled|configured|pending|idle|disabled)$/i;
const WORST_LAST: Result[] = [undefined, "unread", "unexplained", "warning", "failed"];
const RESULT_OF_POSTURE: Record<string, Result> = { critical: "failed", warning: "warning" };

/** A PBS's jobs, those in trouble first. Pulse may list a job twice, and the worse account of it is the one to keep. */
export function pbsJobsOf({ pbs }: ResourceRow): PbsJob[] {
  if (!pbs) return [];
  const jobs = [...configuredJobs(pbs), ...observedJobs(pbs)];
  const troubledLast = jobs.sort((a, b) => WORST_LAST.indexOf(a.result) - WORST_LAST.indexOf(b.result));
  return [...new Map(troubledLast.map((job) => [job.name, job])).values()].reverse();
}

/** These are no jobs of the PBS's own, so they are judged along with the other backups of their guest or host. */
export function pbsBackupTasksOf({ pbs }: ResourceRow): PbsBackupTask[] {
  return (pbs ? latestRuns(pbs) : []).flatMap((run) => asBackupTask(run) ?? []);
}

function asBackupTask(run: Run): PbsBackupTask | undefined {
  const [, store, type, id] = BACKUP_SUBJECT.exec(subjectOf(run)) ?? [];
  const [status, endedAt] = [run["task-status"], endOf(run)];
  return store && type && id && status && endedAt ? { store, type, id, status, endedAt } : undefined;
}

/** Pulse lists every task of the last 35 days. Of each job this keeps the last run that has ended, and what has no end. */
function latestRuns(pbs: Pbs): Run[] {
  const byJob = groupBy(pbs.jobHealthEvidence, (run) => `${run.family} ${subjectOf(run)}`);
  return [...byJob.values()].flatMap((runs) => {
    const lastEnd = highest(runs.map(endOf));
    return runs.filter((run) => endOf(run) === undefined || endOf(run) === lastEnd);
  });
}

function subjectOf({ "worker-id": workerId, id = "", family }: Run): string {
  return workerId ?? id.replace(`${family}:`, "");
}

function endOf({ freshness }: Run): number | undefined {
  return freshness?.lastRunEndTime;
}

function configuredJobs(pbs: Pbs): PbsJob[] {
  return FAMILIES.flatMap((family) =>
    pbs[`${family}Jobs`].map(({ id, store, status, error }): PbsJob => {
      const result = error ? "failed" : resultOfConfigured(status);
      return { name: nameOf(family, id, store), state: error ?? status ?? "unknown", result, lastRun: undefined };
    }),
  );
}

function resultOfConfigured(status: string | undefined): Result {
  if (!status || FINE.test(status) || NOT_RUN.test(status)) return undefined;
  return /fail|error|warn/i.test(status) ? resultOf(status) : "unexplained";
}

/** Pulse takes a failure for unknown unless its text says "fail" or "error", so the task's own status counts first. */
function observedJobs(pbs: Pbs): PbsJob[] {
  const ofOwnJobs = latestRuns(pbs).filter((run) => !asBackupTask(run));
  return ofOwnJobs.map((job): PbsJob => {
    const name = nameOf(job.family, job.id, job.store);
    const lastRun = endOf(job);
    const status = job["task-status"] ?? job["last-run-state"];
    if (job.error && !status) return { name, state: job.error, result: "unread", lastRun };
    // PBS says "unknown" of a task that ended without a result, as when its server crashed.
    const ownResult = status?.toLowerCase() === "unknown" && lastRun ? "unexplained" : resultOf(status);
    // A job that is switched off is always overdue.
    const pulsesResult = job.enabled === false ? undefined : RESULT_OF_POSTURE[job.posture ?? ""];
    const state = pulsesResult && !ownResult ? job.postureReason : status;
    return { name, state: state ?? job.postureReason ?? "unknown", result: ownResult ?? pulsesResult, lastRun };
  });
}

function resultOf(status: string | undefined): Result {
  if (!status || FINE.test(status)) return undefined;
  return /^warn/i.test(status) ? "warning" : "failed";
}

function nameOf(family = "", id = "", store?: string): string {
  const where = store && !id.endsWith(store) ? ` of ${store}` : "";
  return `${family} job ${id.replace(`${family}:`, "")}${where}`;
}

export function isDatastore({ row }: Resource): boolean {
  return row.storage?.type === "pbs-datastore";
}

export function datastoresOf(server: Resource, inventory: Inventory): Resource[] {
  return inventory.hostedBy(server).filter(isDatastore);
}
