// What must hold before a fault that is no longer found counts as gone, and what one look does to the memory.
import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { faultsOf } from "../../../src/fleet/judge/faults.ts";
import { CONDITIONS, conditionsOf, keepsDown } from "../../../src/fleet/judge/passed.ts";
import { Look, MAX_FAULTS } from "../../../src/fleet/judge/remember.ts";
import { emptyMemory } from "../../../src/fleet/kept/memory-file.ts";
import { LOCAL_ONLY, NOW, row, STALE } from "../../support/checks.ts";
import { alerting, judged, surveyOf } from "../../support/surveys.ts";
import { alerted, problemOf, resourceOf, symptomOn } from "../../support/symptoms.ts";

const web = resourceOf("system-container", "web");
const faultOn = (resource, ...symptoms) =>
  faultsOf(problemOf(...symptoms.map((fields) => symptomOn(resource, "Broken", fields))))[0];

test.each([
  ["a reading", web, [{ check: "cpu.high" }], "resources cpu.high running"],
  ["an alert", web, [{ check: "cpu.high", ...alerted() }], "resources alerts cpu.high running"],
  [
    "a reading of what has stopped",
    resourceOf("vm", "off", { status: "offline" }),
    [{ check: "cpu.high" }],
    "resources cpu.high",
  ],
  ["a reading that is old", resourceOf("vm", "old", STALE), [{ check: "cpu.high" }], "resources running"],
  ["being down", web, [{ check: "guest.down" }], "resources"],
  ["a forecast", web, [{ check: "space.filling" }], "resources history space.filling running"],
  [
    "a forecast with a reading",
    web,
    [{ check: "cpu.high" }, { check: "space.filling", topic: { check: "cpu.high", about: "web" } }],
    "resources no-gap-in-history cpu.high space.filling running",
  ],
  ["a backup", web, [{ check: "backup.none" }], "resources backups"],
  ["a replication", web, [{ check: "replication.failing" }], "resources replication"],
  ["a finding", web, [{ check: "patrol.finding" }], "resources findings ai:execute"],
  ["a source", undefined, [{ check: "source.failing" }], "sources settings:read"],
  ["Pulse's own alert", undefined, [{ check: "pulse.itself" }], "own-alerts"],
  ["a row of something unlisted", undefined, [{}], "resources"],
])("the conditions of %s", (_title, resource, symptoms, expected) => {
  expect(conditionsOf(faultOn(resource, ...symptoms), surveyOf().survey, undefined).join(" ")).toBe(expected);
});

test("a scope that the token lacks is no condition, and does not hold", () => {
  const { survey } = surveyOf({ scopes: ["monitoring:read"] });
  expect(conditionsOf(faultOn(undefined, { check: "source.failing" }), survey, undefined)).toEqual(["sources"]);
  expect([survey, surveyOf().survey].map((each) => CONDITIONS.get("ai:execute")(each))).toEqual([false, true]);
});

test("a fault keeps its resource down if one of its symptoms does", () => {
  expect([faultOn(web, {}, { effects: ["down"] }), faultOn(web, { effects: ["slow"] })].map(keepsDown)).toEqual([
    true,
    false,
  ]);
});

test.each([
  ["alerts", web, { resources: [{ id: "db" }, web] }, false],
  ["alerts", web, { resources: [{ id: "db" }] }, true],
  ["alerts", web, {}, false],
  ["alerts", undefined, { resources: [{ id: "db" }] }, false],
  ["alerts", web, { source: "backups" }, true],
])("whether %s were read goes by the gaps that bear on the resource (%#)", (source, resource, gap, expected) => {
  const { survey } = surveyOf();
  survey.note({ source, ...gap });
  expect(CONDITIONS.get(source)(survey, resource)).toBe(expected);
});

test.each([
  ["backups", false],
  ["alerts", true],
  ["sources", true],
])("with a standing limit, %s count as read: %s", (source, expected) => {
  const { survey } = surveyOf();
  survey.noteNotCovered("A limit.", { source });
  expect(CONDITIONS.get(source)(survey, web)).toBe(expected);
});

