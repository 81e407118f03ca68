// What one judgement reads and selects, and which problem a handle stands for.
import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { problemOfHandle } from "../../../src/fleet/judge/handles.ts";
import {
  collectUnchecked,
  pastProblemsOfAlerts,
  problemsOfAlerts,
  readAhead,
  readBackupsBehind,
} from "../../../src/fleet/judge/judge.ts";
import { handleOf } from "../../../src/fleet/judge/problem.ts";
import { Scope } from "../../../src/fleet/model/scope.ts";
import { copy, NODE, pbsCopy, posture, task, WEB } from "../../support/backup-records.ts";
import { ago, alertOn, NOW, readsOf, row, STALE } from "../../support/checks.ts";
import { container, engine, SILENT } from "../../support/container-rows.ts";
import { node, space, store, vm } from "../../support/downtime.ts";
import { configured, pbsWith } from "../../support/pbs.ts";
import { alerting, gapsIn, judged, limitsIn, surveyOf } from "../../support/surveys.ts";

const told = (problems) => problems.map(({ topic, resource }) => `${topic.check} ${resource?.name}`);
const sent = (requests, pattern) => requests.filter((path) => pattern.test(path));

describe("a judgement's problems", () => {
  const rows = [
    engine("dock"),
    container("paused", "paused"),
    container("done", "exited"),
    container("sick", "running", { health: "unhealthy" }),
    row("agent", "far"),
  ];
  const answers = alerting(["far", "cpu"], ["gone", "cpu", { severity: "info" }]);

  test("are those in its scope, the worst first, with the minor ones apart", async () => {
    const { judgement } = await judged({ rows, answers }, "dock");
    expect(told(judgement.problems)).toEqual(["container.unhealthy sick", "container.down paused"]);
    expect(told(judgement.minor)).toEqual(["container.down done"]);
    expect(judgement.symptoms).toHaveLength(3);
    expect(told(judgement.problemsOf(() => true))).toEqual([...told(judgement.problems), ...told(judgement.minor)]);
  });

  test("include a minor fault of the resource that is asked about", async () => {
    const { judgement } = await judged({ rows, answers }, "done");
    expect([told(judgement.problems), judgement.minor]).toEqual([["container.down done"], []]);
  });

  test("are told whole, but have only the symptoms in the scope", async () => {
    const rows = [engine("dock", {}, { ...SILENT, status: "offline" }), container("web", "running", {}, SILENT)];
    const { judgement } = await judged({ rows, answers: alerting(["web", "docker-container-state"]) }, "web");
    expect([told(judgement.problems), judgement.symptoms.map(({ resource }) => resource.name)]).toEqual([
      ["host.down dock"],
      ["web"],
    ]);
  });
});

describe("what is read", () => {
  const ROUTES = {
    backups: /recovery/,
    history: /metrics-store/,
    replication: /replication/,
    findings: /patrol\/findings/,
  };
  const rows = [
    node("a"),
    vm("101", { metrics: { memory: space(50) }, metricsTarget: { resourceType: "vm", resourceId: "101" } }),
  ];

  test.each([undefined, ...Object.keys(ROUTES)])("is all but %s, if that is ignored", async (ignored) => {
    const { requests } = await judged({ rows }, "a", ignored ? { ignores: [ignored] } : {});
    const unread = Object.keys(ROUTES).filter((need) => sent(requests, ROUTES[need]).length === 0);
    expect(unread).toEqual(ignored ? [ignored] : []);
  });

  test.each([
    [["disk"], false],
    [["disk", "101"], true],
  ])("for an answer about only %j includes backups and replication: %s", async (ids, isRead) => {
    const all = [...rows, row("physical_disk", "disk")];
    const only = readsOf({ rows: all }).inventory.all.filter(({ id }) => ids.includes(id));
    const { requests, judgement } = await judged({ rows: all }, undefined, { only });
    expect([judgement.backups !== undefined, sent(requests, /replication/).length > 0]).toEqual([isRead, isRead]);
  });

  test("ahead is what every judgement needs", async () => {
    const { survey, requests } = surveyOf();
    readAhead(survey);
    await expect
      .poll(() => sent(requests, /attention|alerts\/config|inventory-sources|fleet-context/).length, { interval: 1 })
      .toBe(4);
  });

  test("for gaps alone gives those gaps, and the limit of a token that cannot list connections", async () => {
    const { survey, inventory } = surveyOf({ rows: [row("agent", "old", STALE)], scopes: ["monitoring:read"] });
    await collectUnchecked(survey, new Scope(inventory));
    expect([gapsIn(survey), limitsIn(survey)]).toEqual([
      [expect.stringContaining("old")],
      [expect.stringMatching(/^sources: Connections/)],
    ]);
  });
});

