// What a judgement says that it could not check, although Pulse did answer.
import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/time.ts";
import {
  noteLimitsOfBackups,
  noteServers,
  noteUnreadReplication,
  serversWithoutDatastores,
} from "../../../src/fleet/judge/backup-gaps.ts";
import { isBlindTo } from "../../../src/fleet/judge/blind-spots.ts";
import { noteUnlistedObjects } from "../../../src/fleet/judge/unlisted-objects.ts";
import { guestKey } from "../../../src/fleet/model/platform-ids.ts";
import { Scope } from "../../../src/fleet/model/scope.ts";
import { ago, LOCAL_ONLY, NOW, only, readsOf, row } from "../../support/checks.ts";
import { container, engine, object } from "../../support/container-rows.ts";
import { node, vm } from "../../support/downtime.ts";
import { datastore, pbsWith, unread } from "../../support/pbs.ts";
import { gapsIn, judged, limitsIn, surveyOf } from "../../support/surveys.ts";

const HOST = row("agent", "host");
const silentFor = (ms, rest = {}) => ({ sourceStatus: { proxmox: { status: "stale", lastSeen: ago(ms) } }, ...rest });
const gaps = async (given, asked = undefined) => gapsIn((await judged(given, asked)).survey);
const limits = async (given, asked = undefined) => limitsIn((await judged(given, asked)).survey);

test.each([
  [{ evaluatedAt: ago(15 * MINUTE), coverageState: "current" }],
  [{ evaluatedAt: ago(16 * MINUTE) }, "alerts stale, alerts: Pulse last evaluated them 16m ago."],
  [{ evaluatedAt: ago(15 * HOUR) }, "alerts stale, alerts: Pulse last evaluated them 15h ago."],
  [{ coverageState: "partial" }, "alerts stale, alerts: Pulse's coverage of the fleet is partial."],
])("alerts are current only if Pulse has just evaluated them all: %j", async (summary, ...expected) => {
  expect(await gaps({ rows: [HOST], answers: { "/api/ai/patrol/attention": { data: [], summary } } })).toEqual(
    expected,
  );
});

test("an empty inventory is a gap, unless it was only read in part", async () => {
  expect(await gaps({})).toEqual([
    "resources missing, resources: Pulse lists none: it has just started, or monitors nothing.",
  ]);
  expect(await gaps({ whole: false })).toEqual([]);
});

describe("old readings", () => {
  const check = { availability: { pollIntervalSeconds: 600 } };

  test.each([
    ["vm", {}, 5],
    ["physical_disk", {}, 60],
    ["network-endpoint", check, 15],
    ["network-endpoint", {}, 5],
    ["vm", check, 5],
  ])("of a %s with %j are usual for %i minutes", async (type, fields, minutes) => {
    const gapsAfter = (age) => gaps(only(type, silentFor(age * MINUTE, fields)));
    expect(await gapsAfter(minutes)).toEqual([]);
    expect(await gapsAfter(minutes + 1)).toEqual([
      expect.stringMatching(/^resources stale, one: .* for up to .*\[one\]$/),
    ]);
  });

  const guest = (fields = {}) => row("vm", "web", { parentId: "host", ...silentFor(HOUR), ...fields });
  const host = (fields = {}) => ({ ...HOST, ...silentFor(MINUTE), ...fields });

  test.each([
    [
      "name the hosts first",
      [guest(), host()],
      undefined,
      "host, web: Pulse has had no new readings for up to 60m. [host, web]",
    ],
    [
      "do not give a local-only resource's age",
      [guest(LOCAL_ONLY)],
      undefined,
      "web: Pulse has had no new readings. [web]",
    ],
    [
      "of the resource that is asked about",
      [guest(), HOST],
      "web",
      "its present state: Its readings are 60m old. [web]",
    ],
    [
      "name its silent host",
      [guest(), host()],
      "web",
      "its present state: Its readings are 60m old. Its host host is silent too. [web]",
    ],
    [
      "name no host of a local-only one",
      [guest(LOCAL_ONLY), host()],
      "web",
      "its present state: Its readings are old. [web]",
    ],
    [
      "of a part of what is asked about",
      [guest(), HOST],
      "host",
      "web: Pulse has had no new readings for up to 60m. [web]",
    ],
  ])("%s", async (_title, rows, asked, expected) => {
    expect(await gaps({ rows }, asked)).toEqual([`resources stale, ${expected}`]);
  });

  test("of a muted host, and of its guests, are only a standing limit", async () => {
    const given = { rows: [host(), guest()], operator: { host: { intentionallyOffline: true } } };
    expect(await gaps(given)).toEqual([]);
    expect(await limits(given)).toContain(
      "resources: host, web: muted or expected to be offline, and not reporting. [host, web]",
    );
  });
});

