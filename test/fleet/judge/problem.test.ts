import { describe, expect, test } from "vitest";
import { nextStep } from "../../../src/fleet/judge/advice.ts";
import { groupAlike, likenessOf } from "../../../src/fleet/judge/alike.ts";
import { describe as inWords } from "../../../src/fleet/judge/describe.ts";
import { faultsOf, isWorse, seal } from "../../../src/fleet/judge/faults.ts";
import { byUrgency, handleOf, isSetAside, narrow } from "../../../src/fleet/judge/problem.ts";
import { LOCAL_ONLY, readsOf } from "../../support/checks.ts";
import { alerted, CRITICAL, MINOR, problemOf, resourceOf, symptomOn } from "../../support/symptoms.ts";

const [host, web, db] = [resourceOf("agent", "host"), resourceOf("vm", "web"), resourceOf("vm", "db")];
const secret = resourceOf("vm", "secret", LOCAL_ONLY);
const on = (resource, fields = {}) => symptomOn(resource, "Broken", fields);
const one = (resource, fields = {}) => problemOf(on(resource, fields));

describe("a problem's state", () => {
  const [MUTED, SILENCED] = [{ silencedBy: "muting" }, { silencedBy: "settings" }];
  const found = (acknowledged) => ({ finding: { acknowledged } });

  test.each([
    ["open", [alerted("acknowledged"), alerted("suppressed"), alerted("open")]],
    ["acknowledged", [alerted("suppressed"), alerted("acknowledged"), found(false)]],
    ["acknowledged", [found(true), {}]],
    ["open", [found(true), found(false)]],
    ["no_alert", [MUTED, {}]],
    ["muted", [MUTED, MINOR]],
    ["muted", [{ ...MINOR, ...MUTED }]],
    ["silenced", [MUTED, SILENCED]],
  ])("is %s with %j", (state, symptoms) => {
    expect(problemOf(...symptoms.map((fields) => on(web, fields))).state).toBe(state);
  });

  test("sets it aside if it is accepted, or its own alert is suppressed, and a group only with all of its members", () => {
    const suppressed = problemOf(on(host, alerted("suppressed")), on(host));
    const ofConsequence = problemOf(on(host), on(web, { ...alerted("suppressed"), follows: true }));
    const accepted = { ...one(web), state: "accepted" };
    const groups = [
      [accepted, suppressed],
      [accepted, one(db)],
    ].map((members) => ({ ...accepted, members }));
    expect([suppressed, ofConsequence, accepted, ...groups].map(isSetAside)).toEqual([true, false, true, true, false]);
  });

  test("stays accepted when the problem is narrowed", () => {
    const accepted = { ...one(web), acceptance: { reason: "Known" } };
    expect(narrow(accepted, () => true, readsOf({}).inventory)).toMatchObject([{ state: "accepted" }]);
  });
});

