import { describe, expect, test } from "vitest";
import { HOUR } from "../../../src/base/time.ts";
import { backupBlockers, describeBackups } from "../../../src/fleet/impact/backups.ts";
import { LOCAL_ONLY, NOW } from "../../support/checks.ts";
import { downtimeOf, inWords, node, replicaOf, store, vm } from "../../support/downtime.ts";
import { configured, datastore, pbsTask, pbsWith } from "../../support/pbs.ts";

const FOR_BACKUPS = { content: "backup" };
const LAB = [
  ...[node("a"), node("b"), node("c"), vm("101"), vm("102"), vm("103", LOCAL_ONLY), vm("201", { on: "b" })],
  ...[store("a", "dump", FOR_BACKUPS), store("a", "disks"), store("a", "more"), pbsWith({})],
];
const told = async (id, given, rows = LAB) => backupBlockers(await downtimeOf(id, rows, given)).map(inWords);
const protections = (byGuest) => (get) => ({
  protections: Object.entries(byGuest).map(([id, fields]) => ({ guest: get(id), state: "protected", ...fields })),
});
const hoursOld = (hours) => ({ lastSuccess: NOW - hours * HOUR });

describe("a running backup", () => {
  const running = (...runs) => ({
    backups: (get) => ({ running: runs.map(([id, fields]) => ({ resource: get(id), name: id, ...fields })) }),
  });
  const JOB = { isJob: true };

  test.each([
    [
      "blocks its guest's node",
      "a",
      [["101", { startedAt: NOW - 2 * HOUR }]],
      "101: Its backup is running, for 2h so far.",
    ],
    ["blocks no other node", "b", [["101"], ["a", JOB], ["gone"]]],
    ["blocks a store that its guest may be on", "a/disks", [["101"]], "101: Its backup is running."],
    ["is told as a job if no guest is known", "a", [["a", JOB]], "a: A backup job is running."],
    ["is told by its guest, and not by its job too", "a", [["a", JOB], ["101"]], "101: Its backup is running."],
    ["blocks the PBS, even for a guest that is not listed", "vault", [["999"]], "999: Its backup is running."],
    ["does not block the PBS for a node's job", "vault", [["a", JOB]]],
  ])("%s", async (_title, target, runs, ...expected) => {
    expect(await told(target, running(...runs))).toEqual(expected.map((each) => `backup_running ${each}`));
  });

  const busy = (name, on) => vm(name, { on, proxmox: { backupInProgress: true } });
  const mayWrite = (name) =>
    `backup_running ${name}: Its backup is running, and may be writing to a store that would go down.`;

  test("may be writing to any store for backups that its node reaches", async () => {
    const rows = [...LAB, busy("104", "a"), busy("202", "b"), store("b", "iso", { content: "iso" })];
    expect(await told("a/dump", {}, rows)).toEqual([mayWrite("104")]);
    expect(await told("a/dump", running(["104"]), rows)).toEqual(["backup_running 104: Its backup is running."]);
    expect(await told("b/iso", {}, rows)).toEqual([]);
    expect(await told("vault", {}, rows)).toEqual([]);
  });

  test("may be writing to a PBS that runs inside the guest", async () => {
    const rows = [node("a"), node("b"), vm("101"), vm("102"), busy("202", "b"), pbsWith({}, { parentId: "101" })];
    expect(await told("101", {}, rows)).toEqual([mayWrite("202")]);
    expect(await told("102", {}, rows)).toEqual([]);
  });
});

test("a PBS's running job blocks the server and its own datastore", async () => {
  const jobHealthEvidence = [configured("verify", "v1"), pbsTask("verify", "main:v1", 1), configured("prune", "p1")];
  const rows = [pbsWith({ jobHealthEvidence }), datastore("main"), datastore("other")];
  const running = ["job_running vault: Its verify job v1 of main is running."];
  const answers = await Promise.all(["vault", "main", "other"].map((id) => told(id, {}, rows)));
  expect(answers).toEqual([running, running, []]);
});

