import { expect, test } from "vitest";
import { hoursAgo } from "../../../src/demo/rows.ts";
import { copyOf, startBackupFleet, taskOf } from "../../support/backups.ts";

/** A task that ended `age` hours ago, as Pulse lists it from a PBS's history. */
function task(family, workerId, age, status) {
  const freshness = { lastRunEndTime: hoursAgo(age) };
  return { id: `${family}:${workerId}`, family, "worker-id": workerId, "task-status": status, freshness };
}

async function startWithPbs(jobHealthEvidence) {
  const fleet = await startBackupFleet();
  fleet.add("vault", "pbs", { row: { pbs: { jobHealthEvidence } } });
  const items = async (args = {}) =>
    (await fleet.ask("get_attention", args)).items.map(
      ({ severity, resource, message }) => `${severity} ${resource.name}: ${message}`,
    );
  return { ...fleet, items };
}

test.each([
  ["sync", "far:main:main::s1"],
  ["verify", "main:v1"],
  ["garbage", "main"],
  ["backup", "main:host/laptop"],
])("a failed %s task on a PBS is over once a later run has succeeded", async (family, id) => {
  const { items } = await startWithPbs([task(family, id, 2, "OK"), task(family, id, 26, "no space left")]);
  expect(await items()).toEqual([]);
});

test("a failed task is over once the configured job that it belongs to has succeeded", async () => {
  const job = { ...task("verify", "main:v1", 2, "OK"), id: "v1", store: "main" };
  const { items } = await startWithPbs([job, task("verify", "main:v1", 26, "verification failed")]);
  expect(await items()).toEqual([]);
});

test("a failed task stays a problem while its next run is under way", async () => {
  const running = { ...task("garbage", "main", 0, undefined), freshness: {} };
  const { items } = await startWithPbs([running, task("garbage", "main", 26, "no space left")]);
  expect(await items()).toEqual(["critical vault: The garbage job main: no space left"]);
});

test("an error that begins with the word unknown is a failure", async () => {
  const { items } = await startWithPbs([task("sync", "s1", 2, "unknown remote 'far'")]);
  expect(await items()).toEqual([expect.stringMatching(/^critical vault: .*unknown remote/)]);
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