describe("a problem", () => {
  test("has the worst severity, the earliest time and the findings of its symptoms, and the subject of its own", () => {
    const finding = { id: "f1" };
    const consequence = on(web, { ...CRITICAL, follows: true, subject: { id: "other" } });
    expect(
      problemOf(on(host, { since: 7, finding }), on(host, { since: 5, subject: { id: "own" } }), consequence),
    ).toMatchObject({
      severity: "critical",
      since: 5,
      findings: [finding],
      subject: { id: "own" },
      resource: host,
    });
  });

  test("is withheld if one of its resources is local-only", () => {
    expect(problemOf(on(host), on(secret)).privacy).toBe("local-only");
  });

  test.each([
    [{}, "shown"],
    [alerted(), "in-doubt"],
    [{ finding: {} }, "in-doubt"],
  ])("of something unlisted, with %j, is %s", (fields, privacy) => {
    const subject = { id: "agent:gone" };
    expect(problemOf(on(undefined, { subject }), on(undefined, { subject, ...fields })).privacy).toBe(privacy);
  });

  test.each([
    ["its alert", [on(web), on(web, alerted("open", "memory"))], "memory"],
    ["the resource that it names", [on(web, { kind: "lock" }), on(db, { ...CRITICAL, kind: "crash" })], "lock"],
    ["its row before a finding", [on(web, { kind: "finding", finding: {} }), on(web, { kind: "lock" })], "lock"],
    ["its own fault before an aside", [on(web, { kind: "lock" }), on(web, { ...alerted(), isAside: true })], "lock"],
    ["a named pool", [on(web, { topic: { check: "zfs.pool", about: "web", part: "tank" }, ...alerted() })], "zfs"],
    ["a pool without a name", [on(web, { check: "zfs.pool", ...alerted() })], "cpu"],
  ])("has the kind of %s", (_title, symptoms, kind) => {
    expect(problemOf(...symptoms).kind).toBe(kind);
  });

  const [lead, pod, other] = [
    resourceOf("k8s-deployment", "lead"),
    resourceOf("pod", "pod"),
    resourceOf("pod", "other"),
  ];
  const ofLead = (resource, fields = {}) =>
    on(resource, { topic: { check: "kubernetes.workload", about: "w", workload: { lead } }, ...fields });

  test.each([
    ["one pod", [ofLead(pod)], "pod"],
    ["two pods", [ofLead(pod), ofLead(other)], "lead"],
    ["a pod with an alert", [ofLead(pod), ofLead(pod, alerted())], "lead"],
    ["an event", [ofLead(pod, { kind: "event" })], "lead"],
    [
      "a pool's stores",
      [on(web), on(resourceOf("storage", "tank", { storage: { type: "zfspool", zfsPool: { name: "tank" } } }))],
      "tank",
    ],
  ])("of %s names the right resource", (_title, symptoms, name) => {
    expect(problemOf(...symptoms).resource.name).toBe(name);
  });

  test.each([
    [{ proxmox: { instance: "lab", vmid: 1 } }, { proxmox: { instance: "lab", vmid: 2 } }],
    [{ agent: { agentId: "a" } }, { agent: { agentId: "b" } }],
    [{ docker: { containerId: "a" } }, { docker: { containerId: "b" } }],
    [{ pmg: { instanceId: "a" } }, { pmg: { instanceId: "b" } }],
  ])("that is local-only has a handle that depends on the withheld id in %j", (first, second) => {
    const handles = (rest) =>
      [first, second].map((fields) => handleOf(one(resourceOf("vm", "x", { ...fields, ...rest }))));
    expect([new Set(handles({})).size, new Set(handles(LOCAL_ONLY)).size]).toEqual([1, 2]);
  });
});

describe("the order of problems", () => {
  const withEffect = (resource, effect, fields = {}) => one(resource, { effects: [effect], ...fields });
  const groupOf = (member) => ({ ...member, resource: undefined, members: [member] });
  const STAKES = ["down", "data at risk", "fills up", "failing", "no good copy"];

  test.each([
    [
      "by standing",
      [
        one(web, CRITICAL),
        one(web),
        one(web, { silencedBy: "muting" }),
        one(web, MINOR),
        one(web, { ...CRITICAL, silencedBy: "settings" }),
        one(web, { ...CRITICAL, ...alerted("suppressed") }),
      ],
    ],
    ["with what someone has seen last", [one(web), withEffect(host, "down", alerted("acknowledged"))]],
    [
      "by stake",
      [
        ...STAKES.map((effect) => withEffect(host, effect)),
        ...STAKES.map((effect) => withEffect(web, effect)),
        withEffect(host, "slow"),
        one(host),
      ],
    ],
    ["with a store before a guest", [withEffect(resourceOf("storage"), "failing"), withEffect(web, "down")]],
    ["with a cluster before a guest", [withEffect(resourceOf("k8s-cluster"), "failing"), withEffect(web, "down")]],
    [
      "with a source before anything else unlisted",
      [withEffect(undefined, "failing", { kind: "source" }), withEffect(undefined, "down")],
    ],
    [
      "with a group between a host and a guest",
      [
        groupOf(withEffect(host, "down", { check: "host.down" })),
        withEffect(host, "fills up"),
        groupOf(withEffect(web, "down")),
        withEffect(host, "no good copy"),
        withEffect(web, "down"),
      ],
    ],
    [
      "without the stake of a consequence or an aside",
      [
        withEffect(web, "failing"),
        problemOf(on(web), on(db, { effects: ["down"], follows: true }), on(web, { effects: ["down"], isAside: true })),
      ],
    ],
    ["by breadth", [problemOf(on(web), on(db)), one(web)]],
    ["by date", [one(web, { daysLeft: 1 }), one(web, { daysLeft: 2 }), one(web)]],
    [
      "with a local-only one in the middle",
      [withEffect(host, "no good copy"), withEffect(secret, "data at risk"), withEffect(web, "data at risk")],
    ],
  ])("%s", (_title, sorted) => {
    const signs = sorted
      .slice(1)
      .flatMap((later, index) => [byUrgency(sorted[index], later), -byUrgency(later, sorted[index])]);
    expect(signs.map(Math.sign)).toEqual(signs.map(() => -1));
  });
});

