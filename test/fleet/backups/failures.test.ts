import { expect, test } from "vitest";
import { hoursAgo } from "../../../src/demo/rows.ts";
import { copyOf, point, startBackupFleet, taskOf } from "../../support/backups.ts";
import { json } from "../../support/pulse.ts";

const has = (pattern) => expect.stringMatching(pattern);
const DATASET = { row: { storage: { type: "zfs-dataset" } } };

const truenas = (age, outcome, details) =>
  point(age, outcome, {
    provider: "truenas",
    subjectRef: { type: "truenas-dataset", name: "tank/photos" },
    details: { hostname: "nas", taskName: "offsite", ...details },
  });
const velero = (age, outcome, phase, schedule = "daily") =>
  point(age, outcome, {
    provider: "kubernetes",
    subjectRef: { type: "k8s-cluster", name: "prod" },
    details: { phase, veleroName: `${schedule}-20260101020000` },
  });
const pbsHost = (age, verificationState) =>
  point(age, "success", {
    provider: "proxmox-pbs",
    subjectRef: { type: "proxmox-guest", name: "laptop" },
    details: { backupType: "host", vmid: "laptop", verificationState },
  });

test.each([
  [
    "an old TrueNAS failure",
    [truenas(900, "failed", { lastError: "no route" })],
    /^critical tank.photos: Replication "offsite" failed: no route/,
  ],
  [
    "a failure that another task's success follows",
    [truenas(1, "success", { taskName: "local" }), truenas(9, "failed")],
    /^critical/,
  ],
  [
    "a failure that a snapshot follows",
    [{ ...truenas(1, "success"), kind: "snapshot" }, truenas(9, "failed")],
    /^critical/,
  ],
  [
    "a TrueNAS state with no known meaning",
    [truenas(9, "unknown", { lastState: "HOLD" })],
    /^warning .*no known outcome.*HOLD/,
  ],
  ["an outcome with no known meaning", [truenas(9, "shelved")], /^warning .*no known outcome.*shelved/],
  [
    "Velero's FailedValidation",
    [velero(99, "unknown", "FailedValidation")],
    /^critical prod: .*failed: FailedValidation/,
  ],
  [
    "Velero's PartiallyFailed",
    [velero(99, "warning", "PartiallyFailed")],
    /^warning prod: .*warnings: PartiallyFailed/,
  ],
  [
    "a failure of one Velero schedule of two",
    [velero(1, "success", "Completed", "db"), velero(9, "failed", "Failed")],
    /"daily" failed/,
  ],
  ["a backup that never ends", [velero(99, "running", "InProgress")], /^warning prod: .*over two days ago/],
  ["a PBS host's corrupt copy", [pbsHost(200, "failed")], /^critical laptop: .*verification: the copy is damaged/],
])("%s is a problem", async (_title, points, expected) => {
  const { add, serve, told } = await startBackupFleet();
  add("tank/photos", "storage", DATASET);
  add("prod", "k8s-cluster");
  serve(/points/, points);
  expect(await told()).toEqual([has(expected)]);
});

test.each([
  [
    "a failure that TrueNAS's FINISHED follows",
    [truenas(1, "unknown", { lastState: "FINISHED" }), truenas(9, "failed")],
  ],
  ["a task that has not run yet", [{ ...truenas(1, "unknown", { lastState: "PENDING" }), completedAt: undefined }]],
  ["a Velero failure that a success follows", [velero(1, "success", "Completed"), velero(9, "failed", "Failed")]],
  ["a Velero backup that is being finished", [velero(0.1, "unknown", "Finalizing")]],
  ["a corrupt copy that a good one follows", [pbsHost(1, "ok"), pbsHost(20, "failed")]],
  ["the failure of a deleted guest", [taskOf({ id: "vm-gone", vmid: 999 }, 2, "disk error")]],
  [
    "the failure of a deleted dataset",
    [{ ...truenas(9, "failed"), subjectRef: { type: "truenas-dataset", name: "tank/old" } }],
  ],
])("%s is no problem", async (_title, points) => {
  const { add, serve, told } = await startBackupFleet();
  add("tank/photos", "storage", DATASET);
  add("prod", "k8s-cluster");
  serve(/points/, points);
  expect(await told()).toEqual([]);
});

test("every tool has an old failure, once, whatever the period", async () => {
  const { addGuest, serve, told, ask } = await startBackupFleet();
  const web = addGuest("web", { age: 100, error: "the store is full" });
  serve(/points/, [taskOf(web, 60, "the store is full"), copyOf(web, 100)]);
  serve(/backups\/pve/, { storageBackups: [] });
  const message = "Backup failed: the store is full";
  expect([await told(), await told({ resourceId: "web" })]).toEqual(Array(2).fill([`critical web: ${message}`]));
  expect((await ask("find_resources", { query: "web" })).resources).toMatchObject([
    { severity: "critical", why: message },
  ]);
  expect((await ask("get_resource", { resourceId: "web" })).problems).toMatchObject([{ message }]);
  for (const args of [{ since: "1h" }, { since: "30d" }, { resourceId: "web" }]) {
    const { problems } = await ask("get_backup_status", args);
    expect(problems).toMatchObject([{ problem: "failed", severity: "critical", reason: "the store is full" }]);
  }
});

