import { HOUR } from "../../../../src/base/time.ts";
import { guestKey } from "../../../../src/fleet/model/platform-ids.ts";
import {
  backedUp,
  copy,
  job,
  NODE,
  nightly,
  pbsCopy,
  posture,
  record,
  task,
  WEB,
} from "../../../support/backup-records.ts";
import { ago, row } from "../../../support/checks.ts";

const OFFLINE = "could not activate storage 'pbs'";
const failing = (age) => task(age, "error", OFFLINE);
const dying = (age) => job(age, OFFLINE, 0.1);
const FAILED = `critical: Backup failed: ${OFFLINE}`;
const NO_RESULT = "backup job ended without an observed guest result";
const CUT_LOG = "backup job ended before guest backup completed";

const weekdays = (age, days) => days.map((day) => copy(age + 24 * day));
const UP_TO_FRIDAY = [0, 1, 2, 3, 4, 7, 8, 9, 10, 11, 14];
const UP_TO_MONDAY = [0, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14];
const weekly = (age) => weekdays(age, [0, 7, 14, 21]);
const missed = (age, every = "24h") =>
  `A backup was missed: they ran about every ${every}, and the last is ${age} old.`;
const stopped = (age, where = "") =>
  `Backups${where} have stopped: they ran about every 24h, and the last is ${age} old.`;
const withSettings = (points, settings) => backedUp(points, { settings: { enabled: true, ...settings } });
const ownLimits = (backup) => ({ overrides: { "guest:lab:100": { backup: { enabled: true, ...backup } } } });
const failingPbs = (name) => [{ type: "pbs", name, state: "unreachable" }];

const others = (points) =>
  backedUp(points, {
    rows: [row("storage", "tank/photos", { storage: { type: "zfs-dataset" } }), row("k8s-cluster", "prod")],
  });
const truenas = (age, outcome, details = {}, name = "tank/photos") =>
  record(age, {
    outcome,
    provider: "truenas",
    subjectRef: { type: "truenas-dataset", name },
    details: { hostname: "nas", taskName: "offsite", ...details },
  });
const velero = (age, outcome, phase, schedule = "daily") =>
  record(age, {
    outcome,
    provider: "kubernetes",
    subjectRef: { type: "k8s-cluster", name: "prod" },
    details: { phase, veleroName: `${schedule}-20260101020000` },
  });
const pbsHost = (age, verificationState = undefined) =>
  record(age, {
    provider: "proxmox-pbs",
    subjectRef: { type: "proxmox-guest", name: "laptop" },
    details: { backupType: "host", vmid: "laptop", verificationState },
  });
const DAMAGED = "critical: Backup failed verification: the copy is damaged, and may not restore";

const unverified = (points, fields, verifyingServers = ["vault"]) =>
  backedUp(points, { postures: [posture("attention", 5, { coverage: "complete", ...fields })], verifyingServers });
const verifiedDaysAgo = (days) => ({ verification: "stale", lastVerifiedAt: ago(days * 24 * HOUR) });
const replicating = (error) => ({
  rows: [NODE, WEB],
  replication: [{ guestKey: guestKey("lab", "100"), target: "pve2", enabled: true, error }],
});