describe("like problems", () => {
  const several = (count, type, fields = (_index) => ({})) =>
    Array.from({ length: count }, (_, index) => one(resourceOf(type, `r${index}`), fields(index)));

  test.each([
    ["agent", "hosts"],
    ["storage", "stores"],
    ["physical_disk", "disks"],
    ["docker-service", "services"],
    ["pod", "pods"],
    ["network", "resources"],
  ])("of the type %s are called %s, and began with the first", (type, noun) => {
    const problems = several(3, type, (index) => ({ since: 9 - index }));
    expect(groupAlike(problems)).toMatchObject([
      { subject: { name: `3 ${noun}` }, since: 7, topic: { about: "like problems in the fleet" } },
    ]);
  });

  test("of several types are called resources, and have another handle in an answer about a host", () => {
    expect(groupAlike([one(web), one(db), one(host)], host)).toMatchObject([
      { subject: { name: "3 resources" }, topic: { about: "like problems in host" } },
    ]);
  });

  test("of one resource have its name, and are told one by one", () => {
    const [group] = groupAlike(["a", "b", "c"].map((gist) => problemOf(symptomOn(web, gist))));
    expect([group.subject.name, inWords(group)]).toEqual(["web", "a; b; c"]);
  });

  test.each([
    [{}, 3],
    [{ kind: "backup" }, 2],
    [{ kind: "backup", ...CRITICAL }, 3],
    [{ daysLeft: 3 }, 11],
  ])("with %j are one item from %i on", (fields, fewest) => {
    const items = (count) => groupAlike(several(count, "vm", () => fields)).length;
    expect(groupAlike(several(fewest - 1, "vm", () => fields)).some(({ members }) => members)).toBe(false);
    expect(items(fewest)).toBe(1);
  });

  test("with dates are told the soonest first", () => {
    const problems = several(11, "vm", (index) => ({ daysLeft: 13 - index, gist: `Full ${index}` }));
    expect(inWords(groupAlike(problems)[0])).toMatch(
      /^r10: Full 10; likewise: r9 in .*4 days, r8 in .*5 days, .* and 5 more$/,
    );
  });

  test("are sorted among the rest", () => {
    expect(groupAlike([one(web), one(db, CRITICAL)]).map(({ resource }) => resource)).toEqual([db, web]);
  });

  test("go by their rows' notable symptoms in any order, and by their alerts only where there are none", () => {
    const [a, b] = ["a", "b"].map((rule) => on(web, { rule }));
    expect(likenessOf(problemOf(b, a, on(web, alerted()), on(web, MINOR)))).toBe("resource.status warning open a: b:");
    expect(likenessOf(one(web, alerted()))).toBe("resource.status warning open cpu:");
  });

  test("do not include what would lose its details", () => {
    const problems = [
      one(web, { finding: {} }),
      { ...one(host), lost: [web] },
      problemOf(on(host), on(web, { follows: true })),
      one(web, MINOR),
    ];
    expect(problems.map(likenessOf)).toEqual(problems.map(() => undefined));
  });
});

