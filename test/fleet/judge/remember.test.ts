import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Clock } from "../../../src/base/clock.ts";
import { fileInMemory, fileOnDisk } from "../../../src/base/kept-file.ts";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { rememberChanges } from "../../../src/fleet/answers/changes.ts";
import { judge } from "../../../src/fleet/judge/judge.ts";
import { MAX_FAULTS } from "../../../src/fleet/judge/remember.ts";
import { readScope } from "../../../src/fleet/resolve/scope.ts";
import { scratchFolder } from "../../support/files.ts";
import { connectFleet, names } from "../../support/fleet.ts";
import { guestOn } from "../../support/healthy.ts";
import {
  CPU_ALERT,
  containerOn,
  diskOn,
  dockerHost,
  NO_BACKUP,
  startMornings,
  storeOn,
} from "../../support/mornings.ts";

const withFullStore = (node) => [storeOn(node, "full", 100)];
const withAlert = (node) => [guestOn(node, "busy", 101, { alert: { ...CPU_ALERT } })];
function withSickContainer() {
  const host = dockerHost();
  return [host, containerOn(host, "app", { health: "unhealthy", containerState: "running" })];
}

/** The fleet after its first look. */
async function startKnown(add = undefined, options = {}) {
  const session = await startMornings(add, options);
  await session.look();
  const remove = (name) => session.world.resources.splice(session.world.resources.indexOf(session.find(name)), 1);
  return { ...session, remove };
}

describe("change", () => {
  test("is absent at the first look, and at the next", async () => {
    const { look } = await startMornings(withFullStore);
    expect([await look(), await look()].map(({ total, changes }) => [total, changes])).toEqual([
      [1, undefined],
      [1, undefined],
    ]);
  });

  test("is absent at the first look that reaches Pulse", async () => {
    const { look, fail } = await startMornings(withFullStore);
    const mend = fail(/api\/resources/, 403);
    await look();
    mend();
    expect((await look()).changes).toBeUndefined();
  });

  test("is absent for the rest of the fleet after a first look at one resource", async () => {
    const { look } = await startMornings(withFullStore);
    await look({ resourceId: "web" });
    expect((await look()).changes).toBeUndefined();
  });

  test("is new for 24 hours, or for as long as since says", async () => {
    const { look, find, pass } = await startKnown();
    find("web").alert = CPU_ALERT;
    const changes = [(await look()).items[0].change];
    pass(23 * HOUR);
    changes.push((await look()).items[0].change, (await look({ since: "1h" })).items[0].change);
    pass(2 * HOUR);
    changes.push((await look()).items[0].change, (await look({ since: "7d" })).items[0].change);
    expect(changes).toEqual(["new", "new", undefined, undefined, "new"]);
  });

  test("is new for a problem that had gone", async () => {
    const { look, find } = await startKnown(withFullStore);
    find("full").usage.disk = 10;
    await look();
    find("full").usage.disk = 100;
    expect((await look()).changes).toEqual({ new: 1 });
  });

  test("is worse with more errors", async () => {
    const { itemOf, find } = await startKnown((node) => [diskOn(node, "sda", 8)]);
    find("sda").row.physicalDisk.smart.reallocatedSectors = 9;
    expect((await itemOf("sda")).change).toBe("worse");
  });

  test("is worse for a group that has gained a member", async () => {
    const { itemOf, world, find } = await startKnown((node) => [guestOn(node, "a", 101, NO_BACKUP)]);
    world.resources.push(guestOn(find("node"), "b", 102, NO_BACKUP));
    expect((await itemOf("2 guests")).change).toBe("worse");
  });

  test.each([
    [HOUR, undefined],
    [DAY, "worse"],
  ])("after a critical problem was only a warning for %i ms is %s", async (pause, change) => {
    const { itemOf, find, pass } = await startMornings(withAlert);
    const lookAt = (severity) => Object.assign(find("busy").alert, { severity }) && itemOf("busy");
    await lookAt("critical");
    pass(pause);
    await lookAt("warning");
    expect((await lookAt("critical")).change).toBe(change);
  });

  test("is new for a guest that stays down when its host is back", async () => {
    const alert = { severity: "warning", kind: "powered-off", message: "It is off" };
    const host = dockerHost("barn", { silentFor: 190, status: "offline" });
    const { look } = await startKnown(() => [host, guestOn(host, "cow", 101, { status: "offline", alert })]);
    expect(names((await look()).items)).toEqual(["barn"]);
    Object.assign(host, { silentFor: undefined, status: "online" });
    const { items, gone } = await look();
    expect([names(gone), names(items), items[0].change]).toEqual([["barn"], ["cow"], "new"]);
  });

  test("is absent for a problem that was only unchecked for a while", async () => {
    const { look, fail } = await startKnown(withAlert);
    const mend = fail(/attention/, 403);
    await look();
    mend();
    expect((await look()).changes).toBeUndefined();
  });

  test("is absent for an alert whose resource could not be read for a while", async () => {
    const { look, fail } = await startKnown(withAlert);
    const mend = fail(/api\/resources/, 403);
    const during = await look();
    mend();
    expect([during.total, during.changes, (await look()).changes]).toEqual([1, undefined, undefined]);
  });
});

