import { pbsJobsOf } from "../../resources/pbs-jobs.ts";
import type { Resource } from "../../resources/resource.ts";
import { type RowSymptom, riskSymptoms } from "./row-symptom.ts";

export function pbsSymptoms({ row, name: host }: Resource): RowSymptom[] {
  // Each datastore is a resource of its own, and has these risks too.
  const ofDatastores = riskSymptoms(row.pbs?.storageRisk, () => "risk").map((risk) => ({ ...risk, echo: true }));
  const ofJobs = pbsJobsOf(row).flatMap(({ name, result, state, lastRun }): RowSymptom[] => {
    if (!result) return [];
    const severity = result === "failed" ? "critical" : "warning";
    const backup = { problem: result, kind: "job", host, at: lastRun ?? null } as const;
    return [{ kind: "pbs-job", part: name, severity, message: `The ${name}: ${state}`, backup }];
  });
  return [...ofDatastores, ...ofJobs];
}
