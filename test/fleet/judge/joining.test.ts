// The rules by which symptoms join, are silenced and are accepted, on symptoms that are given outright.
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../../src/base/time.ts";
import { honourAcceptances, resourceOrGroup } from "../../../src/fleet/judge/accepted.ts";
import { correlate } from "../../../src/fleet/judge/correlate.ts";
import { hostToBlame, lostWith } from "../../../src/fleet/judge/outages.ts";
import { handleOf } from "../../../src/fleet/judge/problem.ts";
import { honourSilence, silenceOf } from "../../../src/fleet/judge/silence.ts";
import { LOCAL_ONLY, NOW, readsOf, row, STALE } from "../../support/checks.ts";
import { object, pod } from "../../support/container-rows.ts";
import { alerted, CRITICAL, MINOR, problemOf, resourceOf, symptomOn } from "../../support/symptoms.ts";

const DOWN = { check: "guest.down", effects: ["down"] };
const onHost = (name, type, fields = {}) => row(type, name, { parentId: "host", ...STALE, ...fields });

describe("joining", () => {
  const rows = [
    row("agent", "host", STALE),
    onHost("web", "vm"),
    onHost("secret", "vm", LOCAL_ONLY),
    row("vm", "db"),
    row("vm", "app"),
  ];
  const reads = readsOf({ rows });
  const because = (check, about) => ({ explainedBy: [{ check, about }] });

  /** Each symptom is its resource, its gist and its fields. In the result, > marks a consequence and + an aside. */
  function joined(symptoms, more = {}) {
    const found = symptoms.map(([id, gist, fields]) => symptomOn(reads.inventory.get(id), gist, fields));
    const mark = ({ gist, follows, isAside }) => `${follows ? ">" : ""}${isAside ? "+" : ""}${gist}`;
    return correlate(found, { ...reads, ...more }).map((problem) => problem.symptoms.map(mark).join(" "));
  }
  const OUTAGE = ["host", "outage", { check: "host.down" }];
  const cause = (fields = {}) => ["db", "cause", { check: "zfs.pool", ...fields }];
  const effect = (id, fields = {}) => [id, "effect", { ...because("zfs.pool", "db"), ...fields }];

  test.each([
    ["a guest is down with its host", [OUTAGE, ["web", "down", DOWN]], ["outage >down"]],
    ["a local-only guest is not named in its host's outage", [OUTAGE, ["secret", "down", DOWN]], ["outage", "down"]],
    [
      "nothing joins a local-only resource's fault",
      [
        ["secret", "cause", { check: "zfs.pool" }],
        ["db", "effect", because("zfs.pool", "secret")],
      ],
      ["cause", "effect"],
    ],
    [
      "but for that resource's own",
      [
        ["secret", "cause", { check: "zfs.pool" }],
        ["secret", "effect", because("zfs.pool", "secret")],
      ],
      ["cause effect"],
    ],
    ["what is unlisted does not join what is listed", [cause(), effect(undefined)], ["cause", "effect"]],
    [
      "nor the other way round",
      [
        [undefined, "cause", { check: "zfs.pool" }],
        ["db", "effect", because("zfs.pool", "unlisted")],
      ],
      ["cause", "effect"],
    ],
    ["a minor fault explains nothing", [cause(MINOR), effect("app")], ["cause", "effect"]],
    [
      "the same fault on another store is no consequence",
      [cause(), effect("app", { check: "zfs.pool" })],
      ["cause effect"],
    ],
    [
      "a host that is down with another is one",
      [OUTAGE, ["db", "down", { check: "host.down", ...because("host.down", "host") }]],
      ["outage >down"],
    ],
    [
      "a fault does not explain itself",
      [
        cause(),
        [
          "app",
          "effect",
          {
            explainedBy: [
              { check: "resource.status", about: "app" },
              { check: "zfs.pool", about: "db" },
            ],
          },
        ],
      ],
      ["cause >effect"],
    ],
    [
      "an alert goes where its own fault goes",
      [cause(), effect("app"), ["app", "alert", alerted()], ["web", "other", alerted()]],
      ["cause >effect >alert", "other"],
    ],
    ["a minor symptom is an aside of its resource's fault", [cause(), ["db", "minor", MINOR]], ["cause +minor"]],
    ["unless it is of that fault", [cause(), ["db", "minor", { check: "zfs.pool", ...MINOR }]], ["cause minor"]],
    ["or an echo", [cause(), ["db", "echo", { ...MINOR, echo: true }]], ["cause", "echo"]],
  ])("%s", (_title, symptoms, expected) => {
    expect(joined(symptoms)).toEqual(expected);
  });

  test("faults that explain each other are still told", () => {
    expect(joined([cause(because("resource.status", "app")), effect("app")]).join(" ")).toMatch(/cause.*effect/);
  });

  test("a muted backup joins only its own guest's faults, and any other muted fault joins as usual", () => {
    const more = { mutedIds: new Map([["app", "everything"]]) };
    const backup = [
      "app",
      "backup",
      {
        kind: "backup",
        explainedBy: [
          { check: "zfs.pool", about: "db" },
          { check: "backup.failed", about: "app" },
        ],
      },
    ];
    expect(joined([cause(), ["app", "own", { check: "backup.failed" }], backup], more)).toEqual([
      "cause",
      "own backup",
    ]);
    expect(joined([cause(), effect("app")], more)).toEqual(["cause >effect"]);
  });

  test("a local-only workload's shown part is a problem apart, which does not name the workload", () => {
    const [lead, part] = ["secret", "db"].map((id) => reads.inventory.get(id));
    const topic = { check: "kubernetes.workload", about: "w", workload: { lead } };
    const problems = correlate([symptomOn(lead, "a", { topic }), symptomOn(part, "b", { topic, ...alerted() })], reads);
    expect(problems.map(({ resource, privacy }) => `${resource.name} ${privacy}`)).toEqual([
      "secret local-only",
      "db shown",
    ]);
  });
});