describe("a failing source", () => {
  const answers = {
    "/api/runtime/inventory-sources": { sources: [{ type: "pve", name: "lab", state: "unreachable" }] },
  };
  const rows = [node("a", silentFor(HOUR)), vm("101", silentFor(HOUR)), HOST];
  const GAP =
    "resources missing, lab: Pulse cannot collect from it (unreachable), so its data is old or missing. [a, 101]";

  test.each([[undefined, GAP], ["101", GAP], ["host"]])(
    "is the one gap of what it feeds: %s",
    async (asked, ...expected) => {
      expect(await gaps({ rows, answers }, asked)).toEqual(expected);
    },
  );

  test("whose host is expected to be offline is only a standing limit", async () => {
    const given = { rows, answers, operator: { a: { intentionallyOffline: true } } };
    expect(await gaps(given)).toEqual([]);
    expect(await limits(given)).toContain(
      "resources: lab: muted or expected to be offline, and not reporting. [a, 101]",
    );
  });
});

describe("alerts that are switched off", () => {
  const rows = [
    node("a"),
    engine("dock"),
    container("web", "running"),
    container("far", "running", { hostSourceId: "x" }),
  ];
  const withSettings = (settings) => ({ rows, answers: { "/api/alerts/config": { enabled: true, ...settings } } });
  const off = (what, names = "") =>
    `alerts switched-off, ${what}: They are switched off in Pulse's alert settings.${names}`;

  test.each([
    [{ enabled: false, disableAllNodes: true }, off("all alerts")],
    [{ disableAllNodes: true }, off("alerts of Proxmox nodes", " [a]")],
    [{ disableAllNodesOffline: true }, off("offline alerts of Proxmox nodes", " [a]")],
    [{ disableAllPBS: true }],
    [{ dockerMutedContainerHosts: { dock: true } }, off("alerts of the containers on some Docker hosts", " [web]")],
  ])("by %j", async (settings, ...expected) => {
    expect(await gaps(withSettings(settings))).toEqual(expected);
  });

  test("by default are only a standing limit", async () => {
    expect(await limits(withSettings({}))).toEqual([
      "alerts: Docker containers' CPU, memory and disk alerts: off by default in Pulse. [web, far]",
    ]);
    expect(await limits(withSettings({ dockerDefaults: { memory: { trigger: 85 } } }))).toEqual([]);
  });
});