describe("a guest's protection", () => {
  test.each([
    ["no_backup", "no_backup 101: It has no backup."],
    ["unprotected", "no_backup 101: It has no backup."],
    ["stale", "backup_failing 101: The reason"],
    ["protected"],
    ["unknown"],
  ])("is a blocker or not by its state: %s", async (state, ...expected) => {
    const backups = protections({ 101: { state, reason: "The reason" }, 201: { state: "no_backup" } });
    expect(await told("a", { backups })).toEqual(expected);
  });

  test.each([
    ["unknown", 1],
    ["not_checked", 1],
    ["stale", 0],
  ])("that is %s leaves %i blind spots", async (state, count) => {
    const downtime = await downtimeOf("a", LAB, { backups: protections({ 101: { state }, 102: {} }) });
    backupBlockers(downtime);
    expect(downtime.blindSpots).toEqual(Array(count).fill("Pulse cannot tell whether every guest here has a backup."));
  });

  test.each([
    ["a fault that leaves no good copy", {}, "backup_failing 101: It failed"],
    ["one with another effect", { effects: ["slow"] }],
    ["one that is not of backups", { kind: "replication" }],
    ["a minor one", { minor: true }],
    ["a remark", { severity: "info" }],
    ["one of no resource", { resource: undefined }],
  ])("is judged with %s", async (_title, fields, ...expected) => {
    const fault = { kind: "backup", effects: ["no good copy"], severity: "warning", gist: "It failed" };
    const symptoms = (get) => [{ ...fault, resource: get("101"), ...fields }];
    expect(await told("a", { backups: protections({ 101: {} }), symptoms })).toEqual(expected);
  });
});

test.each([
  ["running", { state: "syncing" }, "replication_running 101: Its replication is running, or is due now.", ["a", "b"]],
  [
    "failing",
    { state: "syncing", error: "no space" },
    "replication_failing 101: Its replica is out of date: no space",
    ["a"],
  ],
  ["idle", {}, "", []],
])("replication that is %s blocks the nodes that it bears on", async (_state, job, blocker, blocked) => {
  const replication = [replicaOf("101", "b", job), replicaOf("999", "b", job), replicaOf("201", "unlisted")];
  for (const id of ["a", "b", "c"])
    expect(await told(id, { replication })).toEqual(blocked.includes(id) ? [blocker] : []);
});

describe("the account of backups", () => {
  const described = async (id, backups) => describeBackups(await downtimeOf(id, LAB, { backups }));

  test.each([
    ["101", { 101: hoursOld(3) }, "Its last backup is 3h old."],
    ["101", { 101: { state: "no_backup" } }, undefined],
    ["a", { 101: hoursOld(3) }, "Pulse shows a backup for 1 of 1 guest. The oldest last backup is 3h old."],
    [
      "a",
      { 101: hoursOld(3), 102: hoursOld(5) },
      "Pulse shows a backup for 2 of 2 guests. The oldest last backup is 5h old.",
    ],
    [
      "a",
      { 101: { state: "no_backup" }, 102: { state: "unknown" }, 103: hoursOld(1) },
      "Pulse shows a backup for 0 of 1 guest.",
    ],
    ["a", { 201: hoursOld(3) }, undefined],
  ])("of %s counts the guests that are shown and can be judged (%#)", async (id, byGuest, expected) => {
    expect(await described(id, protections(byGuest))).toBe(expected);
  });

  test.each([
    ["vault", "It keeps backups of 2 guests. Those copies are out of reach without it."],
    ["a/dump", "It keeps backups of 1 guest. Those copies are out of reach without it."],
    ["a/disks", undefined],
  ])("of %s counts the guests that have a good copy there", async (id, expected) => {
    const copies = [
      ["101", { server: "vault" }],
      ["101", { server: "vault" }],
      ["102", { server: "vault" }],
      ["201", { server: "vault" }, "failed"],
      ["201", { store: "dump" }],
      ["201", { store: "disks" }],
      ["201", undefined],
    ];
    const backups = (get) => ({
      backups: copies.map(([guest, place, outcome = "success"]) => ({
        kind: "backup",
        resource: get(guest),
        place,
        outcome,
      })),
    });
    expect(await described(id, backups)).toBe(expected);
  });

  test("of a PBS without copies is left out", async () => {
    expect(await described("vault", protections({}))).toBeUndefined();
  });
});
