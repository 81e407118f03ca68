import { expect, test } from "vitest";
import { handleOf } from "../../../src/fleet/judge/problem.ts";
import { backedUp, copy, job, NODE, nightly, pbsCopy, posture, task, WEB } from "../../support/backup-records.ts";
import { alertOn, problemsIn, symptomsIn } from "../../support/checks.ts";
import { configured, datastore, pbsTask, pbsWith, unread } from "../../support/pbs.ts";

test.each([
  [configured("verify", "v-1"), "main:v-1", "Verify job v-1 failed on datastore main"],
  [configured("sync", "s-1"), "far:a:main::s-1", "Sync job s-1 failed on datastore main (copying from far)"],
  [configured("prune", "p-1"), "main", "Prune job p-1 failed on datastore main"],
  [configured("garbage", "garbage:main"), "main", "Garbage collection failed on datastore main"],
])("a failed job keeps its handle when Pulse's incident and alert join it: %#", (job, workerId, summary) => {
  const server = pbsWith({ jobHealthEvidence: [job, pbsTask(job.family, workerId, 2, "no space left")] });
  const alone = problemsIn({ rows: [server, datastore("main")] });
  const incidents = [{ code: "pbs_job_failed", severity: "warning", summary }];
  const alert = alertOn("main", "backup-storage-incident", { message: `${summary}. Affects 2 guests` });
  const joined = problemsIn({
    rows: [server, datastore("main", {}, { status: "warning", incidents })],
    alerts: [alert],
  });
  expect(joined.map(handleOf)).toEqual(alone.map(handleOf));
  expect(joined).toMatchObject([{ topic: { check: "pbs.job" }, severity: "critical", alerts: [alert] }]);
});

test.each([
  ["pbs_datastore_state", "is UNAVAILABLE", "has degraded datastore availability", "pbs.datastore"],
  ["pbs_datastore_error", "reports no chunks", "has datastore errors", "pbs.datastore"],
  ["capacity_runway_low", "is 96% full", "has datastore capacity risk", "space.low"],
])("the risk %s, its incidents and the alert on its server are one problem", (code, state, words, check) => {
  const reason = { code, severity: "critical", summary: `PBS datastore main ${state}` };
  const [risk, troubled] = [
    { level: "critical", reasons: [reason] },
    { status: "warning", incidents: [reason] },
  ];
  const message = `Backup server vault ${words}. Affects 2 backup datastores: archive, main`;
  const problems = problemsIn({
    rows: [pbsWith({ storageRisk: risk }, troubled), datastore("archive"), datastore("main", { risk }, troubled)],
    alerts: [alertOn("vault", "backup-posture-incident", { message })],
  });
  expect(problems).toMatchObject([{ topic: { check, about: "main" }, state: "open" }]);
});

test("a healthy but untidy PBS, and the guest that backs up to it, give no symptom but the past", () => {
  const jobHealthEvidence = [
    ...[configured("garbage", "garbage:main"), pbsTask("garbage", "main", 1)],
    ...[configured("prune", "p-1"), pbsTask("prune", "main", 3, "OK"), pbsTask("prune", "main", 27, "lock failed")],
    configured("sync", "s-off", { enabled: false, "last-run-state": "connection refused" }),
    pbsTask("verify", "main:v-deleted", 400, "verification failed"),
    pbsTask("backup", "main:vm/999", 300, "connection reset"),
    unread("backup", "task-history:main:truncated"),
  ];
  const points = [
    ...[nightly(14, 20, job), nightly(14, 20, task), nightly(7, 20, pbsCopy)],
    // A backup by hand that was cancelled, one before an upgrade, and what is left on the store that was used before.
    ...[task(60, "interrupted by signal"), copy(59, "local"), nightly(3, 600, (age) => copy(age, "old-nas"))],
  ];
  const given = backedUp(points, {
    rows: [NODE, WEB, pbsWith({ jobHealthEvidence }), datastore("main")],
    postures: [posture("attention", 20, { verification: "unverified", coverage: "complete" })],
  });
  expect(new Set(symptomsIn(given).map(({ check }) => check))).toEqual(new Set(["backup.past-failure"]));
});