describe("what a Kubernetes agent leaves out", () => {
  const many = (type, length, fields = {}) => Array.from({ length }, (_, index) => object(type, `n${index}`, fields));
  function noted(rows, { whole = true, isAsked = (_resource) => true } = {}) {
    const { survey, inventory } = surveyOf({ rows: rows.flat(), whole });
    noteUnlistedObjects(survey, inventory, inventory.all.filter(isAsked));
    return [...gapsIn(survey), ...limitsIn(survey)].map((text) => text.replace(/ \[.+\]$/, ""));
  }
  const NAMESPACE = object("namespace", "shop", { clusterName: "prod" });

  test("is told at just its limit of pods or events", () => {
    expect(noted([NAMESPACE, many("pod", 200), many("event", 200)])).toEqual([
      "resources missing, any further pods of prod: Pulse lists just 200, which is where its agent stops. Raise the agent's --kube-max-pods.",
      "readings: Kubernetes events beyond the first 200, which is where Pulse's agent stops.",
    ]);
    expect(noted([NAMESPACE, many("pod", 201), many("event", 199)])).toEqual([]);
  });

  test.each([
    ["replicaset", "ReplicaSets"],
    ["statefulset", "StatefulSets"],
    ["job", "Jobs"],
    ["cronjob", "CronJobs"],
    ["service", "Services"],
    ["endpoint-slice", "EndpointSlices"],
    ["persistent-volume", "volumes"],
    ["persistent-volume-claim", "claims"],
  ])("is told at a thousand of the type %s", (type, noun) => {
    const { survey, inventory } = surveyOf({ rows: [object(type, "one")] });
    const all = Array(1000).fill(inventory.all[0]);
    noteUnlistedObjects(survey, { all }, all);
    expect(survey.gaps).toMatchObject([
      { what: `any further ${noun} of a Kubernetes cluster`, why: expect.stringContaining("1000") },
    ]);
  });

  test("is told where it lists no namespace and no Service, if the question is about more than a pod of that cluster", () => {
    const rows = [object("node", "a"), object("pod", "p"), object("namespace", "far", { clusterId: "c2" }), HOST];
    expect(noted(rows)).toEqual([expect.stringMatching(/^readings: .* check its role\.$/)]);
    expect(noted([rows, object("service", "web")])).toEqual([]);
    expect(noted(rows, { whole: false })).toEqual([]);
    expect(noted(rows, { isAsked: ({ name }) => name !== "a" })).toEqual([]);
  });
});

test.each([
  ["storage", { storage: { type: "zfspool" } }, ["zfs.pool"]],
  ["agent", { agent: { disks: [{ filesystem: "zfs" }] } }, ["zfs.pool"]],
  ["agent", { agent: { unraid: {} } }, ["unraid.array"]],
  ["vm", {}, ["space.low", "space.filling"]],
  ["system-container", { virtualMachine: {} }, ["memory.low", "memory.leak"]],
  [
    "agent",
    { metrics: { memory: { used: 1, total: 4, observation: { state: "last-known" } } } },
    ["memory.low", "memory.leak"],
  ],
  ["docker-host", { docker: { collectionMode: "typed-helper-summary" } }, ["container.unhealthy"]],
  ["pmg", { pmg: {} }, ["mail.queue"]],
  ["agent", { truenas: {} }, ["truenas.service"]],
  ["agent", { vmware: {} }, ["vmware.alarm"]],
])("on a %s with %j, the checks %j cannot fire", (type, fields, checks) => {
  const [resource] = readsOf(only(type, fields)).inventory.all;
  expect([...checks, "host.down"].filter((check) => isBlindTo(check, resource))).toEqual(checks);
});

