import { expect, test } from "vitest";
import { copyOf, startBackupFleet, taskOf } from "../../../support/backups.ts";
import { pbsTask, unread } from "../../../support/pbs.ts";

const task = (family, workerId, age, status) => pbsTask(family, workerId, age, status, Date.now());
const DATASTORES = [{ name: "main", status: "available" }];

async function startWithPbs(jobHealthEvidence, datastores = DATASTORES) {
  const fleet = await startBackupFleet();
  fleet.add("vault", "pbs", { row: { pbs: { jobHealthEvidence, datastores } } });
  const items = async (args = {}) =>
    (await fleet.ask("get_attention", args)).items.map(
      ({ severity, resource, message }) => `${severity} ${resource.name}: ${message}`,
    );
  return { ...fleet, items };
}

test("a host's failed backup is over once a later one has succeeded", async () => {
  const runs = [task("backup", "main:host/laptop", 2, "OK"), task("backup", "main:host/laptop", 26, "no space left")];
  expect(await (await startWithPbs(runs)).items()).toEqual([]);
});

test("a host's backup that still runs is no problem, but a reason not to reboot the PBS", async () => {
  const { items, ask } = await startWithPbs([task("backup", "main:host/laptop", 1, undefined)]);
  expect(await items()).toEqual([]);
  expect((await ask("assess_impact", { resourceId: "vault" })).blockers).toMatchObject([{ kind: "backup_running" }]);
});

test("a guest's failure on a PBS lasts although a local backup has succeeded since", async () => {
  const { addGuest, items } = await startWithPbs([task("backup", "main:vm/300", 6, "no space left")]);
  addGuest("web", { age: 5 }, { vmid: 300 });
  expect(await items()).toEqual(["critical web: Backup failed: no space left"]);
});

test("a PBS that lists no datastores is named, and no guest is said to have no backup", async () => {
  const { addGuest, ask } = await startWithPbs([], []);
  addGuest("safe", { age: 2 });
  addGuest("web");
  const unchecked = [{ what: "vault", why: expect.stringContaining("lists no datastores") }];
  expect(await ask("get_attention")).toMatchObject({ total: 0, unchecked });
  for (const resourceId of [undefined, "vault", "web"])
    expect((await ask("get_backup_status", { resourceId })).unchecked).toEqual(unchecked);
});

test("jobs that Pulse may not read are named, and a history that is only cut is not", async () => {
  const { ask } = await startWithPbs([
    unread("sync"),
    unread("verify"),
    unread("backup", "task-history:main:truncated"),
  ]);
  for (const tool of ["get_attention", "get_backup_status"])
    expect((await ask(tool)).unchecked).toMatchObject([{ what: "the sync, verify jobs of vault" }]);
});

test("a host's failed backup is told under the host's name, also to someone who asks about the PBS", async () => {
  const { items } = await startWithPbs([task("backup", "main:host/laptop", 200, "connection reset")]);
  const expected = ["critical laptop: Backup failed: connection reset"];
  expect([await items(), await items({ resourceId: "vault" })]).toEqual([expected, expected]);
});

test("a guest's failure that both Proxmox and the PBS tell of is told once", async () => {
  const { addGuest, serve, items } = await startWithPbs([task("backup", "main:vm/300", 2, "no space left")]);
  const web = addGuest("web", { age: 26 }, { vmid: 300 });
  serve(/points/, [taskOf(web, 2, "write error"), copyOf(web, 26)]);
  expect(await items()).toEqual(["critical web: Backup failed: write error"]);
});

test("a guest's failure on a PBS follows ignoreVMIDs", async () => {
  const { addGuest, world, items } = await startWithPbs([task("backup", "main:vm/300", 2, "no space left")]);
  addGuest("web", { age: 26 }, { vmid: 300 });
  world.alertSettings = { backupDefaults: { ignoreVMIDs: ["300"] } };
  expect(await items()).toEqual(["warning web: Backup failed: no space left"]);
});

test("a deleted guest's failure on a PBS is no problem", async () => {
  const { addGuest, items } = await startWithPbs([task("backup", "main:vm/999", 200, "no space left")]);
  addGuest("web", { age: 2 });
  expect(await items()).toEqual([]);
});

test("a guest is not taken for deleted where Pulse watches a PBS, but no Proxmox guest", async () => {
  const { items } = await startWithPbs([task("backup", "main:vm/300", 2, "no space left")]);
  expect(await items()).toEqual(["critical 300: Backup failed: no space left"]);
});

test("the reason for a failure is withheld if the PBS that gives it is local-only", async () => {
  const { world, items } = await startWithPbs([task("backup", "main:host/laptop", 2, "no space left")]);
  world.find("vault").localOnly = true;
  expect(await items()).toEqual([expect.stringMatching(/^critical laptop: Backup failed: .*local-only/)]);
});