test("a check has run only on what it is about, and where neither a container nor its host is blind to it", () => {
  const blind = resourceOf("agent", "dock", {
    agent: { unraid: {} },
    docker: { collectionMode: "typed-helper-summary" },
  });
  const hasRun = (id, resource, host = undefined) => CONDITIONS.get(id)({ now: NOW }, resource, { host });
  const app = resourceOf("app-container");
  const ofContainers = [[app], [app, blind], [web], [undefined]].map(([each, host]) =>
    hasRun("container.unhealthy", each, host),
  );
  expect(ofContainers).toEqual([true, false, false, false]);
  expect(hasRun("space.low", resourceOf("storage"), resourceOf("vm"))).toBe(true);
});

test("a resource runs unless it is offline, or has a fault that keeps it down", () => {
  const runs = (resource, isDown) => CONDITIONS.get("running")(undefined, resource, { isDown });
  expect([runs(web, false), runs(web, true), runs({ status: "offline" }, false)]).toEqual([true, false, false]);
});

describe("a look", () => {
  const HOST = row("agent", "host");
  const guest = (fields = {}) => row("system-container", "web", { parentId: "host", ...fields });
  const busy = (fields = {}, rest = {}) => ({ rows: [HOST, guest(rest)], answers: alerting(["web", "cpu", fields]) });
  const WELL = { rows: [HOST, guest()] };
  const UNREAD = { ...WELL, answers: { "/api/ai/patrol/attention": "no list" } };

  /** Each look is what Pulse has, with the `hours` after the start and the resource that is `asked` about. */
  async function lookAt(looks, memory = emptyMemory()) {
    const made = [];
    for (const [index, { hours = index, asked = undefined, ...given }] of looks.entries()) {
      const now = NOW + hours * HOUR;
      const { survey, judgement } = await judged({ ...given, now }, asked);
      made.push(new Look(memory, survey, judgement, now));
      made.at(-1).remember();
    }
    return { memory, last: made.at(-1), faults: Object.values(memory.faults) };
  }

  /** Such as "new 2, gone 3", for each fault. */
  const changesIn = ({ faults }) =>
    faults.map((fault) =>
      ["new", "worse", "gone", "removed"].flatMap((how) => (fault[how] ? `${how} ${fault[how].look}` : [])).join(", "),
    );
  const CRITICAL = { severity: "critical" };
  const FULL = { proxmox: { instance: "lab", vmid: 100 }, metrics: { disk: { used: 96, total: 100 } } };
  const full = (state = "open") => ({ rows: [HOST, guest(FULL)], answers: alerting(["web", "disk", { state }]) });
  const byPlatformId = (rows) => ({ rows, answers: alerting(["agent:a1", "cpu"]) });
  const at = (hours, given) => ({ ...given, hours });

  test.each([
    ["is the baseline if it is the first", [busy()], [""]],
    ["is no baseline if it saw no fleet", [{}, busy()], [""]],
    ["marks what is new and what has gone", [WELL, busy(), WELL, WELL], ["new 2, gone 3"]],
    ["marks what is new in the scope of an earlier one", [{ ...WELL, asked: "host" }, busy()], ["new 2"]],
    ["marks nothing outside that scope", [{ rows: [...WELL.rows, row("agent", "far")], asked: "far" }, busy()], [""]],
    ["leaves what is outside its own", [busy(), { rows: [...WELL.rows, row("agent", "far")], asked: "far" }], [""]],
    [
      "leaves what it could not check",
      [busy(), UNREAD, { ...WELL, whole: false }, { ...WELL, operator: { web: { monitoringMode: "muted" } } }],
      [""],
    ],
    [
      "knows a local-only fault's conditions by their seals",
      [busy({}, LOCAL_ONLY), { ...UNREAD, rows: [HOST, guest(LOCAL_ONLY)] }, { rows: [HOST, guest(LOCAL_ONLY)] }],
      ["gone 3"],
    ],
    ["forgets a fault whose resource has changed its privacy", [busy(), { rows: [HOST, guest(LOCAL_ONLY)] }], []],
    ["remembers no minor fault", [{ rows: [HOST, guest({ status: "offline" })], asked: "web" }], []],
    ["marks what is worse", [busy(), busy(CRITICAL)], ["worse 2"]],
    ["marks no swing within six hours", [busy(CRITICAL), at(6, busy()), at(7, busy(CRITICAL))], [""]],
    ["marks one after more", [busy(CRITICAL), at(7, busy()), at(8, busy(CRITICAL))], ["worse 3"]],
    [
      "counts those hours from when it was last as bad",
      [busy(CRITICAL), at(5, busy(CRITICAL)), at(10, busy()), at(11, busy(CRITICAL))],
      [""],
    ],
    ["marks the end of a suppression as new", [busy({ state: "suppressed" }), busy()], ["new 2"]],
    ["or as worse", [busy({ state: "suppressed" }), busy(CRITICAL)], ["worse 2"]],
    ["marks a deleted resource's fault as removed", [busy(), { rows: [HOST] }], ["removed 2"]],
    ["and one whose host has gone too", [busy(), { rows: [row("agent", "far")] }], ["removed 2"]],
    [
      "but not while that is in doubt",
      [
        busy(),
        { rows: [HOST], whole: false },
        { rows: [{ ...HOST, ...STALE }] },
        {},
        { rows: [row("agent", "far")], asked: "far" },
        { rows: [HOST, row("agent", "far")], asked: "far" },
      ],
      ["", "new 3"],
    ],
    ["knows an alert whose resource is away", [busy(), { ...busy(), rows: [HOST] }], [""]],
    ["takes a resource's return as no change if nobody was told", [busy(), { rows: [HOST] }, busy()], [""]],
    [
      "drops a bad status that gets a reason",
      [
        { rows: [HOST, guest({ status: "warning" })] },
        { rows: [HOST, guest({ status: "warning", incidents: [{ summary: "Hot" }] })] },
      ],
      ["new 2"],
    ],
    ["keeps a suppression that it could not read", [full("suppressed"), { ...full(), answers: UNREAD.answers }], [""]],
    ["keeps the conditions that it could not check", [full(), { ...full(), answers: UNREAD.answers }, UNREAD], [""]],
    [
      "keeps a reading of what a fault keeps down",
      [busy(), { ...WELL, answers: alerting(["web", "powered-off"]) }],
      ["", "new 2"],
    ],
    [
      "takes a fault as gone when another arrives",
      [busy(), { ...WELL, answers: alerting(["web", "memory"]) }],
      ["gone 2", "new 2"],
    ],
    [
      "takes a bad status as gone when another resource's fault arrives",
      [{ rows: [HOST, guest({ status: "warning" })] }, { ...WELL, answers: alerting(["host", "cpu"]) }],
      ["gone 2", "new 2"],
    ],
    [
      "takes a known alert under another handle as no news",
      [byPlatformId([HOST]), byPlatformId([HOST, guest({ agent: { agentId: "a1" } })])],
      [""],
    ],
    ["keeps what has gone for 30 days", [busy(), WELL, at(30 * 24, WELL)], ["gone 2"]],
    ["and no longer", [busy(), WELL, at(30 * 24 + 1, WELL)], []],
    ["keeps what is unchecked for 90 days", [busy(), at(90 * 24 - 1, UNREAD)], [""]],
    ["and no longer than that", [busy(), at(90 * 24, UNREAD)], []],
  ])("%s", async (_title, looks, expected) => {
    expect(changesIn(await lookAt(looks))).toEqual(expected);
  });

  test.each([
    [1, ""],
    [2, "new 3"],
  ])(
    "takes a resource's return as new only if a report has told of its removal (up to look %i)",
    async (look, expected) => {
      const memory = { ...emptyMemory(), told: { other: {}, all: { look } } };
      expect(changesIn(await lookAt([busy(), { rows: [HOST] }, busy()], memory))).toEqual([expected]);
    },
  );

  test("stores a fault's facts, and of a local-only one neither its check nor its host", async () => {
    const [shown] = (await lookAt([busy(), busy()])).faults;
    expect(shown).toMatchObject({
      check: "cpu.high",
      name: "web",
      hostId: "host",
      firstSeen: NOW,
      lastSeen: NOW + HOUR,
      alerts: [expect.any(String)],
    });
    const [withheld] = (await lookAt([busy({}, LOCAL_ONLY)])).faults;
    expect(withheld).toMatchObject({ check: expect.stringMatching(/^sealed-/), hostId: undefined });
  });

  test.each([
    ["docker:dock/c1", "cpu.high"],
    ["agent:gone", ""],
  ])("stores an alert about the unlisted %s under its masked name, with the check %j", async (id, check) => {
    const { faults } = await lookAt([{ ...WELL, answers: alerting([id, "cpu", { subjectResourceName: "10.0.0.1" }]) }]);
    expect(faults).toMatchObject([{ check, name: "[address]" }]);
  });

  test("has a baseline for a scope that was looked at, and for every scope once the fleet was", async () => {
    const ofHost = { ...WELL, asked: "host" };
    const looks = await Promise.all(
      [
        [ofHost, ofHost],
        [ofHost, WELL],
        [WELL, ofHost],
      ].map((each) => lookAt(each)),
    );
    expect(looks.map(({ last, memory }) => [last.hasBaseline, memory.baselines])).toEqual([
      [true, ["host"]],
      [false, ["all", "host"]],
      [true, ["all"]],
    ]);
  });

  test.each([
    [MAX_FAULTS - 1, 0, false, MAX_FAULTS],
    [MAX_FAULTS, 0, true, MAX_FAULTS],
    [MAX_FAULTS, 2, false, 1],
  ])("with %i faults that ended %i days ago is short of room: %s", async (count, days, isOverfull, left) => {
    const ended = { gone: { at: NOW - days * DAY, look: 0 } };
    const faults = Object.fromEntries(Array.from({ length: count }, (_, index) => [`h${index}`, ended]));
    const after = await lookAt([busy()], { ...emptyMemory(), faults });
    expect([after.last.isOverfull, after.faults.length]).toEqual([isOverfull, left]);
  });
});

