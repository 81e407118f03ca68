import { describe, expect, test } from "vitest";
import { DAY } from "../../../src/base/time.ts";
import { demoResource } from "../../../src/demo/homelab.ts";
import { readAlerts } from "../../../src/fleet/read/alerts.ts";
import { STATE_SUMMARY } from "../../../src/pulse/monitoring/settings.ts";
import { makeReport } from "../../../src/report/report.ts";
import { reportPage } from "../../../src/views/report/page.tsx";
import { reportText } from "../../../src/views/report/text.ts";
import { timeOf } from "../../../src/views/words.ts";
import { startFleet } from "../../support/fleet.ts";
import { guestOn, startHealthy } from "../../support/healthy.ts";
import { addHostile } from "../../support/hostile.ts";
import { json as sendJson } from "../../support/pulse.ts";

async function reportOf({ fleet }, request = {}) {
  const now = Date.now();
  const usual = { now, from: now - 86_400_000, showLocalOnly: false, onWait() {} };
  const { json, toRead } = await makeReport(fleet, { ...usual, ...request });
  const text = reportText(toRead, false);
  const page = reportPage(toRead, "https://pulse.example");
  return {
    json,
    text,
    page,
    top: text.split("\n\n")[0],
    section: (title) => text.split("\n\n").find((block) => block.startsWith(title)),
    linesWith: (words) => text.split("\n").filter((line) => line.includes(words)),
    rowWith: (name) => page.split("<li").find((row) => row.includes(`>${name}<`)),
  };
}

const storeOn = (parent, name, disk, rest = {}) =>
  demoResource(name, "storage", "dir", { parent, usage: { disk }, growth: 0, ...rest });

describe("a green top", () => {
  test("says what was checked", async () => {
    const { top } = await reportOf(await startHealthy());
    expect(top).toMatch(
      /✓ Nothing needs attention.*Checked 2 resources, 1 store or filesystem, Pulse's alerts \(none open\) and the backups of 1 guest/s,
    );
  });

  test("names the stopped guests that it does not count", async () => {
    const { top, section } = await reportOf(
      await startHealthy((node) => [guestOn(node, "old", 101, { status: "offline" })]),
    );
    expect(top).toContain("Not counted as problems: 1");
    expect(section("Stopped")).toMatch(/stopped +old on node/);
  });

  test("has what is not covered under it", async () => {
    const { section } = await reportOf(await startHealthy((node) => [guestOn(node, "new", 101, { historyHours: 20 })]));
    expect(section("Not covered")).toMatch(/Growth on 1 resource where Pulse has too little history/);
  });

  test("is not given over a local-only store that is full", async () => {
    const { top } = await reportOf(await startHealthy((node) => [storeOn(node, "vault", 100, { localOnly: true })]));
    expect(top).toContain("◆ 1 critical");
  });

  test("says that no backup was made in the period", async () => {
    const { top } = await reportOf(await startHealthy(), { from: Date.now() - 60_000 });
    expect(top).toMatch(/Nothing needs attention.*Pulse saw no backup at all in this period/s);
  });

  test("says that notifications are off", async () => {
    expect((await reportOf(await startFleet())).top).toContain("notifications are off");
  });
});

test("the top is amber, and not green, when Pulse has stopped recording backups", async () => {
  const session = await startHealthy();
  session.world.notRecordingFor = 20;
  const { top, json } = await reportOf(session);
  expect(top).toMatch(/▲ Pulse has stopped recording backups.*Restart Pulse/s);
  expect([top.includes("✓"), json.status]).toEqual([false, "warning"]);
});

test("a period that begins before Pulse's records is headed by the time that they cover", async () => {
  const from = Date.now() - 60 * DAY;
  const { json, section } = await reportOf(await startHealthy(), { from });
  expect(Date.parse(json.backups.recordsSince)).toBeGreaterThan(from + 20 * DAY);
  expect(section("Backups")).toContain(
    `Backups since ${timeOf(json.backups.recordsSince)}\n  Pulse has no earlier record`,
  );
});

test("a period that Pulse's records cover is headed by its own start", async () => {
  const { json, section } = await reportOf(await startFleet());
  expect(section("Backups")).toContain(`Backups since ${timeOf(json.since)}`);
});