test("a failure that a success has made up for is only in the account of its period", async () => {
  const { addGuest, told, ask } = await startBackupFleet();
  addGuest("web", { age: 2, error: "timed out" });
  expect(await told({ resourceId: "web" })).toEqual([]);
  expect((await ask("get_backup_status")).problems).toMatchObject([{ succeededSince: true }]);
  expect((await ask("get_backup_status", { since: "3h" })).problems).toEqual([]);
});

test("a job that died and the guests that it left out are one item", async () => {
  const { addGuest, node, told } = await startBackupFleet();
  node.backupJob = "storage 'nas' is not online";
  for (const name of ["web", "db"]) addGuest(name, { age: 55, nights: 5 });
  addGuest("safe", { age: 2 });
  expect(await told()).toEqual([
    "critical pve: Backup job failed: storage 'nas' is not online; not backed up since: web, db",
  ]);
  expect(await told({ resourceId: "db" })).toEqual([has(/^critical pve: .*since: db$/)]);
  expect(await told({ resourceId: "safe" })).toEqual([]);
});

test("a job that only warned is not blamed for backups that have stopped", async () => {
  const { addGuest, node, told } = await startBackupFleet();
  node.backupJob = "WARNINGS: 1";
  addGuest("web", { age: 55, nights: 5 });
  expect((await told()).sort()).toEqual([
    has(/^warning pve: .*WARNINGS: 1$/),
    has(/^warning web: Backups have stopped/),
  ]);
});

test("a job that only repeats its guest's failure is no second item", async () => {
  const { addGuest, serve, told } = await startBackupFleet();
  const web = addGuest("web");
  serve(/points/, [taskOf(undefined, 5, "job errors", { startedAt: hoursAgo(7) }), taskOf(web, 6, "disk error")]);
  expect(await told()).toEqual([has(/^critical web: Backup failed: disk error/)]);
});

test("where there are too many points to read, rollups say whether an old failure was made up for", async () => {
  const { addGuest, serve, pulse, told } = await startBackupFleet();
  const [busy, broken, mended] = ["busy", "broken", "mended"].map((name) => addGuest(name));
  const meta = { total: 9000, totalPages: 18 };
  pulse.on(/points/, (response) => json(response, { data: [copyOf(busy, 1)], meta }));
  serve(
    /points.*outcome=/,
    [broken, mended].map((guest) => taskOf(guest, 90, "disk error")),
  );
  const rollup = ({ id }, age) => ({
    rollupId: id,
    subjectResourceId: id,
    lastSuccessAt: hoursAgo(age),
    providers: ["proxmox-pve"],
  });
  serve(/rollups/, [rollup(busy, 1), rollup(broken, 100), rollup(mended, 80)]);
  expect(await told()).toEqual(["critical broken: Backup failed: disk error"]);
});

test.each([
  ["*/15", 0.9, false],
  ["*/15", 1.1, true],
  ["02:00", 40, false],
  ["02:00", 50, true],
])("of a replication on %s that is %d hours overdue, failing is %s", async (schedule, overdue, isFailing) => {
  const { addGuest, serve, told } = await startBackupFleet();
  const { vmid } = addGuest("web", { age: 2 });
  const times = { nextSyncTime: hoursAgo(overdue), lastSyncTime: hoursAgo(overdue + 24) };
  serve(/replication/, [{ instance: "pve", guestId: vmid, enabled: true, schedule, ...times }]);
  expect(await told()).toEqual(isFailing ? [has(/^warning web: Replication .* overdue/)] : []);
});

test("a replication with no next run is overdue by its schedule", async () => {
  const { addGuest, serve, told } = await startBackupFleet();
  const { vmid } = addGuest("web", { age: 2 });
  serve(/replication/, [
    { instance: "pve", guestId: vmid, enabled: true, schedule: "*/15", lastSyncTime: hoursAgo(9) },
  ]);
  expect(await told()).toEqual([has(/^warning web: Replication .* overdue/)]);
});

test("where Pulse lists no copy of a guest, a task that succeeds makes up for one that failed", async () => {
  const { addGuest, serve, told } = await startBackupFleet();
  const web = addGuest("web");
  serve(/points/, [taskOf(web, 2, "OK"), taskOf(web, 500, "disk error")]);
  expect(await told()).toEqual([]);
});

test("where Pulse lists a guest's copies, a task that left none makes up for nothing", async () => {
  const { addGuest, serve, told } = await startBackupFleet();
  const web = addGuest("web", { age: 50 });
  serve(/points/, [taskOf(web, 2, "OK"), taskOf(web, 26, "disk error"), copyOf(web, 50)]);
  expect(await told()).toEqual([has(/^critical web: Backup failed: disk error/)]);
});
