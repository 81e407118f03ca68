import { createHash } from "node:crypto";
import { expect, describe as group, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { describe } from "../../../src/fleet/judge/describe.ts";
import { byUrgency, handleOf } from "../../../src/fleet/judge/problem.ts";
import { ago, alertOn, LOCAL_ONLY, problemsIn, row } from "../../support/checks.ts";

const container = (name, docker, rest = {}) =>
  row("app-container", name, { docker: { containerState: "running", ...docker }, ...rest });
const sick = container("web", { health: "unhealthy" });
const looping = container("web", { containerState: "restarting" }, { status: "warning" });
const silent = { sourceStatus: { proxmox: { status: "stale", lastSeen: ago(HOUR) } } };
const deadHost = row("agent", "barn", { status: "offline", lastSeen: ago(HOUR), ...silent });
const guest = (name, rest = {}) => row("vm", name, { parentId: "barn", ...silent, ...rest });
const pool = (devices, name = "tank") =>
  row("storage", name, {
    parentId: "nas",
    storage: { type: "zfspool", zfsPool: { name: "tank", state: "DEGRADED", devices } },
  });
const disk = (devPath, rest = {}) =>
  row("physical_disk", "Acme 4TB", {
    parentId: "nas",
    status: "offline",
    physicalDisk: { devPath, health: "FAILED", serial: "S1" },
    ...rest,
  });
const finding = (id, category) => ({ id: "f1", subject: { id }, severity: "warning", title: "It hangs", category });
const kubernetes = (fields) => ({ kubernetes: { clusterId: "c", namespace: "shop", createdAt: ago(DAY), ...fields } });
const crashingPod = (name) =>
  row("pod", name, {
    status: "warning",
    ...kubernetes({
      podPhase: "Running",
      ownerKind: "ReplicaSet",
      ownerName: "api-7d",
      podContainers: [{ reason: "CrashLoopBackOff" }],
    }),
  });
const deployment = row("k8s-deployment", "api", {
  status: "warning",
  ...kubernetes({ desiredReplicas: 2, readyReplicas: 1 }),
});

const told = (given) =>
  problemsIn(given)
    .sort(byUrgency)
    .map((problem) => `${problem.topic.check} ${problem.resource?.name}: ${describe(problem)}`);
const identities = (given) => problemsIn(given).map((problem) => [problem.topic.check, handleOf(problem)]);

group("a problem keeps its check and its handle", () => {
  const full = row("storage", "data", { metrics: { disk: { used: 97, total: 100 } } });
  const source = { name: "barn", type: "agent", state: "unreachable" };
  test.each([
    [
      "when an alert joins an unhealthy container",
      { rows: [sick] },
      { alerts: [alertOn("web", "docker-container-health")] },
    ],
    [
      "when an alert joins a crash loop",
      { rows: [looping] },
      { alerts: [alertOn("web", "docker-container-restart-loop")] },
    ],
    ["when an alert joins a full store", { rows: [full] }, { alerts: [alertOn("data", "usage")] }],
    ["when an alert joins a host that is down", { rows: [deadHost] }, { alerts: [alertOn("barn", "connectivity")] }],
    [
      "when an alert joins a degraded pool",
      { rows: [pool([])] },
      { alerts: [alertOn("tank/zfs-pool:tank/device:sda", "zfs-device")] },
    ],
    ["when its host's source begins to fail", { rows: [deadHost] }, { sources: [source] }],
    ["when Patrol's finding joins it", { rows: [sick] }, { findings: [finding("web", "reliability")] }],
    [
      "when a crash loop is seen between two crashes",
      { rows: [looping] },
      { rows: [container("web", { containerState: "exited", exitCode: 1 }, { status: "offline" })] },
    ],
    [
      "when only its alert is left",
      { rows: [sick] },
      { rows: [container("web", {})], alerts: [alertOn("web", "docker-container-health")] },
    ],
    ["when its pod is replaced", { rows: [crashingPod("api-7d-a")] }, { rows: [crashingPod("api-7d-b")] }],
    [
      "when Pulse begins to list its Deployment",
      { rows: [crashingPod("api-7d-a")] },
      { rows: [crashingPod("api-7d-a"), deployment] },
    ],
  ])("%s", (_title, before, change) => {
    expect(identities(before)).toHaveLength(1);
    expect(identities({ ...before, ...change })).toEqual(identities(before));
  });
});

test("a handle's recipe stays, since users store handles", () => {
  const digest = createHash("sha256").update("container.unhealthy web ").digest("hex");
  expect(identities({ rows: [sick] })).toEqual([["container.unhealthy", `alert-${digest.slice(0, 12)}`]]);
});

test("a local-only problem's handle cannot be worked out from its id and the list of checks", () => {
  const [problem] = problemsIn({
    rows: [container("web", { health: "unhealthy", containerId: "c0ffee" }, LOCAL_ONLY)],
  });
  expect(handleOf(problem)).not.toBe(handleOf({ topic: problem.topic, resource: undefined }));
});

test("two faults of one resource are two problems", () => {
  expect(told({ rows: [sick], alerts: [alertOn("web", "cpu")] })).toEqual([
    "container.unhealthy web: The container is unhealthy",
    "cpu.high web: cpu",
  ]);
});

group("a finding", () => {
  test("joins the problem of its category, and is still told", () => {
    expect(told({ rows: [sick], findings: [finding("web", "reliability")] })).toEqual([
      "container.unhealthy web: The container is unhealthy; It hangs",
    ]);
  });
  test.each(["security", undefined])("of the category %s stays a problem of its own", (category) => {
    expect(told({ rows: [sick], findings: [finding("web", category)] })).toHaveLength(2);
  });
  test("does not keep a problem open whose alerts are acknowledged", () => {
    const alerts = [alertOn("web", "docker-container-health", { state: "acknowledged" })];
    expect(problemsIn({ rows: [sick], alerts, findings: [finding("web", "reliability")] })).toMatchObject([
      { state: "acknowledged" },
    ]);
  });
});

group("a failed disk", () => {
  const nas = row("agent", "nas");
  test.each(["sdc", "sdc1", "/dev/disk/by-id/ata-Acme_S1-part1"])(
    "is told under the pool that has lost it as %s",
    (name) => {
      expect(told({ rows: [nas, pool([{ name, state: "FAULTED" }]), disk("/dev/sdc")] })).toEqual([
        `zfs.pool tank: ZFS pool tank is DEGRADED, with ${name} FAULTED; Acme 4TB: SMART health is FAILED`,
      ]);
    },
  );
  test("is a problem of its own if the pool has lost another", () => {
    expect(told({ rows: [nas, pool([{ name: "sdca", state: "FAULTED" }]), disk("/dev/sdc")] })).toHaveLength(2);
  });
});

group("a host's outage", () => {
  const poweredOff = (id, since = undefined) => alertOn(id, "powered-off", { since });
  test("takes in what went down with it", () => {
    const problems = problemsIn({ rows: [deadHost, guest("db")], alerts: [poweredOff("db")] });
    expect(problems).toMatchObject([{ resource: { name: "barn" }, alerts: [{ kind: "powered-off" }] }]);
    expect(describe(problems[0])).toMatch(/^It is offline; down with it: db$/);
  });
  test("leaves out what was down before", () => {
    expect(told({ rows: [deadHost, guest("db", { status: "offline" })], alerts: [poweredOff("db", 1)] })).toHaveLength(
      2,
    );
  });
  test("does not name a local-only guest", () => {
    const problems = problemsIn({ rows: [deadHost, guest("ledger", LOCAL_ONLY)], alerts: [poweredOff("ledger")] });
    expect(problems.map(({ privacy }) => privacy).sort()).toEqual(["local-only", "shown"]);
    expect(describe(problems.find(({ privacy }) => privacy === "shown"))).not.toContain("ledger");
  });
});

test("a minor fault is told along with its resource's problem, and does not change its kind", () => {
  const stopped = row("vm", "db", { status: "offline", proxmox: { runtimeStatus: "stopped" } });
  const [problem, ...others] = problemsIn({ rows: [stopped], alerts: [alertOn("db", "snapshot-age")] });
  expect([problem.topic.check, problem.kind, describe(problem), others]).toEqual([
    "snapshot.old",
    "snapshot-age",
    "snapshot-age; Not running: stopped",
    [],
  ]);
});

test("a problem has the state of its least handled alert", () => {
  const stateOf = (...states) =>
    problemsIn({
      rows: [looping],
      alerts: states.map((state, index) => alertOn("web", "docker-container-state", { id: `${index}`, state })),
    })[0].state;
  expect([
    stateOf(),
    stateOf("suppressed", "open"),
    stateOf("suppressed", "acknowledged"),
    stateOf("suppressed"),
  ]).toEqual(["no_alert", "open", "acknowledged", "suppressed"]);
});

group("the ranking", () => {
  test("puts a dead host before a degraded pool, and both before one container", () => {
    const rows = [sick, pool([{ name: "sda", state: "FAULTED" }]), deadHost];
    expect(told({ rows }).map((line) => line.split(" ")[0])).toEqual(["host.down", "zfs.pool", "container.unhealthy"]);
  });
  test("puts what nobody has seen to before what someone has", () => {
    const alerts = [alertOn("barn", "connectivity", { state: "acknowledged" })];
    expect(told({ rows: [deadHost, sick], alerts })[0]).toMatch(/^container/);
  });
  test("does not give away what is wrong with a local-only resource", () => {
    const placeWith = (kind) => {
      const alerts = [alertOn("vault", kind, { severity: "critical" })];
      const rows = [row("agent", "vault", LOCAL_ONLY), sick, pool([{ name: "sda", state: "FAULTED" }])];
      return told({ rows, alerts }).findIndex((line) => line.includes("vault"));
    };
    expect(placeWith("connectivity")).toBe(placeWith("cpu"));
  });
  test("does not tell a local-only resource's alert from its reading by its place among equals", () => {
    const stopped = row("vm", "web", { proxmox: { runtimeStatus: "io-error" } });
    const placeWith = (fields, alerts) =>
      told({ rows: [row("vm", "vault", { ...LOCAL_ONLY, ...fields }), stopped], alerts }).findIndex((line) =>
        line.includes("vault"),
      );
    expect(placeWith({}, [alertOn("vault", "cpu", { severity: "critical" })])).toBe(
      placeWith({ proxmox: { runtimeStatus: "io-error" } }, []),
    );
  });
});

test("a filesystem keeps its handle when an alert about the sum of its VM's filesystems joins it", () => {
  const disks = [
    { mountpoint: "/", used: 50, total: 100, usage: 50 },
    { mountpoint: "/data", used: 9700, total: 10_000, usage: 97 },
  ];
  const rows = [row("vm", "db", { proxmox: { vmid: 101, disks }, metrics: { disk: { used: 9750, total: 10_100 } } })];
  const handlesWith = (alerts) => problemsIn({ rows, alerts }).map(handleOf);
  expect(handlesWith([])).toHaveLength(1);
  expect(handlesWith([alertOn("db", "disk")])).toEqual(handlesWith([]));
});

test("a finding about a store's capacity keeps its handle when an alert follows it", () => {
  const rows = [row("storage", "nfs", { storage: { type: "nfs" } })];
  const findings = [{ id: "f", subject: { id: "nfs" }, severity: "warning", title: "Filling", category: "capacity" }];
  const handlesWith = (alerts) => problemsIn({ rows, findings, alerts }).map(handleOf);
  expect(handlesWith([])).toHaveLength(1);
  expect(handlesWith([alertOn("nfs", "usage")])).toEqual(handlesWith([]));
});
