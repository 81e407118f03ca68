import { describe, expect, test } from "vitest";
import { DAY, isoSeconds } from "../../../src/base/time.ts";
import { itemsOf } from "../../support/fleet.ts";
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

const states = ({ items }) => Object.fromEntries(items.map(({ resource, state }) => [resource.name, state]));
const UNHEALTHY = { severity: "critical", kind: "docker-container-health", message: "It is unhealthy" };

function crashLoop() {
  const host = dockerHost();
  const docker = { containerState: "restarting", restartCount: 20, exitCode: 1 };
  return [host, containerOn(host, "ocr", docker, { status: "warning" })];
}

describe("an accepted problem", () => {
  test("leaves the counts by severity, and is still counted and listed last, with its reason and end", async () => {
    const { accept, look } = await startMornings((node) => [
      storeOn(node, "full", 100),
      guestOn(node, "bare", 101, NO_BACKUP),
    ]);
    const until = isoSeconds(Date.now() + DAY);
    await accept("full", { until });
    const { bySeverity, setAside, total, items } = await look();
    expect({ bySeverity, setAside, total }).toEqual({
      bySeverity: { warning: 1 },
      setAside: { accepted: 1 },
      total: 2,
    });
    expect(items[1]).toMatchObject({ severity: "critical", state: "accepted", accepted: { reason: "known", until } });
  });

  test("comes back, as new, when its time ends", async () => {
    const { accept, itemOf, pass } = await startMornings((node) => [storeOn(node, "full", 100)]);
    await accept("full", { until: isoSeconds(Date.now() + DAY) });
    expect((await itemOf("full")).state).toBe("accepted");
    pass(DAY);
    expect(await itemOf("full")).toMatchObject({ state: "no_alert", cameBack: "ended", change: "new" });
  });

  test("comes back, as new, when its time ends while its host is silent", async () => {
    const { accept, itemOf, pass } = await startMornings(() => [
      dockerHost("dock", { silentFor: 190, status: "offline" }),
    ]);
    await accept("dock", { until: isoSeconds(Date.now() + DAY) });
    await itemOf("dock");
    pass(DAY);
    expect(await itemOf("dock")).toMatchObject({ cameBack: "ended", change: "new" });
  });

  test("comes back with a higher severity", async () => {
    const { accept, itemOf, find } = await startMornings((node) => [
      guestOn(node, "busy", 101, { alert: { ...CPU_ALERT } }),
    ]);
    await accept("busy");
    find("busy").alert.severity = "critical";
    expect(await itemOf("busy")).toMatchObject({ state: "open", cameBack: "worse", change: "worse" });
  });

  test.each([
    ["a shown disk", {}],
    ["a local-only disk", { localOnly: true }],
  ])("of %s comes back with more bad sectors, and not before", async (_, rest) => {
    const { accept, itemOf, find } = await startMornings((node) => [diskOn(node, "sda", 8, rest)]);
    await accept("sda");
    expect((await itemOf("sda")).state).toBe("accepted");
    find("sda").row.physicalDisk.smart.reallocatedSectors = 9;
    expect(await itemOf("sda")).toMatchObject({ state: "no_alert", change: "worse" });
  });

  test("stays accepted through further restarts", async () => {
    const { accept, itemOf, find } = await startMornings(crashLoop);
    await accept("ocr");
    find("ocr").row.docker.restartCount = 900;
    expect(await itemOf("ocr")).toMatchObject({ state: "accepted", message: expect.stringContaining("900") });
  });

  test("does not cover another problem of its resource", async () => {
    const { accept, look, find } = await startMornings((node) => [guestOn(node, "bare", 101, NO_BACKUP)]);
    await accept("bare");
    find("bare").alert = CPU_ALERT;
    expect(itemsOf(await look(), "bare").map(({ state }) => state)).toEqual(["open", "accepted"]);
  });

  test("comes back when another fault joins it", async () => {
    const { accept, itemOf, find } = await startMornings(crashLoop);
    await accept("ocr");
    find("ocr").alert = UNHEALTHY;
    expect(await itemOf("ocr")).toMatchObject({ check: "container.down", cameBack: "new_fault", change: "worse" });
  });

  test("covers a fault that had joined it only for as long as that is a part of it", async () => {
    const { accept, itemOf, find } = await startMornings(crashLoop);
    find("ocr").alert = UNHEALTHY;
    await accept("ocr");
    expect((await itemOf("ocr")).state).toBe("accepted");
    Object.assign(find("ocr"), { status: "online", row: { docker: { containerState: "running" } } });
    expect(await itemOf("ocr")).toMatchObject({ check: "container.unhealthy", state: "open" });
  });

  test("that is a group covers only its present members", async () => {
    const { accept, look, world, find } = await startMornings((node) =>
      ["a", "b"].map((name, index) => guestOn(node, name, 101 + index, NO_BACKUP)),
    );
    await accept("2 guests");
    world.resources.push(guestOn(find("node"), "c", 103, NO_BACKUP));
    expect(states(await look())).toEqual({ c: "no_alert", "2 guests": "accepted" });
  });

  test("is accepted in get_resource too", async () => {
    const { accept, ask } = await startMornings((node) => [storeOn(node, "full", 100)]);
    await accept("full");
    expect((await ask("get_resource", { resourceId: "full" })).problems).toMatchObject([{ state: "accepted" }]);
  });

  test("of a local-only resource shows a model no reason, and leaves no detail in either file", async () => {
    const { accept, itemOf, files } = await startMornings((node) => [diskOn(node, "sda", 4711, { localOnly: true })]);
    await accept("sda");
    expect(await itemOf("sda")).not.toHaveProperty("accepted");
    expect(files.accepted.read() + files.memory.read()).not.toMatch(/disk\.health|\b4711\b|sector|running/);
  });

  test("leaves no mount path in either file", async () => {
    const { accept, files } = await startMornings(() => [
      dockerHost("dock", { filesystems: { "/": 10, "/srv/secret": 99 } }),
    ]);
    await accept("dock");
    expect(files.accepted.read()).toContain("dock: space.low");
    expect(files.accepted.read() + files.memory.read()).not.toContain("secret");
  });
});

