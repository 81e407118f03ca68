import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

type Pbs = NonNullable<ResourceRow["pbs"]>;
type Result = "failed" | "warning" | undefined;

export interface PbsJob {
  /** Such as "verify job v-1 of main". */
  name: string;
  state: string;
  /** How its last run went, if that was not well. */
  result: Result;
  lastRun: number | undefined;
}

const FAMILIES = ["backup", "verify", "sync", "prune", "garbage"] as const;
const FINE = /^(ok|success|running|unknown)/i;
const RESULT_OF_POSTURE: Record<string, Result> = { critical: "failed", warning: "warning" };

/** A PBS's jobs, those in trouble first. Pulse lists a job twice, and the worse account of it is the one to keep. */
export function pbsJobsOf({ pbs }: ResourceRow): PbsJob[] {
  if (!pbs) return [];
  const jobs = [...configuredJobs(pbs), ...observedJobs(pbs)];
  const troubledLast = jobs.sort((a, b) => Number(a.result !== undefined) - Number(b.result !== undefined));
  return [...new Map(troubledLast.map((job) => [job.name, job])).values()].reverse();
}

function configuredJobs(pbs: Pbs): PbsJob[] {
  return FAMILIES.flatMap((family) =>
    pbs[`${family}Jobs`].map(({ id, store, status, error }): PbsJob => {
      const resultOfStatus = /fail|error|warn/i.test(status ?? "") ? resultOf(status) : undefined;
      const result = error ? "failed" : resultOfStatus;
      return { name: nameOf(family, id, store), state: error ?? status ?? "unknown", result, lastRun: undefined };
    }),
  );
}

/** Pulse takes a failure for unknown unless its text says "fail" or "error", so the task's own status counts first. */
function observedJobs(pbs: Pbs): PbsJob[] {
  return pbs.jobHealthEvidence.map((job): PbsJob => {
    const status = job["task-status"] ?? job["last-run-state"];
    const ownResult = resultOf(status);
    const pulsesResult = RESULT_OF_POSTURE[job.posture ?? ""];
    const state = pulsesResult && !ownResult ? job.postureReason : status;
    return {
      name: nameOf(job.family, job.id, job.store),
      state: state ?? job.postureReason ?? "unknown",
      result: ownResult ?? pulsesResult,
      lastRun: job.freshness?.lastRunEndTime,
    };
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
