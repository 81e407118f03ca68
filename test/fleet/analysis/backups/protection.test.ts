import { expect, test } from "vitest";
import { hoursAgo } from "../../../../src/demo/rows.ts";
import { copyOf, point, startBackupFleet, taskOf } from "../../../support/backups.ts";

const has = (pattern) => expect.stringMatching(pattern);
const lines = ({ problems }) => problems.map(({ problem, resource }) => `${problem} ${resource.name}`);
const onPbs = (backupType, vmid) => [
  { id: "1", instance: "pbs", backupType, vmid: `${vmid}`, backupTime: hoursAgo(3) },
];

test("a VM is not protected by the backup of a container with its VMID", async () => {
  const { addGuest, serve, ask } = await startBackupFleet();
  addGuest("safe", { age: 2 });
  const { vmid } = addGuest("web");
  serve(/backups\/pbs/, { backups: onPbs("ct", vmid) });
  for (const args of [{}, { resourceId: "web" }])
    expect(lines(await ask("get_backup_status", args))).toEqual(["no_backup web"]);
});

test.each([
  ["102", "muted"],
  ["10*", "muted"],
  ["10", undefined],
  ["*", undefined],
])("with %s in ignoreVMIDs, the failure of VM 102 has the state %s", async (entry, state) => {
  const { addGuest, world, ask } = await startBackupFleet();
  addGuest("web", { age: 30, error: "timed out" }, { vmid: 102 });
  world.alertSettings = { backupDefaults: { ignoreVMIDs: [entry] } };
  const severity = state ? "warning" : "critical";
  const [problem] = (await ask("get_backup_status")).problems;
  expect([problem.severity, problem.state]).toEqual([severity, state]);
  expect((await ask("get_attention")).items).toMatchObject([{ severity, state: state ?? "no_alert" }]);
});

test("with alertOrphaned off, a deleted guest's backups are muted", async () => {
  const { addGuest, world, ask } = await startBackupFleet();
  addGuest("gone", { age: 900 });
  world.deletedGuests.push(world.resources.pop());
  world.alertSettings = { backupDefaults: { alertOrphaned: false } };
  expect((await ask("get_backup_status")).problems).toMatchObject([{ resource: { name: "gone" }, state: "muted" }]);
});

test("a retired guest's stopped backups are muted, and not critical", async () => {
  const { addGuest, world, ask } = await startBackupFleet();
  world.operatorStates.set(addGuest("old", { age: 150, nights: 5 }).id, { lifecycleState: "retired" });
  expect((await ask("get_backup_status")).problems).toMatchObject([{ severity: "warning", state: "muted" }]);
});

test("guests with the same problem are one item, without a local-only one, and each keeps its own health", async () => {
  const { addGuest, ask } = await startBackupFleet();
  addGuest("safe", { age: 2 });
  addGuest("web");
  addGuest("db", { age: null });
  addGuest("clinic", undefined, { localOnly: true });
  const { items } = await ask("get_attention");
  expect(items.map(({ resource, message, notice }) => [resource.name, message ?? notice]).sort()).toEqual([
    ["2 guests", has(/^web: It has no backup.*db$/)],
    ["clinic", has(/local-only/)],
  ]);
  expect((await ask("find_resources", { query: "db" })).resources[0].why).toBe("It has no backup.");
});

test("Pulse's alert about an old backup and the stale guest are one item, which has a handle", async () => {
  const { addGuest, ask } = await startBackupFleet();
  addGuest("web", { age: 300 }, { alert: { severity: "warning", kind: "backup-age", message: "12 days old" } });
  expect((await ask("get_attention")).items).toMatchObject([{ kind: "backup-age", alert: has(/^alert-/) }]);
  expect((await ask("get_backup_status")).problems).toMatchObject([{ problem: "stale", state: "open" }]);
});

test("up to Pulse 6.1, a task that Pulse takes for a copy protects nothing", async () => {
  const { addGuest, serve, ask } = await startBackupFleet();
  const [web, safe] = [addGuest("web", { age: 2 }), addGuest("safe", { age: 2 })];
  serve(/points/, [taskOf(web, 2, "OK", { kind: "backup" }), copyOf(safe, 2)]);
  serve(/backups\/pve/, { storageBackups: [] });
  const answer = await ask("get_backup_status");
  expect([lines(answer), answer.recoveryPoints.success]).toEqual([["no_backup web"], 1]);
});