describe("an outage", () => {
  function blamed(rows, fields = {}) {
    const { inventory } = readsOf({ rows });
    return hostToBlame(symptomOn(inventory.get(rows[0].id), "Down", { ...DOWN, ...fields }), inventory)?.name;
  }
  const SILENT = row("agent", "host", STALE);
  const kubeNode = (ready, rest = {}) => ({ ...object("node", "n", { nodeUid: "u", nodeName: "n", ready }), ...rest });
  const cluster = (name, clusterId, rest = {}) => ({ ...object("cluster", name, { clusterId }), ...rest });
  const swarmNode = row("docker-swarm-node", "listed", { docker: { nodeId: "n1" } });
  const machine = (status) => row("docker-host", "machine", { status, docker: { swarm: { nodeId: "n1" } } });
  const OF_POD = { check: "kubernetes.pod" };

  test.each([
    ["what went down as its host fell silent", [onHost("web", "vm"), SILENT], { since: NOW - 10 * MINUTE }, "host"],
    ["what was down before", [onHost("web", "vm"), SILENT], { since: NOW - 11 * MINUTE }, undefined],
    ["what another source still reports", [row("vm", "web", { parentId: "host" }), SILENT], {}, undefined],
    ["a pod on a node that is not ready", [pod("p", "Pending", { nodeName: "n" }), kubeNode(false)], OF_POD, "n"],
    ["a pod on one that is", [pod("p", "Pending", { nodeName: "n" }), kubeNode(true)], OF_POD, undefined],
    [
      "a silent node of a silent cluster",
      [kubeNode(true, STALE), cluster("far", "c2", STALE), cluster("own", "c1", STALE)],
      {},
      "own",
    ],
    ["one of a cluster that reports", [kubeNode(true, STALE), cluster("own", "c1")], {}, undefined],
    ["one that is not ready", [kubeNode(false, STALE), cluster("own", "c1", STALE)], CRITICAL, undefined],
    ["a swarm node whose machine is offline", [swarmNode, machine("offline")], {}, "machine"],
    ["one whose machine is not", [swarmNode, machine("online")], {}, undefined],
    ["a task on that machine", [{ ...swarmNode, type: "docker-task" }, machine("offline")], {}, undefined],
  ])("is blamed or not for %s", (_title, rows, fields, name) => {
    expect(blamed(rows, fields)).toBe(name);
  });

  test("has lost the guests, containers and pods that ran, and are silent too", () => {
    const { inventory } = readsOf({
      rows: [
        ...[
          SILENT,
          onHost("pod", "pod"),
          onHost("up", "vm"),
          onHost("off", "vm", { status: "offline" }),
          onHost("store", "storage"),
        ],
        ...[
          onHost("idle", "vm", { virtualMachine: { runtimeState: "inactive" } }),
          row("vm", "fresh", { parentId: "host" }),
        ],
      ],
    });
    expect(lostWith(inventory.get("host"), inventory).map(({ name }) => name)).toEqual(["pod", "up"]);
  });
});