describe("backups", () => {
  const guest = (name, vmid) => ({ ...WEB, id: name, name, proxmox: { ...WEB.proxmox, vmid } });
  const ofGuest = (point, name, vmid) => ({
    ...point,
    id: `${point.id} ${name}`,
    subjectResourceId: name,
    details: { ...point.details, vmid },
  });
  const serving = (points, postures = []) => ({
    "/api/recovery/points": (query) => ({
      data: points.filter(({ subjectResourceId }) =>
        [null, subjectResourceId].includes(query.get("subjectResourceId")),
      ),
    }),
    "/api/recovery/postures": { data: postures },
  });
  const FOCUS = { ignores: ["history", "ownAlerts"] };
  const rows = [NODE, WEB, guest("db", 101), row("physical_disk", "disk")];

  test.each([
    [true, FOCUS, false],
    [false, FOCUS, true],
    [true, { ...FOCUS, backupsSince: NOW - DAY }, true],
  ])("of what can have none are examined only in doubt, or for a period (%#)", async (whole, focus, isExamined) => {
    expect((await judged({ rows, whole }, "disk", focus)).judgement.backups !== undefined).toBe(isExamined);
  });

  test("are those of the scope, and recent within the period", async () => {
    const answers = serving([copy(5), copy(24), copy(50), ofGuest(copy(6), "db", 101)]);
    const { backups } = (await judged({ rows, answers }, "web", { ...FOCUS, backupsSince: NOW - DAY })).judgement;
    expect([backups.backups.length, backups.recent.length]).toEqual([3, 2]);
    expect(backups).toMatchObject({
      read: { points: true, lists: true },
      hasStoppedRecording: false,
      protections: [{ guest: { id: "web" } }],
    });
    expect((await judged({ rows, answers }, "web", FOCUS)).judgement.backups.recent).toEqual([]);
  });

  test("have Proxmox's own snapshots, and show that Pulse has stopped recording", async () => {
    const ofWeb = { instance: "lab", node: "pve", vmid: 100, time: ago(5 * HOUR) };
    const data = {
      storageBackups: [{ ...ofWeb, id: "b", type: "qemu", storage: "local" }],
      guestSnapshots: [{ ...ofWeb, id: "s", name: "before" }],
    };
    const answers = { ...serving([copy(50)]), "/api/backups/pve": { data } };
    expect((await judged({ rows, answers }, undefined, FOCUS)).judgement.backups).toMatchObject({
      snapshots: [{ kind: "snapshot" }],
      hasStoppedRecording: true,
    });
  });

  test("on a PBS are judged with their guests, and no others", async () => {
    const answers = serving([pbsCopy(5), task(2, "timed out")], [posture("protected", 5)]);
    const { judgement } = await judged({ rows: [...rows, pbsWith({})], answers }, "vault", FOCUS);
    expect(judgement.backups.protections.map(({ guest }) => guest.id)).toEqual(["web"]);
  });

  test.each([
    [[configured("prune", "p"), configured("verify", "v")], ["backup.doubtful web"]],
    [[configured("prune", "p"), configured("verify", "v", { enabled: false })], []],
  ])(
    "that are not verified are a problem only where a verify job is enabled (%#)",
    async (jobHealthEvidence, expected) => {
      const unverified = posture("attention", 5, {
        coverage: "complete",
        verification: "stale",
        lastVerifiedAt: ago(60 * DAY),
      });
      const answers = serving([pbsCopy(5)], [unverified]);
      expect(
        told(
          (await judged({ rows: [NODE, WEB, pbsWith({ jobHealthEvidence })], answers }, "web", FOCUS)).judgement
            .problems,
        ),
      ).toEqual(expected);
    },
  );

  test("that have been made up for are only a remark", async () => {
    const answers = serving([copy(5), task(5), task(9, "timed out")], [posture("protected", 5)]);
    const { judgement } = await judged({ rows, answers }, "web", { ...FOCUS, backupsSince: NOW - DAY });
    expect([judgement.problems, told(judgement.remarks)]).toEqual([[], ["backup.failed web"]]);
  });

  test.each([
    [100, 2, true],
    [100, 5, true],
    [100, 6, false],
    [99, 2, false],
  ])("in a fleet of %i guests, those of %i are read guest by guest: %s", async (size, count, isSingly) => {
    const guests = Array.from({ length: size }, (_, index) => guest(`g${index}`, 200 + index));
    const points = guests.slice(0, 6).map(({ id, proxmox }) => ofGuest(task(5, "timed out"), id, proxmox.vmid));
    const postures = guests.slice(0, 6).map(({ id }) => posture("unprotected", undefined, { subjectResourceId: id }));
    const { survey, inventory, requests } = surveyOf({ rows: [NODE, ...guests], answers: serving(points, postures) });
    const alerts = [...guests.slice(0, count).map(({ id }) => alertOn(id, "backup-age")), alertOn("g9", "cpu")];
    const { failures, unprotected } = await readBackupsBehind(survey, alerts, inventory);
    expect(sent(requests, /points.*subjectResourceId/).length > 0).toBe(isSingly);
    expect([failures.length, unprotected.length]).toEqual([isSingly ? count : 6, count]);
  });

  test("are not read behind alerts of other kinds", async () => {
    const { survey, inventory, requests } = surveyOf({ rows });
    expect([await readBackupsBehind(survey, [alertOn("web", "cpu")], inventory), requests]).toEqual([undefined, []]);
  });
});