describe("gone", () => {
  test("has a problem whose check has passed, with when it was first and last seen, for 24 hours", async () => {
    const { look, find, pass } = await startKnown(withFullStore);
    pass(HOUR);
    await look();
    find("full").usage.disk = 10;
    const [{ firstSeen, lastSeen, ...rest }] = (await look()).gone;
    expect(rest).toMatchObject({ resource: { name: "full" }, check: "space.low", severity: "critical" });
    expect(Math.round((Date.parse(lastSeen) - Date.parse(firstSeen)) / HOUR)).toBe(1);
    pass(DAY);
    expect((await look()).gone).toBeUndefined();
  });

  test("does not have a full filesystem that the agent no longer lists, until it is back with room", async () => {
    const { look, find } = await startKnown(() => [dockerHost("nas", { filesystems: { "/": 20, "/data": 100 } })]);
    find("nas").filesystems = { "/": 20 };
    expect((await look()).gone).toBeUndefined();
    find("nas").filesystems = { "/": 20, "/data": 30 };
    expect(names((await look()).gone)).toEqual(["nas"]);
  });

  test("does not have a full filesystem when a second one is mounted, and nothing is new", async () => {
    const { look, find } = await startKnown(() => [dockerHost("nas", { filesystems: { "/": 100 } })]);
    find("nas").filesystems = { "/": 100, "/usb": 5 };
    const { gone, changes, total } = await look();
    expect([gone, changes, total]).toEqual([undefined, undefined, 1]);
  });

  test("keeps the same fields for a local-only resource's full filesystem as for its other faults", async () => {
    const { files } = await startKnown(() => [
      dockerHost("full", { localOnly: true, filesystems: { "/": 100 } }),
      dockerHost("down", { localOnly: true, status: "offline" }),
    ]);
    const [one, other] = Object.values(JSON.parse(files.memory.read()).faults).map(Object.keys);
    expect(one).toEqual(other);
  });

  test("has an alert of a container that has ended", async () => {
    const { look, find } = await startKnown(() => [containerOn(undefined, "app", {}, { alert: CPU_ALERT })]);
    find("app").alert = undefined;
    expect(names((await look()).gone)).toEqual(["app"]);
  });

  test("has a host that is back, and not what was down with it", async () => {
    const alert = { severity: "warning", kind: "docker-container-state", message: "Exited" };
    const host = dockerHost("dock", { silentFor: 190, status: "offline" });
    const { look, find } = await startKnown(() => [
      host,
      containerOn(host, "app", { containerState: "running" }, { status: "offline", alert }),
    ]);
    Object.assign(host, { silentFor: undefined, status: "online" });
    Object.assign(find("app"), { alert: undefined, status: "online" });
    expect(names((await look()).gone)).toEqual(["dock"]);
  });

  test("names a local-only resource, but not its check", async () => {
    const { look, find } = await startKnown((node) => [storeOn(node, "vault", 100, { localOnly: true })]);
    find("vault").usage.disk = 10;
    const [ended] = (await look()).gone;
    expect([ended.resource.name, ended.check, ended.resource.host]).toEqual(["vault", undefined, undefined]);
  });

  test("has only what is in the scope", async () => {
    const { look, find } = await startKnown(withFullStore);
    find("full").usage.disk = 10;
    expect([(await look()).changes, (await look({ resourceId: "web" })).changes]).toEqual([{ gone: 1 }, undefined]);
  });

  test.each([
    ["the alerts cannot be read", withAlert, ({ fail }) => fail(/attention/, 403)],
    [
      "the backups cannot be read",
      (node) => [guestOn(node, "bare", 101, NO_BACKUP)],
      ({ fail }) => fail(/recovery|backups/, 403),
    ],
    ["the resources cannot be read", withFullStore, ({ fail }) => fail(/api\/resources/, 403)],
    [
      "the history cannot be read",
      (node) => [storeOn(node, "soon", 60, { growth: 8 })],
      ({ fail }) => fail(/metrics|charts/, 403),
    ],
    ["Pulse has just started", withFullStore, ({ world }) => world.resources.splice(0)],
    [
      "its alerts were switched off",
      withAlert,
      ({ world, find }) => Object.assign(world.alertSettings, { enabled: false }) && delete find("busy").alert,
    ],
    [
      "its resource was muted",
      withAlert,
      ({ world, find }) =>
        world.operatorStates.set(find("busy").id, { monitoringMode: "muted" }) && delete find("busy").alert,
    ],
    [
      "its host is silent",
      withSickContainer,
      ({ find }) =>
        Object.assign(find("dock"), { silentFor: 190, status: "offline" }) && delete find("app").row.docker.health,
    ],
    [
      "its guest was stopped",
      (node) => [guestOn(node, "big", 101, { usage: { disk: 99 } })],
      ({ find }) => Object.assign(find("big"), { status: "offline", usage: {} }),
    ],
    [
      "it has joined another problem",
      withSickContainer,
      ({ find }) =>
        Object.assign(find("app").row.docker, { containerState: "restarting", restartCount: 20, exitCode: 1 }),
    ],
    [
      "its agent no longer reads health",
      withSickContainer,
      ({ find }) =>
        Object.assign(find("dock"), { row: { docker: { collectionMode: "typed-helper-summary" } } }) &&
        delete find("app").row.docker.health,
    ],
    [
      "Pulse has lost the figure",
      (node) => [guestOn(node, "big", 101, { usage: { disk: 99 } })],
      ({ find }) => delete find("big").usage.disk,
    ],
    [
      "its old backup is now a failed one",
      (node) => [guestOn(node, "old", 101, { backup: { age: 300 } })],
      ({ find }) => Object.assign(find("old").backup, { error: "no room" }),
    ],
    [
      "its resource has become local-only",
      withFullStore,
      ({ find }) => Object.assign(find("full"), { localOnly: true }),
    ],
  ])("and removed lack a problem if %s", async (_, add, change) => {
    const session = await startMornings(add);
    expect((await session.look()).total).toBe(1);
    change(session);
    const { gone, removed } = await session.look();
    expect({ gone, removed }).toEqual({});
  });

  test("lacks a problem that was out of scope", async () => {
    const { look } = await startKnown(withFullStore);
    await look({ resourceId: "web" });
    expect((await look()).changes).toBeUndefined();
  });

  test.each([
    ["lacks", false, undefined],
    ["has", true, { gone: 1 }],
  ])("%s a finding for a token with fewer scopes, if it is %s that this had seen it", async (_, hadSeen, changes) => {
    const { look, world, pulse, files, pass } = await startMornings();
    const reader = connectFleet(pulse.url, { files, scopes: ["monitoring:read"] });
    world.raiseFinding("web", "warning", "It could be smaller");
    expect((await look()).total).toBe(1);
    if (hadSeen) await reader.ask("get_attention");
    world.findings.length = 0;
    pass(HOUR);
    expect((await reader.ask("get_attention")).changes).toEqual(changes);
  });

  test("lacks a problem that a slow look began too early to see", async () => {
    const { look, fleet, find } = await startKnown();
    const survey = fleet.survey({ keepReads: true });
    const slow = await judge(survey, readScope(survey, undefined));
    find("web").alert = CPU_ALERT;
    await look();
    expect((await rememberChanges(survey, slow, { from: 0, now: survey.asOf })).gone).toEqual([]);
  });

  test("lacks the problem of a deleted resource, which is in removed", async () => {
    const { look, remove } = await startKnown(withFullStore);
    remove("full");
    const { gone, removed } = await look();
    expect([gone, names(removed)]).toEqual([undefined, ["full"]]);
  });
});