test("two connections that are named by their addresses can be told apart", async () => {
  const session = await startHealthy();
  const instances = ["192.168.1.60", "192.168.1.61"].map((instance) => ({
    type: "pve",
    instance,
    pollStatus: { consecutiveFailures: 9 },
    deadLetter: { present: true },
  }));
  session.pulse.on(/scheduler\/health/, (response) => sendJson(response, { instances }));
  const { section, page, json } = await reportOf(session);
  for (const title of ["Problems", "Could not"]) expect(section(title)).toMatch(/1\.60\].*1\.61\]|1\.61\].*1\.60\]/s);
  expect(page).not.toContain("192.168");
  expect(JSON.stringify(json)).not.toMatch(/1\.6[01]/);
});

test("updates are not said to be none while a local-only host is left out", async () => {
  const row = { proxmox: { pendingUpdates: 12 } };
  const session = await startHealthy(() => [demoResource("vault", "agent", "proxmox", { localOnly: true, row })]);
  expect((await reportOf(session)).section("Updates")).toMatch(/None among what could be checked.*1 local-only/s);
});

test("a host with no data on updates is named, and that does not change the verdict", async () => {
  const session = await startHealthy(() => [
    demoResource("mute", "agent", "proxmox", { row: { proxmox: { pendingUpdatesCheckedAt: undefined } } }),
  ]);
  const { section, json } = await reportOf(session);
  expect(section("Updates")).toMatch(/None among what could be checked.*mute.*no data on updates/s);
  expect(json.updates.unknown[0].what).toContain("mute");
  expect(json.unchecked).toEqual([]);
});

describe("a report for one resource that has no backup in the period", () => {
  const storeFor = (node, name, content, type = "dir") =>
    storeOn(node, name, 10, { row: { storage: { content, type } } });

  test.each([
    ["disks", /not a store for backups/],
    ["to-pbs", /under the PBS that keeps them/],
  ])("raises no alarm about the store %s, which Pulse lists no copies in", async (resource, words) => {
    const session = await startHealthy((node) => [
      storeFor(node, "disks", "images"),
      storeFor(node, "to-pbs", "backup", "pbs"),
      demoResource("keeper", "pbs", "pbs"),
    ]);
    const { text, section } = await reportOf(session, { resource });
    expect(text).not.toMatch(/saw no backup|0 resources backed up/);
    expect(section("Backups")).toMatch(words);
  });

  test.each(["web", "dumps"])("says so of %s, and not of the whole fleet", async (resource) => {
    const session = await startHealthy((node) => [storeFor(node, "dumps", "backup")]);
    const { top } = await reportOf(session, { resource, from: Date.now() - 60_000 });
    expect(top).toMatch(/Pulse saw no backup (of|made to) it in this period/);
  });
});

test("a store at 97% keeps its severity while the alert settings cannot be read", async () => {
  const session = await startHealthy((node) => [storeOn(node, "tank", 97)]);
  const severity = async () =>
    (await reportOf(session)).json.storage.stores.find(({ name }) => name === "tank").severity;
  const usual = await severity();
  session.fail(/alerts\/config/);
  expect([usual, await severity()]).toEqual([expect.stringMatching(/critical|warning/), usual]);
});

test("the top is red when no resource has a current reading", async () => {
  const session = await startHealthy();
  for (const resource of session.world.resources) resource.silentFor = 300;
  expect((await reportOf(session)).top).toContain("◆ No resource could be checked");
});

test("the top does not count a resource with old readings as checked", async () => {
  const silent = demoResource("attic", "agent", "linux", { silentFor: 300, usage: { disk: 20 } });
  const { top } = await reportOf(await startHealthy(() => [silent]));
  expect(top).toContain("Checked 2 resources, 1 store or filesystem,");
});

test("the top says how many guests have too little history to show their growth", async () => {
  const session = await startHealthy();
  const web = encodeURIComponent(session.world.find("web").sourceId);
  session.pulse.on(new RegExp(`history.*${web}(&|$)`), (response) => sendJson(response, { metrics: {} }));
  expect((await reportOf(session)).section("Not covered")).toMatch(/1 resource .*too little history/);
});

test("the JSON has a store that is found to be filling only because every store is forecast", async () => {
  const stores = (node) => [
    ...Array.from({ length: 30 }, (_, index) => storeOn(node, `steady-${index}`, 70)),
    storeOn(node, "surging", 60, { growth: 8 }),
  ];
  const session = await startHealthy(stores);
  session.fail(/charts/, 404);
  const { json } = await reportOf(session);
  expect(json.problems.items.map(({ resource }) => resource.name)).toEqual(["surging"]);
});