describe("an accepted check", () => {
  test.each([
    ["bare", { bare: "accepted", later: "no_alert" }],
    ["node", { "2 guests": "accepted" }],
    ["all", { "2 guests": "accepted" }],
  ])("for %s covers what is in it, now and later", async (where, expected) => {
    const { acceptCheck, look, world, find } = await startMornings((node) => [guestOn(node, "bare", 101, NO_BACKUP)]);
    await acceptCheck("backup.none", where);
    world.resources.push(guestOn(find("node"), "later", 102, NO_BACKUP));
    expect(states(await look())).toEqual(expected);
  });

  test("for a group covers its members", async () => {
    const inCluster = { row: { proxmox: { instance: "lab", clusterName: "rack" } } };
    const { acceptCheck, look } = await startMornings((node) => [
      guestOn(node, "inside", 101, { alert: CPU_ALERT, ...inCluster }),
      dockerHost("outside", { alert: CPU_ALERT }),
    ]);
    await acceptCheck("cpu.high", "rack");
    expect(states(await look())).toEqual({ inside: "accepted", outside: "open" });
  });

  test("for a host does not cover the same fault of its guests", async () => {
    const { acceptCheck, look, find } = await startMornings();
    for (const name of ["node", "web"]) find(name).alert = CPU_ALERT;
    await acceptCheck("cpu.high", "node");
    expect(states(await look())).toEqual({ node: "accepted", web: "open" });
  });

  test("allows each disk the errors that it had, and no more", async () => {
    const { acceptCheck, look, find } = await startMornings((node) => [
      diskOn(node, "sda", 50),
      diskOn(node, "sdb", 2),
    ]);
    await acceptCheck("disk.health", "all");
    find("sdb").row.physicalDisk.smart.reallocatedSectors = 3;
    expect(states(await look())).toEqual({ sda: "accepted", sdb: "no_alert" });
  });

  test("for the fleet does not cover the errors of a local-only disk, which its entry could not name", async () => {
    const { acceptCheck, itemOf, files } = await startMornings((node) => [diskOn(node, "sda", 5, { localOnly: true })]);
    await acceptCheck("disk.health", "all");
    expect([(await itemOf("sda")).state, files.accepted.read().includes("sda")]).toEqual(["no_alert", false]);
  });

  test("covers a problem along with the faults that it has now", async () => {
    const { acceptCheck, itemOf, find } = await startMornings(crashLoop);
    find("ocr").alert = UNHEALTHY;
    await acceptCheck("container.down", "ocr");
    expect((await itemOf("ocr")).state).toBe("accepted");
  });

  test("for a local-only resource does not name the check in the file", async () => {
    const { acceptCheck, itemOf, files } = await startMornings((node) => [
      storeOn(node, "vault", 100, { localOnly: true }),
    ]);
    await acceptCheck("space.low", "vault");
    expect((await itemOf("vault")).state).toBe("accepted");
    expect(files.accepted.read()).not.toContain("space.low");
  });
});

test("a mistake in the file accepts nothing, and the answer gives its place", async () => {
  const { accept, look, files } = await startMornings((node) => [storeOn(node, "full", 100)]);
  await accept("full");
  await files.accepted.change((text) => text.replace('"version"', '"verison"'));
  const { notice, bySeverity } = await look();
  expect([notice, bySeverity]).toEqual([
    expect.stringMatching(/line 3, column 3.*nothing is accepted/),
    { critical: 1 },
  ]);
});

describe("an alert in Pulse", () => {
  test.each([
    ["suppressed", { bySeverity: {}, setAside: { suppressed: 1 } }],
    ["acknowledged", { bySeverity: { warning: 1 } }],
  ])("that is %s keeps its state, and gives %j", async (state, expected) => {
    const { look } = await startMornings((node) => [guestOn(node, "busy", 101, { alert: { ...CPU_ALERT, state } })]);
    const { bySeverity, setAside, items } = await look();
    expect({ bySeverity, setAside, state: items[0].state }).toEqual({ ...expected, state });
  });

  test("that is suppressed does not cover the fault that it has joined", async () => {
    const { look, find } = await startMornings(crashLoop);
    find("ocr").alert = { ...UNHEALTHY, state: "suppressed" };
    expect((await look()).bySeverity).toEqual({ critical: 1 });
  });

  test("whose suppression has ended is new", async () => {
    const { itemOf, find } = await startMornings((node) => [
      guestOn(node, "busy", 101, { alert: { ...CPU_ALERT, state: "suppressed" } }),
    ]);
    await itemOf("busy");
    find("busy").alert.state = "open";
    expect((await itemOf("busy")).change).toBe("new");
  });
});