describe("of backups", () => {
  function noted(rows, asked, note) {
    const { survey, inventory } = surveyOf({ rows });
    note(survey, new Scope(inventory, inventory.get(asked)), inventory);
    return [...gapsIn(survey), ...limitsIn(survey)];
  }
  const FAILING = { type: "pbs", name: "vault", state: "unreachable" };
  const EMPTY = pbsWith({ datastores: [] });

  test.each([
    ["lists no datastores", [EMPTY], [], true],
    ["lists one", [pbsWith({})], [], false],
    ["has one as a resource", [EMPTY, datastore("main")], [], false],
    ["is known to fail", [EMPTY], [FAILING, { type: "pve", name: "lab" }], false],
    ["is offline", [{ ...EMPTY, status: "offline" }], [], false],
  ])("a PBS that %s", (_title, rows, failing, isBlind) => {
    const blind = { ...FAILING, state: "it lists no datastores" };
    expect(serversWithoutDatastores(readsOf({ rows }).inventory, failing)).toEqual(isBlind ? [blind] : []);
  });

  test.each([
    ["101", "101"],
    ["main", "vault"],
    ["other", undefined],
  ])("a failing PBS bears on Proxmox's guests and on its own datastores: %s", (asked, names) => {
    const rows = [
      pbsWith({}),
      datastore("main"),
      vm("101"),
      row("vm", "other"),
      row("pbs", "second", { parentId: "other" }),
    ];
    const sources = [FAILING, { type: "pve", name: "lab" }];
    const told = noted(rows, asked, (survey, scope) =>
      noteServers(
        survey,
        scope,
        sources,
        scope.resources.filter(({ type }) => type === "vm"),
      ),
    );
    expect(told).toEqual(
      names ? [expect.stringMatching(new RegExp(`^backups missing, vault: .*\\[${names}\\]$`))] : [],
    );
  });

  test.each([
    [{}, "the verify, sync jobs"],
    [LOCAL_ONLY, "the jobs"],
  ])("the jobs that a PBS with %j did not show are a gap", (fields, what) => {
    const rows = [pbsWith({ jobHealthEvidence: [unread("verify"), unread("sync")] }, fields)];
    expect(noted(rows, undefined, (survey, scope) => noteServers(survey, scope, [], []))).toEqual([
      `backups missing, ${what} of vault: Pulse could not read them from the PBS. Check that its token there has the Audit role. [vault]`,
    ]);
  });

  test.each([["101", "101", "101"], [undefined, "2 guests", "101, 102"], ["103"]])(
    "replication without a known run is a gap of %s",
    (asked, what = undefined, names = undefined) => {
      const jobs = ["101", "102", "103"].map((vmid) => ({ guestKey: guestKey("lab", vmid), isUnread: vmid !== "103" }));
      const told = noted([vm("101"), vm("102", LOCAL_ONLY), vm("103")], asked, (survey, scope) =>
        noteUnreadReplication(survey, scope, jobs),
      );
      const why = "Pulse lists the job, but no run of it. It may be new, or Pulse could not read its state.";
      expect(told).toEqual(what ? [`replication missing, the replication of ${what}: ${why} [${names}]`] : []);
    },
  );

  const UNVERIFIED = { posture: { verification: "stale" } };
  test.each([
    ["101", { state: "protected" }],
    ["101", { state: "unknown" }, "Backups of 1 guest: Pulse cannot see them. get_backup_status says why."],
    ["other", { state: "unknown" }, "Backups of 1 guest outside Proxmox: Pulse collects none."],
    ["101", { state: "protected", isPartlySeen: true }, "Backups of 1 guest: Pulse can list only some stores."],
    [
      "101",
      { state: "protected", ...UNVERIFIED },
      "Whether the copies of 1 guest are intact: their PBS has not verified them in the last week.",
    ],
    ["101", { state: "stale", ...UNVERIFIED }],
  ])("the protection of %s with %j", (id, fields, ...expected) => {
    const told = noted([vm("101"), row("vm", "other")], undefined, (survey, scope, inventory) =>
      noteLimitsOfBackups(survey, scope, [{ guest: inventory.get(id), backups: [], ...fields }], undefined),
    );
    expect(told).toEqual(expected.map((sentence) => `backups: ${sentence} [${id}]`));
  });

  test.each([
    [row("k8s-cluster", "prod"), /^backups stale, recovery points since 2030.*Restart Pulse\.$/],
    [row("agent", "nas", { truenas: {} }), /^backups stale/],
    [node("a"), /Pulse has recorded no recovery points since 2030.* lists fill in\.$/],
  ])("points that Pulse has stopped recording are a gap only beyond Proxmox (%#)", (other, expected) => {
    expect(
      noted([vm("101"), other], undefined, (survey, scope) => noteLimitsOfBackups(survey, scope, [], NOW)),
    ).toEqual([expect.stringMatching(expected)]);
  });
});

test.each([
  [{ swarm: { scope: "node" } }, /^readings: Some Swarm services of dock: Pulse lists none .* \[dock\]$/],
  [
    { collectionMode: "typed-helper-summary" },
    /^readings: Containers' health and exit codes of dock: its agent has only/,
  ],
])("a Docker host with %j has a standing limit", async (docker, expected) => {
  expect(await limits({ rows: [engine("dock", docker)] })).toEqual([expect.stringMatching(expected)]);
});