test.each([
  [/resources\?/, "What fills up", "Could not be checked"],
  [/resources\?/, "Updates", "Could not be checked"],
  [/patrol\/attention/, "Problems", "alerts could not be read"],
  [/recovery|backups/, "Backups", "records of backups could not be read"],
  [/alerts\/history/, "What changed", "past alerts could not be read"],
  [/timeline/, "What changed", "state changes could not be read"],
  [/metrics-store/, "What fills up", "history could not be read"],
])("when %s fails, the section %s says so", async (route, title, words) => {
  const session = await startHealthy();
  session.fail(route, 403);
  const { json, section } = await reportOf(session);
  expect([json.status, section(title)]).toEqual(["incomplete", expect.stringContaining(words)]);
});

describe("the status", () => {
  test("is not critical for a PBS that is away and muted, whose job failed and whose store is full", async () => {
    const pbs = { jobHealthEvidence: [{ id: "weekly", family: "verify", "last-run-state": "failed" }] };
    const server = demoResource("offsite", "pbs", "pbs", { silentFor: 600, row: { pbs } });
    const session = await startHealthy(() => [server, storeOn(server, "vault", 100)]);
    expect((await reportOf(session)).json.status).toBe("critical");
    session.world.operatorStates.set(server.id, { monitoringMode: "muted" });
    const { json, section } = await reportOf(session);
    expect([json.status, section("Problems")]).toEqual([
      "warning",
      expect.stringMatching(/warning +offsite.*expected offline/),
    ]);
  });

  test.each([false, true])(
    "is a warning for a backup that failed and then succeeded (local-only: %s)",
    async (localOnly) => {
      const backup = { age: 1, error: "the store was busy" };
      const { json } = await reportOf(await startHealthy((node) => [guestOn(node, "db", 101, { localOnly, backup })]));
      expect(json).toMatchObject({ status: "warning", backups: { problems: [{ severity: "warning" }] } });
    },
  );
});

describe("what to do next", () => {
  test("is under each problem in the text, the page and the JSON", async () => {
    const { text, rowWith, json } = await reportOf(await startFleet());
    expect(text).toMatch(/media on Garage Server.*\n +Next: .*`zpool status -v media`/);
    expect(rowWith("media")).toMatch(/zpool\sstatus\s-v\smedia/);
    expect(json.problems.items.filter(({ next }) => !next).map(({ check }) => check)).toEqual(["withheld"]);
  });

  test("is not said of a local-only problem", async () => {
    expect((await reportOf(await startFleet())).rowWith("tax-office")).not.toContain("Next:");
  });
});

test("an alert that came back is told under its own problem, and not its resource's other one", async () => {
  const session = await startFleet();
  const { id, resourceId } = (await readAlerts(session.fleet.survey())).open
    .map((alert) => ({ ...alert, resourceId: alert.subject.id }))
    .find(({ message }) => message.includes("97% full"));
  const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
  const rows = [9, 6, 3].map((hours) => ({
    ...{ id, resourceId, type: "disk", startTime: hoursAgo(hours) },
    operationalRecord: { state: "resolved", resolvedAt: hoursAgo(hours - 1) },
  }));
  session.pulse.on(/alerts\/history/, (response) => sendJson(response, rows));
  expect((await reportOf(session)).linesWith("came back")).toEqual([expect.stringMatching(/shelf.*97% full.*3 times/)]);
});

describe("the text", () => {
  test.each([
    ["a failing replication", "target pool is out of space"],
    ["a failed backup", "did not answer within 120 s"],
    ["an open alert", "health check has failed 14 times"],
    ["a filling store", "backup-store"],
    ["a store that fills slowly, and has another problem", "18 days"],
    ["a full filesystem", "/srv/films"],
  ])("tells %s once", async (_, words) => {
    expect((await reportOf(await startFleet())).linesWith(words)).toHaveLength(1);
  });

  test("has every problem that get_attention has, with the criticals first", async () => {
    const { json, section } = await reportOf(await startFleet());
    const severities = section("Problems").match(/(?<=^ {2}[◆▲] )\w+/gm);
    expect(severities).toEqual(json.problems.items.map(({ severity }) => severity));
  });

  test("does not let an alert that has ended read as ongoing", async () => {
    const [line] = (await reportOf(await startFleet())).linesWith("mosquitto");
    expect(line).toMatch(/ended +mosquitto on attic-pi: the alert was “/);
  });

  test("says a name once in a row", async () => {
    const { linesWith } = await reportOf(await startFleet());
    expect(linesWith("more memory every day")[0].match(/postgres/g)).toHaveLength(1);
  });

  test("says that 1 more is not shown", async () => {
    const stores = (node) => ["a", "b", "c"].map((name) => storeOn(node, name, 50));
    expect((await reportOf(await startHealthy(stores))).text).toContain("1 more is not shown");
  });

  test("isolates a right-to-left name from the words beside it", async () => {
    const alert = { severity: "warning", message: "It is busy" };
    const { text } = await reportOf(await startHealthy((node) => [guestOn(node, "שרת", 101, { alert })]));
    expect(text).toContain("\u2068שרת\u2069 on node");
  });
});