test("Pulse 6.0 has no postures, so guests are judged by their copies", async () => {
  const { addGuest, fail, ask } = await startBackupFleet();
  addGuest("safe", { age: 2 });
  addGuest("old", { age: 300 });
  addGuest("web");
  fail(/postures/, 404);
  expect((await ask("get_backup_status")).protection).toEqual({ protected: 1, stale: 1, no_backup: 1 });
});

test.each([
  ["has not linked the copies yet", (vmid) => onPbs("vm", vmid)],
  ["has not listed the copies yet", () => []],
])("a guest is not called unprotected by a Pulse that has restarted and %s", async (_title, copiesOf) => {
  const { addGuest, serve, told } = await startBackupFleet();
  const web = addGuest("web", { age: null });
  const details = { backupType: "vm", vmid: `${web.vmid}` };
  const unlinked = copiesOf(web.vmid).map(() => point(3, "success", { provider: "proxmox-pbs", details }));
  serve(/points/, [taskOf(web, 3, "OK"), ...unlinked]);
  expect(await told()).toEqual([]);
});

test("a fleet with no backups that Pulse can see is all clear, and that limit is said", async () => {
  const { add, addGuest, ask } = await startBackupFleet();
  addGuest("web");
  add("on-vmware", "vm");
  const { total, coverage, notCovered } = await ask("get_attention");
  expect([total, coverage]).toEqual([0, "current"]);
  expect(notCovered).toEqual(
    expect.arrayContaining([has(/1 guest outside Proxmox/), has(/1 guest: Pulse cannot see/)]),
  );
});

test("a question about a container reads no backups", async () => {
  const { add, pulse, told } = await startBackupFleet();
  add("redis", "app-container");
  await told({ resourceId: "redis" });
  expect(pulse.sent(/recovery|backups/)).toEqual([]);
});

test("a task with no end, or a guest's own flag, is a running backup and no problem", async () => {
  const { addGuest, serve, ask } = await startBackupFleet();
  const web = addGuest("web", { age: 24 });
  addGuest("db", { age: 24 }, { row: { proxmox: { backupInProgress: true } } });
  const times = { startTime: hoursAgo(0.5), endTime: "0001-01-01T00:00:00Z" };
  serve(/backups\/pve/, {
    storageBackups: [],
    backupTasks: [{ id: "1", instance: "pve", vmid: web.vmid, status: "", ...times }],
  });
  expect(await ask("get_backup_status")).toMatchObject({
    running: { total: 2, longest: [{ resource: { name: "web" }, since: has(/Z$/) }, { resource: { name: "db" } }] },
    problems: [],
  });
});

test("nightly backups to a PBS with no verify job are no problem, and no reason not to reboot", async () => {
  const { addGuest, serve, ask } = await startBackupFleet();
  const { id } = addGuest("web", { age: 2, nights: 7, onPbs: "none" });
  const verdict = { state: "attention", freshness: "current", verification: "unverified", coverage: "complete" };
  serve(/postures/, [{ subjectResourceId: id, ...verdict, lastSuccessfulPointAt: hoursAgo(2) }]);
  expect(await ask("get_backup_status")).toMatchObject({ problems: [], notCovered: [has(/not verified/)] });
  expect((await ask("assess_impact", { resourceId: "web" })).blockers).toEqual([]);
});

test("a VM is not protected by a container's backup that Pulse itself has put down to it", async () => {
  const { addGuest, serve, told } = await startBackupFleet();
  const safe = addGuest("safe", { age: 2 });
  const web = addGuest("web", { age: 2 }, { row: { proxmox: { lastBackup: hoursAgo(2) } } });
  const copy = copyOf(web, 2);
  serve(/points/, [copyOf(safe, 2), { ...copy, details: { ...copy.details, type: "lxc" } }]);
  serve(/backups\/pve/, { storageBackups: [] });
  expect([await told(), await told({ resourceId: "web" })]).toEqual(
    Array(2).fill([has(/^warning web: It has no backup/)]),
  );
});