export default {
  "backup.job": [
    ["a job that went well passes", backedUp([job(5)])],
    ["a job that died", backedUp([dying(5)]), `critical: Backup job failed: ${OFFLINE}`],
    ["a job that warned", backedUp([job(5, "WARNINGS: 1")]), "warning: Backup job ended with warnings: WARNINGS: 1"],
    [
      "a job with no result",
      backedUp([job(5, "unknown")]),
      "warning: Backup job has no known outcome: Pulse has seen neither its result nor a copy",
    ],
    ["a job that was run again passes", backedUp([dying(5), job(3)])],
    ["a job whose guest tells of the failure passes", backedUp([job(5, "job errors"), failing(5)])],
    ["a job whose guest tells of the warning passes", backedUp([job(5, "WARNINGS: 1"), task(5, "warning")])],
    [
      "a job with errors that no guest tells of",
      backedUp([job(5, "job errors")]),
      "critical: Backup job failed: job errors",
    ],
    ["the job of a node that is gone passes", backedUp([dying(5)], { rows: [WEB] })],
    [
      "a job that dies every night, an hour before another succeeds",
      backedUp([nightly(20, 6, dying), nightly(20, 5, job)]),
      `critical: Backup job failed: ${OFFLINE}`,
    ],
    [
      "a job that died once and left a store without its copy, although another succeeded",
      backedUp([dying(6), nightly(9, 5, job), nightly(9, 5), nightly(8, 30, pbsCopy)]),
      `critical: Backup job failed: ${OFFLINE}`,
    ],
    [
      "to a guest that has been backed up since, its node's job passes",
      backedUp([dying(6), copy(5)], { about: "web" }),
    ],
    [
      "to a guest that it left out, its node's job counts",
      backedUp([dying(6), copy(30)], { about: "web" }),
      `critical: Backup job failed: ${OFFLINE}`,
    ],
  ],

  "backup.failed": [
    ["a task that left a copy passes", backedUp([task(5), copy(5)])],
    ["a failure, however old", backedUp([failing(900), copy(924)]), FAILED],
    ["a failure that a copy follows passes", backedUp([failing(6), copy(5), nightly(8, 30)])],
    ["a failure that the next night's copy follows passes", backedUp([copy(5), failing(29), nightly(8, 53)])],
    [
      "failures on every other night pass",
      backedUp([[29, 77, 125].map(failing), [5, 53, 101].map((age) => copy(age))]),
    ],
    ["a task that left no copy makes up for nothing", backedUp([task(2), failing(26), copy(50)]), FAILED],
    ["where Pulse lists no copies, a task that succeeds is enough", backedUp([task(2), failing(500)])],
    ["the failure of a deleted guest passes", backedUp([failing(2)], { rows: [NODE] })],
    [
      "a PBS job that fails for 20 nights, an hour before a local one succeeds",
      backedUp([nightly(20, 6, failing), nightly(30, 5), nightly(10, 486, pbsCopy)]),
      FAILED,
    ],
    ["the same on its first night", backedUp([failing(6), nightly(9, 5), nightly(8, 30, pbsCopy)]), FAILED],
    ["the same where it has never worked", backedUp([nightly(3, 6, failing), nightly(9, 5)]), FAILED],
    [
      "the same where the local store keeps one copy",
      backedUp([nightly(3, 6, failing), nightly(9, 5, task), copy(5)]),
      FAILED,
    ],
    ["two failures that were each run again pass", backedUp([nightly(2, 6, failing), nightly(2, 5)])],
    [
      "the PBS job passes once it has been run again",
      backedUp([pbsCopy(2), nightly(20, 6, failing), nightly(30, 5), nightly(10, 486, pbsCopy)]),
    ],
    ["a job that never worked passes once it is deleted", backedUp([nightly(20, 29, failing), nightly(30, 4)])],
    [
      "a job that once worked passes a week after it is deleted",
      backedUp([nightly(3, 174, failing), nightly(30, 5), nightly(10, 246, pbsCopy)]),
    ],
    [
      "a failure at another time of day is not put down to an idle store",
      backedUp([failing(12), nightly(9, 5), nightly(8, 30, pbsCopy)]),
    ],
    ["a task that is unknown passes if its copy exists", backedUp([task(5, "unknown", NO_RESULT), copy(5)])],
    [
      "a task that is unknown, and has no copy",
      backedUp([task(5, "unknown", NO_RESULT), copy(29)]),
      "warning: Backup has no known outcome: Pulse has seen neither its result nor a copy",
    ],
    ["a task whose log was cut passes if its copy exists", backedUp([task(5, "error", CUT_LOG), copy(5)])],
    [
      "a task whose log was cut, and has no copy",
      backedUp([task(5, "error", CUT_LOG)]),
      `critical: Backup failed: ${CUT_LOG}`,
    ],
    [
      "a task that warned",
      backedUp([task(5, "warning", "see the task's log"), copy(5)]),
      "warning: Backup ended with warnings: see the task's log",
    ],
    ["a damaged copy on a PBS, although a local one is newer", backedUp([copy(5), pbsCopy(6, "failed")]), DAMAGED],
    ["a damaged copy passes once its store has a good one", backedUp([pbsCopy(5), pbsCopy(29, "failed")])],
    ["a PBS host's damaged copy", others([pbsHost(200, "failed")]), DAMAGED],
    ["a PBS host's damaged copy that a good one follows passes", others([pbsHost(1, "ok"), pbsHost(20, "failed")])],
    [
      "an old TrueNAS failure",
      others([truenas(900, "failed", { lastError: "no route" })]),
      'critical: Replication "offsite" failed: no route',
    ],
    [
      "a TrueNAS failure that another task's success, or a snapshot, follows",
      others([
        truenas(1, "success", { taskName: "local" }),
        { ...truenas(2, "success"), kind: "snapshot" },
        truenas(9, "failed"),
      ]),
      'critical: Replication "offsite" failed: Pulse gives no reason.',
    ],
    [
      "a TrueNAS state with no known meaning",
      others([truenas(9, "unknown", { lastState: "HOLD" })]),
      'warning: Replication "offsite" has no known outcome: its state is "HOLD"',
    ],
    [
      "an outcome with no known meaning",
      others([truenas(9, "shelved")]),
      'warning: Replication "offsite" has no known outcome: its state is "shelved"',
    ],
    [
      "TrueNAS's FINISHED is a success",
      others([truenas(1, "unknown", { lastState: "FINISHED" }), truenas(9, "failed")]),
    ],
    ["a TrueNAS task that has not run yet passes", others([truenas(1, "unknown", { lastState: "PENDING" })])],
    ["the failure of a deleted dataset passes", others([truenas(9, "failed", {}, "tank/old")])],
    [
      "Velero's FailedValidation",
      others([velero(99, "unknown", "FailedValidation")]),
      'critical: Backup "daily" failed: FailedValidation',
    ],
    [
      "Velero's PartiallyFailed",
      others([velero(99, "warning", "PartiallyFailed")]),
      'warning: Backup "daily" ended with warnings: PartiallyFailed',
    ],
    [
      "a failure of one Velero schedule of two",
      others([velero(1, "success", "Completed", "db"), velero(9, "failed", "Failed")]),
      'critical: Backup "daily" failed: Failed',
    ],
    [
      "a Velero failure that a success follows passes",
      others([velero(1, "success", "Completed"), velero(9, "failed", "Failed")]),
    ],
    ["a Velero backup that is being finished passes", others([velero(47, "unknown", "Finalizing")])],
    [
      "a backup that never ends",
      others([velero(49, "running", "InProgress")]),
      'warning: Backup "daily" has no known outcome: it began over two days ago, and Pulse has not seen it end',
    ],
  ],

  "backup.none": [
    ["a guest with a copy passes", backedUp([copy(5)], { postures: [posture("protected", 5)] })],
    [
      "a guest with no record, in a cluster whose backups Pulse lists",
      backedUp([], { postures: [posture("unknown")] }),
      "warning: It has no backup in any listed store.",
    ],
    [
      "a guest that Pulse calls unprotected",
      backedUp([], { postures: [posture("unprotected")] }),
      "warning: It has no backup.",
    ],
    [
      "a guest with only snapshots",
      backedUp([], {
        postures: [posture("unprotected", undefined, { explanation: "but only snapshots are present" })],
      }),
      "warning: It has no backup, only snapshots.",
    ],
    [
      "a guest whose tasks leave no copy, where Pulse lists those of others",
      backedUp([task(5)], { postures: [posture("unprotected"), posture("protected", 5, { subjectResourceId: "db" })] }),
      "warning: Its tasks left no listed copy.",
    ],
    [
      "that guest passes while Pulse cannot collect from a PBS",
      backedUp([task(5)], {
        postures: [posture("unprotected"), posture("protected", 5, { subjectResourceId: "db" })],
        sources: failingPbs("vault"),
      }),
    ],
    [
      "a guest that Pulse 6.1 calls protected for a task",
      backedUp([task(5)], { postures: [posture("protected", 5 - 5 / 60)] }),
      "warning: It has no backup in any listed store.",
    ],
  ],

  "backup.stale": [
    ["a nightly backup that is three hours late passes", backedUp(nightly(9, 27.9))],
    ["a backup that failed is not also missed", backedUp([failing(6), nightly(9, 30)])],
    ["a backup that is damaged is not also missed", backedUp([pbsCopy(6, "failed"), nightly(9, 30, pbsCopy)])],
    ["a nightly backup that is four hours late", backedUp(nightly(9, 28.1)), `warning: ${missed("28h")}`],
    [
      "a late backup passes while its node's job runs",
      backedUp([nightly(9, 30), { ...job(6, "running"), completedAt: undefined }]),
    ],
    [
      "a night that was missed last week excuses none now",
      backedUp(weekdays(30, [0, 1, 2, 4, 5, 6, 7, 8])),
      `warning: ${missed("30h")}`,
    ],
    [
      "the weekly copies that pruning has left excuse no night",
      backedUp(weekdays(30, [0, 1, 2, 3, 7, 14, 21, 60])),
      `warning: ${missed("30h")}`,
    ],
    ["nightly backups, just under three days on", backedUp(nightly(6, 71)), `warning: ${stopped("2d")}`],
    ["nightly backups, just over three days on", backedUp(nightly(6, 73)), `critical: ${stopped("3d")}`],
    ["nightly backups that stopped a month ago", backedUp(nightly(6, 720)), `critical: ${stopped("30d")}`],
    ["backups on weekdays pass over a weekend", backedUp(weekdays(75, UP_TO_FRIDAY))],
    ["backups on weekdays, with Monday missed", backedUp(weekdays(77, UP_TO_FRIDAY)), `warning: ${missed("3d")}`],
    ["backups on weekdays, with Tuesday missed", backedUp(weekdays(30, UP_TO_MONDAY)), `warning: ${missed("30h")}`],
    ["a weekly backup passes just after its week", backedUp(weekly(171))],
    ["a weekly backup that was missed", backedUp(weekly(173)), `warning: ${missed("7d", "7d")}`],
    ["three backups by hand in a day are no schedule", backedUp(weekdays(100, [0, 0.1, 0.2]))],
    [
      "two backups in each night",
      backedUp([nightly(6, 150), nightly(6, 152)]),
      "critical: Backups have stopped: they ran about every 22h, and the last is 6d old.",
    ],
    ["a single backup passes for a week", backedUp([copy(167)])],
    ["a single backup that is older", backedUp([copy(169)]), "warning: Its last backup is 7d old."],
    [
      "Pulse's own verdict that it is old",
      backedUp([], { postures: [posture("attention", 300, { freshness: "stale" })] }),
      "warning: Its last backup is 12d old.",
    ],
    [
      "the user's staleHours",
      withSettings(nightly(6, 100), { backupDefaults: { staleHours: 120 } }),
      `warning: ${stopped("4d")}`,
    ],
    ["the user's longer warningDays", withSettings([copy(300)], { backupDefaults: { warningDays: 35 } })],
    [
      "a guest's own shorter limit",
      withSettings([copy(50)], ownLimits({ warningDays: 2 })),
      "warning: Its last backup is 2d old.",
    ],
    ["a guest within its own shorter limit passes", withSettings([copy(47)], ownLimits({ warningDays: 2 }))],
    [
      "a PBS that Pulse cannot collect from may have newer copies",
      backedUp(nightly(6, 150, pbsCopy), { sources: failingPbs("vault") }),
    ],
    [
      "another PBS would not have them",
      backedUp(nightly(6, 150, pbsCopy), { sources: failingPbs("other") }),
      `critical: ${stopped("6d")}`,
    ],
    ["a PBS host's backups", others(nightly(6, 100, pbsHost)), `critical: ${stopped("4d")}`],
    [
      "a Velero schedule",
      others(nightly(6, 30, (age) => velero(age, "success", "Completed"))),
      `warning: ${missed("30h")} They came from "daily".`,
    ],
    [
      "one store of two gets no more copies",
      backedUp([nightly(30, 5), nightly(7, 78, pbsCopy)]),
      `warning: ${stopped("3d", " to vault/main")}`,
    ],
    [
      "only the tasks show that the two ran side by side",
      backedUp([nightly(30, 5, task), copy(5), nightly(7, 486, pbsCopy)]),
      `warning: ${stopped("20d", " to vault/main")}`,
    ],
    ["one store of two may rest over a weekend", backedUp([nightly(30, 3), nightly(5, 75, pbsCopy)])],
    ["a store that was given up long ago passes", backedUp([nightly(60, 5), nightly(7, 870, pbsCopy)])],
    [
      "a job that has moved to a new store passes",
      backedUp([nightly(17, 5, task), nightly(10, 5, pbsCopy), nightly(7, 245)]),
    ],
    [
      "a second PBS that syncs once a week passes",
      backedUp([nightly(14, 5, pbsCopy), nightly(9, 125, (age) => pbsCopy(age, undefined, "offsite"))]),
    ],
  ],

  "backup.doubtful": [
    ["a PBS with no verify job passes", unverified(nightly(60, 5, pbsCopy), { verification: "unverified" }, [])],
    [
      "a new guest that its verify job has not come to passes",
      unverified([pbsCopy(5)], { verification: "unverified" }),
    ],
    ["a monthly verify job passes", unverified([pbsCopy(5)], verifiedDaysAgo(34))],
    [
      "a verify job that has passed it over for longer",
      unverified([pbsCopy(5)], verifiedDaysAgo(36)),
      "warning: None of its backups of the last 36d has been verified.",
    ],
    [
      "a verify job that has never come to it",
      unverified(nightly(40, 5, pbsCopy), { verification: "unverified" }),
      "warning: None of its backups of the last 39d has been verified.",
    ],
    ["a current copy passes where Pulse could not list every store", unverified([pbsCopy(5)], { coverage: "partial" })],
    [
      "a failure that only Pulse's verdict tells of",
      unverified([copy(5)], { explanation: "a newer provider failure" }),
      "warning: Pulse says that its latest backup attempt failed.",
    ],
    [
      "a failure that is told by itself passes",
      unverified([failing(2), copy(5)], { explanation: "a newer provider failure" }),
    ],
    [
      "a verdict with no known meaning",
      backedUp([], { postures: [posture("quarantined", 5)] }),
      'warning: Pulse calls its backups "quarantined", which has no known meaning.',
    ],
  ],

  "backup.past-failure": [
    ["a failure that lasts is not past", backedUp([failing(5)])],
    ["a failure that a copy follows", backedUp([failing(6), copy(5)]), `warning: Backup failed: ${OFFLINE}`],
    [
      "a warning that a copy follows",
      backedUp([task(6, "WARNINGS: 2"), copy(5)]),
      "warning: Backup ended with warnings: WARNINGS: 2",
    ],
    [
      "a damaged copy that a good one follows",
      backedUp([pbsCopy(6, "failed"), pbsCopy(5)]),
      DAMAGED.replace("critical", "warning"),
    ],
    [
      "a deleted guest's task with no result",
      backedUp([task(6, "unknown")], { rows: [NODE] }),
      "warning: Backup has no known outcome: Pulse has seen neither its result nor a copy",
    ],
  ],

  "backup.unseen": [
    ["a guest with a copy passes", backedUp([copy(5)])],
    [
      "a cluster with no backup that Pulse can see",
      backedUp([]),
      "warning: Pulse has seen no backup of any guest in its cluster: there is none, or Pulse cannot list them.",
    ],
    [
      "a guest whose copies may be on a PBS that Pulse cannot collect from",
      backedUp([], { postures: [posture("unknown")], sources: failingPbs("vault") }),
      "warning: Pulse cannot know: it cannot collect from the guest's host, or from a PBS.",
    ],
    ["guests outside Proxmox are not told one by one", backedUp([], { rows: [row("vm", "esx")] })],
    [
      "a guest outside Proxmox that is asked about",
      backedUp([], { rows: [row("vm", "esx")], about: "esx" }),
      "warning: Pulse cannot know: it collects no backups of this kind of guest.",
    ],
  ],

  "backup.orphaned": [
    ["a guest in the inventory passes", backedUp([copy(5)], { postures: [posture("protected", 5)] })],
    [
      "a guest that is not",
      backedUp([copy(5)], { postures: [posture("protected", 5)], rows: [NODE] }),
      "warning: It is not in the inventory: deleted, or a template.",
    ],
  ],

  "replication.failing": [
    ["a job with no error passes", replicating(undefined)],
    ["a job with an error", replicating("out of space"), "warning: Replication to pve2 fails: out of space"],
  ],
};