describe("faults", () => {
  test("are the problem's own, and then those that have joined it, each with its level", () => {
    const joined = { check: "disk.health" };
    const faults = faultsOf(
      problemOf(on(host, { errors: 2 }), on(host, { errors: 5 }), on(web, { ...joined, ...CRITICAL }), on(db, MINOR)),
    );
    expect(faults).toMatchObject([
      { resource: host, severity: "warning", errors: 5 },
      { resource: web, severity: "critical", errors: undefined, handle: handleOf(one(web, joined)) },
    ]);
    expect(faultsOf(problemOf(on(host, MINOR), on(db, MINOR)))).toHaveLength(2);
  });

  test("of a local-only resource have a seal for a count, which differs with the count, the fault and the resource", () => {
    const seals = [{}, { errors: 1 }, { errors: 2 }, { check: "disk.health" }].map(
      (fields) => faultsOf(one(secret, fields))[0].errors,
    );
    const all = [...seals, seal("x", web), seal("x", db), seal("x", undefined)];
    expect([...new Set(all)]).toEqual(all.map(() => expect.stringMatching(/^sealed-\w{12}$/)));
  });

  test.each([
    [3, 2, true],
    [2, 2, false],
    [1, undefined, true],
    [undefined, 1, false],
    ["sealed-a", "sealed-b", true],
    ["sealed-a", "sealed-a", false],
    ["sealed-a", 1, false],
  ])("with the errors %s after %s", (errors, before, expected) => {
    expect(isWorse({ severity: "warning", errors }, { severity: "warning", errors: before })).toBe(expected);
  });
});

describe("the next step", () => {
  const advised = (next, fields = {}) => ({ advice: { next }, ...fields });
  const PATROLS = { finding: { recommendation: "Ask Patrol" } };

  test.each([
    ["Patrol's, for a finding with only an aside", [PATROLS, { isAside: true }], "Ask Patrol"],
    ["not Patrol's, for a fault that it has joined", [PATROLS, advised("Own")], "Own."],
    [
      "not that of a minor fault, a consequence or an aside",
      [
        {},
        advised("Minor", { minor: true }),
        advised("Later", { follows: true }),
        advised("Aside", { isAside: true }),
        advised("Own"),
      ],
      "Own.",
    ],
    ["that of a minor fault by itself", [advised("Minor", MINOR)], "Minor."],
  ])("is %s", (_title, symptoms, expected) => {
    expect(nextStep(problemOf(...symptoms.map((fields) => on(web, fields))))).toBe(expected);
  });

  const ofNode = { kubernetes: { nodeUid: "u", nodeName: "node-1" } };
  test.each([
    ["{name}", "vm", ofNode, "node-1"],
    ["{name}", "pod", ofNode, "one"],
    ["{engine}", "app-container", { docker: { runtime: "podman" } }, "podman"],
    ["{kind}", "k8s-persistent-volume", {}, "persistentvolume"],
    ["{kind}", "k8s-event", {}, undefined],
    ["{device}", "physical_disk", { physicalDisk: { devPath: "sda" } }, "/dev/sda"],
    ["{device}", "physical_disk", { physicalDisk: { devPath: "/dev/sda" } }, "/dev/sda"],
    ["{device}", "physical_disk", { physicalDisk: {} }, undefined],
  ])("fills in %s for a %s with %j", (command, type, fields, filled) => {
    const problem = one(resourceOf(type, "one", fields), { advice: { next: "Look", command } });
    expect(String(nextStep(problem))).toBe(filled ? `Look: \`${filled}\`.` : "Look.");
  });
});