test.each([
  ["space.low", { disk: 99 }],
  ["memory.low", { memory: 99 }],
])("%s has not passed on a resource that has lost that reading", (check, usage) => {
  const { survey } = surveyOf();
  const conditions = conditionsOf(faultOn({ ...web, usage }, { check }), survey, undefined);
  const holdFor = (resource) => conditions.every((name) => CONDITIONS.get(name)(survey, resource, {}));
  expect([{ disk: 5, memory: 5 }, {}].map((later) => holdFor({ ...web, usage: later }))).toEqual([true, false]);
});

test.each([
  ["was skipped", false, (survey) => survey.note({ source: "history", code: "skipped", resources: [web] })],
  ["is too short", true, (survey) => survey.noteNotCovered("Too short.", { source: "history", resources: [web] })],
])("a filling disk whose alert has closed, and whose history %s, has passed: %s", (_, expected, note) => {
  const topic = { check: "space.low", about: "web" };
  const fault = faultOn(web, { check: "space.low", topic, ...alerted() }, { check: "space.filling", topic });
  const { survey } = surveyOf();
  const conditions = conditionsOf(fault, survey, undefined);
  note(survey);
  expect(conditions.every((name) => CONDITIONS.get(name)(survey, web, { isDown: false }))).toBe(expected);
});

test.each([
  ["memory.leak", { oldMemory: { percent: 90, readAt: NOW } }],
  ["space.filling", { usage: {} }],
])("a %s has not passed when Pulse loses the reading that it goes by", (check, loss) => {
  const vm = resourceOf("vm", "db", { metrics: { disk: { used: 80, total: 100 }, memory: { used: 90, total: 100 } } });
  const { survey } = surveyOf();
  const conditions = conditionsOf(faultOn(vm, { check }), survey, undefined);
  const hasPassed = (now) => conditions.every((name) => CONDITIONS.get(name)(survey, now, { isDown: false }));
  expect([vm, { ...vm, ...loss }].map(hasPassed)).toEqual([true, false]);
});
