import { HOUR } from "../../../../src/base/time.ts";
import { ago } from "../../../support/checks.ts";
import { configured, datastore, pbsTask, pbsWith, unread } from "../../../support/pbs.ts";

const stores = (fields, ...others) => ({ rows: [pbsWith({ datastores: [{ name: "main", ...fields }] }), ...others] });
const RISK = {
  level: "critical",
  reasons: [{ code: "pbs_datastore_state", severity: "critical", summary: "PBS datastore main is UNAVAILABLE" }],
};

const jobs = (...jobHealthEvidence) => ({ rows: [pbsWith({ jobHealthEvidence })] });
const VERIFY = configured("verify", "v-1");
const verified = (age, status) => pbsTask("verify", "main:v-1", age, status);
const synced = (age, status) => pbsTask("sync", "far:store1:main::s-1", age, status);
const NO_SPACE = "no space left";
const VERIFY_FAILED = `critical: The verify job v-1 of main: ${NO_SPACE}`;
const SYNC_FAILED = `critical: The sync job s-1 of main: ${NO_SPACE}`;
const late = (hours, fields = {}) =>
  configured("garbage", "garbage:main", {
    postureReason: "job-overdue",
    freshness: { nextRun: ago(hours * HOUR) },
    ...fields,
  });
const incident = (code, summary) => ({
  rows: [datastore("main", {}, { incidents: [{ code, severity: "warning", summary }] })],
});

export default {
  "pbs.datastore": [
    ["an available datastore passes", stores({ status: "available" }, datastore("main"))],
    [
      "an unavailable one",
      stores({ status: "unavailable" }),
      'critical: PBS datastore main is in the state "unavailable"',
    ],
    ["a read-only one", stores({ status: "read_only" }), 'warning: PBS datastore main is in the state "read_only"'],
    ["an error", stores({ error: "no chunks" }), "warning: PBS datastore main reports no chunks"],
    [
      "a new state is told of the datastore's own row too",
      stores({ status: "migrating" }, datastore("main")),
      ...Array(2).fill('unknown: PBS datastore main is in the state "migrating", which pulse-mcp does not know'),
    ],
    [
      "Pulse's own risk takes the place of the state",
      {
        rows: [
          pbsWith({ storageRisk: RISK, datastores: [{ name: "main", status: "unavailable" }] }),
          datastore("main", { risk: RISK }),
        ],
      },
      "critical: PBS datastore main is UNAVAILABLE",
    ],
  ],

  "pbs.job": [
    ["a job that has not run passes", jobs(VERIFY)],
    ["a failure that a success follows passes", jobs(VERIFY, verified(2, "OK"), verified(26, NO_SPACE))],
    ["a failure that follows a success", jobs(VERIFY, verified(26, "OK"), verified(2, NO_SPACE)), VERIFY_FAILED],
    ["a failure while the next run is under way", jobs(VERIFY, verified(0), verified(26, NO_SPACE)), VERIFY_FAILED],
    ["a failure that only the job's settings have", jobs({ ...VERIFY, "last-run-state": NO_SPACE }), VERIFY_FAILED],
    [
      "a failure passes once the job's own entry has a later success",
      jobs({ ...verified(2, "OK"), ...VERIFY, confidence: "direct-task-match" }, verified(26, NO_SPACE)),
    ],
    ["warnings", jobs(VERIFY, verified(2, "WARNINGS: 2")), "warning: The verify job v-1 of main: WARNINGS: 2"],
    [
      "no result",
      jobs(VERIFY, verified(2, "unknown")),
      "unknown: The verify job v-1 of main ended without a result, as it does when its server crashes",
    ],
    [
      "an error that begins with the word unknown",
      jobs(configured("sync", "s-1"), synced(2, "unknown remote 'far'")),
      "critical: The sync job s-1 of main: unknown remote 'far'",
    ],
    ["a job that is switched off passes", jobs({ ...VERIFY, enabled: false }, verified(2, NO_SPACE))],
    ["a deleted verify job passes", jobs(verified(2, NO_SPACE))],
    [
      "a job is not taken for deleted where the jobs could not be listed",
      jobs(unread("verify"), verified(200, NO_SPACE)),
      VERIFY_FAILED,
    ],
    [
      "a history that is only cut hides no job",
      jobs(unread("verify", "task-history:truncated"), verified(200, NO_SPACE)),
    ],
    [
      "a deleted sync job passes where PBS lists others",
      jobs(configured("sync", "s-2", { remote: "far" }), synced(2, NO_SPACE)),
    ],
    ["a sync job that PBS may hide counts while it keeps running", jobs(synced(47, NO_SPACE)), SYNC_FAILED],
    ["it passes once it has stopped", jobs(synced(49, NO_SPACE), synced(73, "OK"))],
    ["a weekly one counts for two weeks", jobs(synced(300, NO_SPACE), synced(468, "OK")), SYNC_FAILED],
    [
      "a prune's task is matched by its store and namespace",
      jobs(
        configured("prune", "p-1"),
        configured("prune", "p-2", { namespace: "lab" }),
        pbsTask("prune", "main:lab", 2, NO_SPACE),
      ),
      `critical: The prune job p-2 of main: ${NO_SPACE}`,
    ],
    ["a deleted prune job passes", jobs(configured("prune", "p-1"), pbsTask("prune", "main:lab", 2, NO_SPACE))],
    [
      "a garbage collection",
      jobs(pbsTask("garbage", "main", 200, NO_SPACE)),
      `critical: The garbage job main: ${NO_SPACE}`,
    ],
    ["that of a deleted datastore passes", jobs(pbsTask("garbage", "old", 2, NO_SPACE))],
    [
      "a host's backup is no job, although Pulse calls it a sync for its name",
      jobs({ ...pbsTask("sync", "main:host/syncthing", 2, NO_SPACE), "worker-type": "backup" }),
    ],
    ["a job that has just come due passes", jobs(late(0.9))],
    ["an overdue job", jobs(late(1.1)), "warning: The garbage job main is 66m overdue"],
    ["an overdue job passes while it runs", jobs(late(5), pbsTask("garbage", "main", 5))],
    ["a job that is switched off is not overdue", jobs(late(5, { enabled: false }))],
    [
      "Pulse's incident on the datastore",
      incident("pbs_job_failed", "Verify job v-1 failed on datastore main"),
      "warning: Verify job v-1 failed on datastore main",
    ],
    ["another incident is not a job's", incident("pbs_datastore_error", "PBS datastore main reports no chunks")],
  ],
};