describe("silence", () => {
  const web = resourceOf("vm", "web", { agent: { disks: [{ mountpoint: "/", used: 1, total: 2 }] } });
  const node = resourceOf("agent", "node", { proxmox: {} });
  /** Settings that silence whatever they are asked about, and say what that was. */
  const silencers = {
    ofBeingOffline: () => "offline",
    ofBackups: () => "backups",
    ofEverything: () => undefined,
    ofGauge: (_owner, gauge, mount) => [gauge, mount].filter(Boolean).join(" "),
    ignoresBackupsOf: (_vmid, isUnlisted) => isUnlisted,
  };
  const reads = { ...readsOf({}), silencers };
  const service = (status) => resourceOf("docker-service", "api", { status });

  test.each([
    [web, { check: "cpu.high" }, "cpu"],
    [web, { check: "memory.low" }, "memory"],
    [node, { check: "temperature.high" }, "temperature"],
    [web, { check: "space.low" }, "disk /"],
    [web, { topic: { check: "space.low", part: "/srv" } }, "disk /srv"],
    [web, { check: "cpu.high", ...alerted() }, undefined],
    [web, { check: "cpu.high", finding: {} }, undefined],
    [web, { kind: "backup", vmid: "100" }, "backups"],
    [node, { kind: "backup", check: "cpu.high" }, undefined],
    [resourceOf("pbs"), { kind: "backup", check: "cpu.high" }, "cpu"],
    [web, { check: "probe.failing" }, "offline"],
    [service("offline"), { kind: "replicas" }, "offline"],
    [service("warning"), { kind: "replicas" }, undefined],
    [service("offline"), {}, undefined],
  ])("the settings are asked the right question (%#)", (resource, fields, silencer) => {
    expect(silenceOf(symptomOn(resource, "Broken", fields), reads)?.silencer).toBe(silencer);
  });

  test("an ignored backup of something unlisted is muted, and a reading keeps the silence that its check found", () => {
    const symptoms = [
      symptomOn(undefined, "a", { vmid: "100" }),
      symptomOn(undefined),
      symptomOn(web, "b", { silencedBy: "settings" }),
    ];
    expect(symptoms.map((each) => silenceOf(each, reads)?.silencedBy)).toEqual(["muting", undefined, "settings"]);
  });

  test("an open alert overrules the settings for its own fault, but not muting, and only what is critical is lowered", () => {
    const busy = (resource, fields = {}) => symptomOn(resource, "Busy", { check: "cpu.high", ...fields });
    const symptoms = [busy(web, alerted()), busy(web, CRITICAL), busy(node, CRITICAL), busy(node, MINOR)];
    const severities = (more) => honourSilence(symptoms, { ...reads, ...more }).map(({ severity }) => severity);
    expect(severities({})).toEqual(["warning", "critical", "warning", "info"]);
    expect(severities({ mutedIds: new Map([["web", "everything"]]) })[1]).toBe("warning");
  });
});

describe("an acceptance", () => {
  const { inventory } = readsOf({
    rows: [row("agent", "host"), row("vm", "web"), row("vm", "twin"), row("agent", "twin", { id: "t2" })],
  });
  const [host, web] = ["host", "web"].map((id) => inventory.get(id));
  const outage = symptomOn(host, "Down", { check: "host.down" });
  const consequence = (fields = {}) => symptomOn(web, "Down", { ...DOWN, follows: true, ...fields });
  const BY_HANDLE = { problem: handleOf(problemOf(outage)) };
  const BY_CHECK = { check: "host.down", resource: "all" };
  const honoured = (symptoms, entries) => honourAcceptances([problemOf(...symptoms)], entries, inventory, NOW)[0];

  test.each([
    ["without a level allows a warning", [outage], BY_HANDLE, "accepted"],
    ["and no more", [{ ...outage, ...CRITICAL }], BY_HANDLE, "worse"],
    ["of a check covers consequences", [outage, consequence()], BY_CHECK, "accepted"],
    [
      "but no fault of a resource's own",
      [outage, consequence(), consequence({ follows: false })],
      BY_CHECK,
      "new_fault",
    ],
    ["of a handle does not cover them", [outage, consequence()], BY_HANDLE, "new_fault"],
    ["tells what is worse before what is new", [{ ...outage, ...CRITICAL }, consequence()], BY_HANDLE, "worse"],
    ["that has ended", [outage], { ...BY_HANDLE, until: "2020-01-01" }, "ended"],
    ["of another check", [outage], { ...BY_CHECK, check: "cpu.high" }, "no_alert"],
    ["for a resource that is not listed", [outage], { ...BY_CHECK, resource: "gone" }, "no_alert"],
    [
      "for only one of the fault's resources",
      [outage, { ...outage, resource: web }],
      { ...BY_CHECK, resource: "host" },
      "no_alert",
    ],
    [
      "of only one of the fault's checks",
      [outage, { ...outage, check: "source.failing" }],
      { ...BY_CHECK, check: "source.failing" },
      "no_alert",
    ],
  ])("%s", (_title, symptoms, entry, expected) => {
    const { cameBack, state } = honoured(symptoms, [entry]);
    expect(cameBack ?? state).toBe(expected);
  });

  test("is the entry that allows the problem's level", () => {
    const entries = [BY_HANDLE, { ...BY_HANDLE, ...CRITICAL }];
    expect(honoured([{ ...outage, ...CRITICAL }], entries).acceptance).toBe(entries[1]);
  });

  test("for a name that several have means none of them", () => {
    expect([resourceOrGroup("Twin", inventory), resourceOrGroup("Web", inventory)]).toEqual([undefined, web]);
  });
});