describe("forecasts", () => {
  const disk = (free) => ({ metrics: { disk: space(free) } });
  const rows = [
    node("a"),
    store("a", "low", {}, disk(80)),
    store("a", "high", {}, disk(30)),
    vm("101", disk(50)),
    vm("102", { ...disk(40), status: "offline" }),
  ];
  const answers = { "/api/metrics-store/history": { metrics: {} } };
  const FOCUS = { ignores: ["backups", "ownAlerts"] };

  test.each([
    [undefined, ["high", "low", "a"]],
    ["a", ["high", "102", "101", "low", "a"]],
  ])("of %s are the fullest first, with the guests' only in an answer about their host", async (asked, names) => {
    const { judgement } = await judged({ rows, answers }, asked, FOCUS);
    expect(judgement.forecasts.map(({ store }) => store.resource.name)).toEqual(names);
  });

  test.each([
    ["a", "3 resources", "high, 101, low"],
    ["a/low", "1 resource", "low"],
  ])("of %s say which of what runs has too little history", async (asked, count, names) => {
    const { survey } = await judged({ rows, answers }, asked, FOCUS);
    expect(limitsIn(survey)).toContain(
      `history: Growth on ${count} where Pulse has too little history of a disk or memory. [${names}]`,
    );
  });

  test.each([
    ["a guest", vm("101", { metrics: { memory: space(50) } }), 1],
    ["a guest with old readings", vm("101", { metrics: { memory: space(50) }, ...STALE }), 0],
    ["a guest with no figure", vm("101"), 0],
    ["a host", node("101"), 0],
  ])("of memory are made for %s: %i", async (_title, given, count) => {
    const { survey } = await judged(
      { rows: [given], answers: { "/api/metrics-store/history": { metrics: {} } } },
      "101",
      FOCUS,
    );
    expect(limitsIn(survey).filter((limit) => limit.startsWith("history"))).toHaveLength(count);
  });
});

