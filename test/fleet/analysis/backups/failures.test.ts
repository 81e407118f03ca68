import { expect, test } from "vitest";
import { hoursAgo } from "../../../../src/demo/rows.ts";
import { copyOf, startBackupFleet, taskOf } from "../../../support/backups.ts";
import { json } from "../../../support/pulse.ts";

const has = (pattern) => expect.stringMatching(pattern);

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

test("a replication that Pulse has no run of is named as unchecked", async () => {
  const { addGuest, serve, ask } = await startBackupFleet();
  const { vmid } = addGuest("web", { age: 2 });
  serve(/replication/, [{ instance: "pve", guestId: vmid, enabled: true, schedule: "*/15" }]);
  expect((await ask("get_backup_status")).unchecked).toMatchObject([{ what: "the replication of web" }]);
});

test("up to Pulse 6.1, a rollup is no proof of a copy, since it counts tasks too", async () => {
  const { addGuest, serve, pulse, ask } = await startBackupFleet();
  const [busy, web] = ["busy", "web"].map((name) => addGuest(name));
  const data = [copyOf(busy, 1), taskOf(busy, 1, "OK", { kind: "backup" })];
  pulse.on(/points/, (response) => json(response, { data, meta: { total: 9000, totalPages: 18 } }));
  const rollup = { rollupId: web.id, subjectResourceId: web.id, providers: ["proxmox-pve"] };
  serve(/rollups/, [{ ...rollup, lastSuccessAt: hoursAgo(20) }]);
  expect((await ask("get_backup_status")).protection).toEqual({ protected: 1, no_backup: 1 });
});

test.each([
  ["a job that died, of a guest that it left out", "backup.job", (web) => [dying(6), ...nights(8, 30, copyOf, web)]],
  [
    "a job that died while it backed up a guest",
    "backup.job",
    (web) => [
      { ...dying(6), startedAt: hoursAgo(7) },
      taskOf(web, 6.5, "interrupted by signal"),
      ...nights(8, 30, onPbs, web),
    ],
  ],
  [
    "a job with errors, of a guest whose task Pulse has not read",
    "backup.stale",
    (web) => [taskOf(undefined, 6, "job errors"), ...nights(8, 30, copyOf, web)],
  ],
  [
    "a job that dies each night, of a guest that another job backs up",
    "backup.job",
    (web) => [
      ...nights(5, 6, (_, age) => dying(age)),
      ...nights(14, 5, (_, age) => taskOf(undefined, age, "OK")),
      ...nights(14, 5, copyOf, web),
      ...nights(8, 126, onPbs, web),
    ],
  ],
])("%s, has one handle for the fleet, the host, the PBS and the guest", async (_title, check, pointsOf) => {
  const { add, addGuest, serve, ask } = await startBackupFleet();
  add("vault", "pbs", { row: { pbs: { datastores: [{ name: "main", status: "available" }] } } });
  const web = addGuest("web");
  serve(/points/, [...pointsOf(web), onPbs(web, 2000)]);
  const found = [];
  for (const resourceId of [undefined, "pve", "vault", "web"]) {
    const { problems } = await ask("get_backup_status", { resourceId });
    const { check, alert } = problems.find(({ resource }) => resource?.name === "web");
    found.push({ check, alert });
  }
  expect(found).toEqual(Array(4).fill({ check, alert: found[0].alert }));
});

function dying(age) {
  return taskOf(undefined, age, "could not activate storage 'pbs'");
}

function onPbs(guest, age) {
  const repositoryRef = { namespace: "vault", name: "main" };
  return { ...copyOf(guest, age), id: `pbs ${age}`, provider: "proxmox-pbs", repositoryRef };
}

function nights(count, age, make, guest = undefined) {
  return Array.from({ length: count }, (_, night) => make(guest, age + 24 * night));
}