describe("the memory", () => {
  async function startOnDisk(add = undefined) {
    const folder = join(scratchFolder(), "memory");
    const path = join(folder, "pulse.json");
    const files = { accepted: fileInMemory("accepted"), memory: fileOnDisk(path, new Clock()) };
    return { ...(await startKnown(add, { files })), folder, path };
  }

  test.skipIf(process.platform === "win32")("is for its owner only", async () => {
    const { folder, path } = await startOnDisk();
    expect([folder, path].map((each) => statSync(each).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test("loses no look of several at once", async () => {
    const { pulse, files, path, folder } = await startOnDisk(withFullStore);
    await Promise.all([1, 2, 3, 4].map(() => connectFleet(pulse.url, { files }).ask("get_attention")));
    expect([JSON.parse(readFileSync(path, "utf8")).looks, readdirSync(folder)]).toEqual([5, ["pulse.json"]]);
  });

  test("begins anew if it is damaged, and says so once", async () => {
    const { look, path } = await startOnDisk(withFullStore);
    writeFileSync(path, '{"version":1,"fau');
    const [first, second] = [await look(), await look()];
    expect([first.notice, first.changes]).toEqual([expect.stringContaining("was damaged"), undefined]);
    expect(second.notice ?? "").not.toContain("memory");
  });

  test("of a later release is left as it is", async () => {
    const { look, path } = await startOnDisk();
    writeFileSync(path, '{"version":2}');
    expect([(await look()).notice, readFileSync(path, "utf8")]).toEqual([
      expect.stringContaining("later release"),
      '{"version":2}',
    ]);
  });

  test("that cannot be written still marks what is new, and the answer says so without a path", async () => {
    const { look, files, find } = await startKnown();
    files.memory.change = () => Promise.reject(new Error("ENOSPC: no space left on device, open '/home/a b/x'"));
    find("web").alert = CPU_ALERT;
    expect(await look()).toMatchObject({
      changes: { new: 1 },
      notice: expect.stringContaining("cannot be kept (ENOSPC: no space left on device)"),
    });
  });

  test("does not hold an answer up with the lock of a killed process", async () => {
    const { look, path } = await startOnDisk(withFullStore);
    writeFileSync(`${path}.pulse-mcp-lock-killed`, "");
    expect(await look()).toMatchObject({ total: 1, notice: expect.stringContaining("another process has it") });
  });

  test("that is a folder does not stop the answer", async () => {
    const path = join(scratchFolder(), "pulse.json");
    mkdirSync(path);
    const files = { accepted: fileInMemory("accepted"), memory: fileOnDisk(path, new Clock()) };
    const { look } = await startMornings(withFullStore, { files });
    expect(await look()).toMatchObject({ total: 1, notice: expect.stringContaining("cannot be kept") });
  });

  test("forgets what has been gone for 30 days", async () => {
    const { look, files, find, pass } = await startKnown(withFullStore);
    find("full").usage.disk = 10;
    await look();
    pass(30 * DAY);
    await look();
    expect(JSON.parse(files.memory.read()).faults).toEqual({});
  });

  test("stops growing at its limit, and says so", async () => {
    const { look, files, find } = await startKnown(withFullStore);
    await files.memory.change((text) => {
      const memory = JSON.parse(text);
      const [fault] = Object.values(memory.faults);
      for (let count = 1; count < MAX_FAULTS; count++)
        memory.faults[`alert-${count}`] = { ...fault, partOf: Object.keys(JSON.parse(text).faults)[0] };
      return JSON.stringify(memory);
    });
    find("web").alert = CPU_ALERT;
    expect((await look()).notice).toContain(`Only ${MAX_FAULTS} faults`);
    expect(Object.keys(JSON.parse(files.memory.read()).faults)).toHaveLength(MAX_FAULTS);
  });
});