describe("the problems of alerts", () => {
  const { inventory } = readsOf({
    rows: [
      engine("dock", {}, { ...SILENT, status: "offline" }),
      container("web", "paused", {}, SILENT),
      container("up", "running", {}, SILENT),
    ],
  });
  const alerts = [alertOn("web", "memory"), alertOn("dock", "cpu"), alertOn("up", "docker-container-state")];

  test("have their resources' rows, blame no host, and leave out what has no alert", () => {
    expect(told(problemsOfAlerts(alerts, inventory, NOW)).sort()).toEqual([
      "container.down up",
      "container.down web",
      "cpu.high dock",
    ]);
  });

  test("that are past have no rows", () => {
    const past = [...alerts, alertOn("dock", "offline")];
    expect(told(pastProblemsOfAlerts(past, inventory))).toEqual([
      "memory.low web",
      "cpu.high dock",
      "container.down up",
      "host.down dock",
    ]);
  });
});

describe("a handle", () => {
  const data = [row("agent", "host"), row("vm", "web"), row("app-container", "app"), row("physical_disk", "disk")];
  const handle = (check, about) => handleOf({ topic: { check, about }, resource: undefined });
  const alerts = alerting(["host", "cpu"], ["web", "memory"], ["app", "temperature"], ["disk", "disk-health"]);
  const findings = [
    { id: "f1", severity: "warning", title: "Odd", resource_id: "host" },
    { id: "f2", severity: "warning", title: "Busy", category: "performance", resource_id: "host" },
  ];
  const cut = (body) => ({ ...body, meta: { total: 99, totalPages: 1 } });
  const CUT_ALERTS = { "/api/ai/patrol/attention": cut(alerts["/api/ai/patrol/attention"]) };
  const CUT_RESOURCES = { "/api/resources": cut({ data }) };

  function find(given, answers = {}) {
    const { survey } = surveyOf({
      answers: { "/api/resources": { data }, "/api/ai/patrol/findings": findings, ...alerts, ...answers },
    });
    return problemOfHandle(survey, given).then(
      ({ topic }) => topic.check,
      ({ code, message }) => `${code}: ${message}`,
    );
  }

  test.each([
    ["in capitals", handle("cpu.high", "host").toUpperCase(), {}, /^cpu.high$/],
    ["of a finding that has joined a problem", "f2", {}, /^cpu.high$/],
    ["that no problem has", handle("cpu.high", "web"), {}, /^alert_not_found: No problem has that handle/],
    [
      "when the alerts were cut",
      handle("memory.low", "web"),
      CUT_ALERTS,
      /^alerts_unavailable: .* not all alerts could be read\. Only 4/,
    ],
    ["of a finding, when the alerts were cut", "f1", CUT_ALERTS, /^patrol.finding$/],
    ["of a finding with an alert, when they were cut", handle("cpu.high", "host"), CUT_ALERTS, /^alerts_unavailable/],
    [
      "of a host, when the resources were cut",
      handle("cpu.high", "host"),
      CUT_RESOURCES,
      /not all resources could be read/,
    ],
    ["of nothing, when they were cut", "alert-0", CUT_RESOURCES, /not all resources could be read/],
    ["of a guest, when they were cut", handle("memory.low", "web"), CUT_RESOURCES, /^memory.low$/],
    ["of a container, when they were cut", handle("temperature.high", "app"), CUT_RESOURCES, /^temperature.high$/],
    ["of a disk, when they were cut", handle("disk.health", "disk"), CUT_RESOURCES, /^disk.health$/],
  ])("%s", async (_title, given, answers, expected) => {
    expect(await find(given, answers)).toMatch(expected);
  });
});
