import type { ResourceRow } from "../pulse/monitoring/resources.ts";

export interface PbsJob {
  /** Such as "verify job v-1 of main". */
  name: string;
  state: string;
  /** Only of a job that is in trouble. */
  severity: string | undefined;
  lastRun: number | undefined;
}

const FAMILIES = ["backup", "verify", "sync", "prune", "garbage"] as const;
const FINE = /^(ok|success|running|unknown)/i;

/** A PBS's jobs. Pulse has two lists of them, and takes a failure for unknown unless it says "fail" or "error". */
export function pbsJobsOf({ pbs }: ResourceRow): PbsJob[] {
  if (!pbs) return [];
  const nameOf = (family = "", id = "", store?: string): string =>
    `${family} job ${id.replace(`${family}:`, "")}${store && !id.endsWith(store) ? ` of ${store}` : ""}`;
  const severityOf = (result: string | undefined): string | undefined => {
    if (!result || FINE.test(result)) return undefined;
    return /^warn/i.test(result) ? "warning" : "critical";
  };
  const configured = FAMILIES.flatMap((family) =>
    pbs[`${family}Jobs`].map(({ id, store, status, error }): PbsJob => {
      const severity = error ? "critical" : /fail|error|warn/i.test(status ?? "") ? severityOf(status) : undefined;
      return { name: nameOf(family, id, store), state: error ?? status ?? "unknown", severity, lastRun: undefined };
    }),
  );
  const observed = pbs.jobHealthEvidence.map((job): PbsJob => {
    const result = job["task-status"] ?? job["last-run-state"];
    const verdict = job.posture === "critical" || job.posture === "warning" ? job.posture : undefined;
    const failed = severityOf(result);
    return {
      name: nameOf(job.family, job.id, job.store),
      state: (verdict && !failed ? job.postureReason : result) ?? job.postureReason ?? "unknown",
      severity: failed ?? verdict,
      lastRun: job.freshness?.lastRunEndTime,
    };
  });
  const troubledLast = [...configured, ...observed].sort((a, b) => Number(!!a.severity) - Number(!!b.severity));
  return [...new Map(troubledLast.map((job) => [job.name, job])).values()].reverse();
}