describe("the page", () => {
  test("links an alert to its own page in Pulse", async () => {
    const { rowWith } = await reportOf(await startFleet());
    expect(rowWith("shelf")).toMatch(/href="https:\/\/pulse\.example\/patrol\?attention=[^"]*disk/);
  });

  test("gives a local-only row no details and no link", async () => {
    const { rowWith, page } = await reportOf(await startFleet());
    expect(rowWith("tax-office")).toMatch(/withheld/);
    expect(rowWith("tax-office")).not.toMatch(/href|97/);
    expect(page).not.toContain("clients");
  });

  test("gives it both when local-only resources are to be shown", async () => {
    const { rowWith } = await reportOf(await startFleet(), { showLocalOnly: true });
    expect(rowWith("tax-office")).toMatch(/href.*97%.*\/srv\/clients/s);
  });

  test("does not explain charts where it has only bars", async () => {
    const session = await startHealthy();
    const end = Date.now();
    const disk = [10, 5].map((minutes) => ({ timestamp: end - minutes * 60_000, value: 20 }));
    session.pulse.on(/metrics-store\/history/, (response) => sendJson(response, { end, metrics: { disk } }));
    expect((await reportOf(session)).page).not.toContain("In a chart");
  });

  test("has no line that is too long for mail", async () => {
    const session = await startFleet();
    addHostile(session.world);
    const alert = { severity: "critical", message: "満".repeat(400) };
    session.world.resources.push(
      demoResource("名".repeat(700), "agent", "linux", { alert, usage: { disk: 99 }, growth: 1 }),
    );
    const { page } = await reportOf(session);
    expect(Math.max(...page.split("\n").map((line) => Buffer.byteLength(line)))).toBeLessThan(998);
  });
});

test("the report ends at its deadline, with what it has read", async () => {
  const session = await startHealthy();
  session.pulse.on(/patrol\/attention/, async (_, { normally }) => {
    await expect.poll(() => session.pulse.sent(/resources\?/).length).toBe(1);
    session.clock.skipped += 300_000;
    await normally();
  });
  const { json } = await reportOf(session);
  expect([json.status, JSON.stringify(json.unchecked)]).toEqual(["incomplete", expect.stringContaining("too slow")]);
});

test("no request is made twice", async () => {
  const session = await startFleet();
  await reportOf(session);
  const lines = session.pulse.requests.map(({ line }) => line);
  expect(lines.filter((line, index) => lines.indexOf(line) !== index)).toEqual([]);
});

test("the report waits for the minute's requests, and then checks everything", async () => {
  const session = await startHealthy();
  const { allowance } = session.fleet.survey().api;
  while (allowance.left(STATE_SUMMARY.path) > 0) await allowance.spend(STATE_SUMMARY.path, { deadline: Infinity });
  session.clock.skipped += 59_500;
  const waits = [];
  const { json } = await reportOf(session, { onWait: (seconds) => waits.push(seconds) });
  expect([json.status, waits[0]]).toEqual(["ok", 1]);
});

test("a critical alert is not missed for a 429 whose wait fits into the deadline", async () => {
  const alert = { severity: "critical", kind: "cpu", message: "It is busy" };
  const session = await startHealthy((node) => [guestOn(node, "busy", 101, { alert })]);
  let refusals = 2;
  session.pulse.on(/attention/, (response, { normally }) =>
    refusals-- > 0 ? response.writeHead(429, { "retry-after": "1" }).end() : normally(),
  );
  const { json } = await reportOf(session);
  expect([json.status, json.unchecked]).toEqual(["critical", []]);
});
