// What a symptom carries beside its words: when it began, its count of errors, its advice, and its account of a backup.
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/time.ts";
import { guestKey } from "../../../src/fleet/model/platform-ids.ts";
import {
  backedUp,
  copy,
  job,
  NODE,
  nightly,
  pbsCopy,
  posture,
  record,
  task,
  WEB,
} from "../../support/backup-records.ts";
import { ago, inWords, NOW, only, problemsIn, riskOf, row, STALE, symptomsIn } from "../../support/checks.ts";
import { among, container, event, object, pod } from "../../support/container-rows.ts";
import { configured, datastore, pbsTask, pbsWith } from "../../support/pbs.ts";

const foundBy = (id, given) => symptomsIn(given).filter(({ check }) => check === id);
const hoursAgo = (hours) => NOW - hours * HOUR;
const IN_SERVICE = { labels: { "com.docker.swarm.service.id": "s1" } };

describe("a fault began", () => {
  const ended = (exitCode, age, fields = {}) => [
    container("web", "exited", { exitCode, finishedAt: ago(age), ...fields }),
    age,
  ];
  const jobOf = (fields) => [object("job", "dump", { startTime: ago(HOUR), ...fields }), HOUR];
  const probe = { available: false, consecutiveFailures: 3, lastSuccess: ago(HOUR) };

  test.each([
    ["a crash", "container.down", ...ended(1, HOUR)],
    ["an old crash", "container.down", ...ended(1, 40 * DAY)],
    ["an old task", "container.down", ...ended(0, HOUR, IN_SERVICE)],
    ["a task that failed", "container.down", ...ended(1, MINUTE, IN_SERVICE)],
    ["a failed Job", "kubernetes.job", ...jobOf({ failed: 1 })],
    ["a Job with no pod", "kubernetes.job", ...jobOf({})],
    ["a silent cluster", "host.down", row("k8s-cluster", "prod", STALE), 10 * MINUTE],
    ["a failing check", "probe.failing", row("network-endpoint", "site", { availability: probe }), HOUR],
    ["a clone", "host.identity", row("agent", "one", { agent: { identityConflict: { firstSeen: ago(HOUR) } } }), HOUR],
  ])("when its row says: %s", (_title, check, given, age) => {
    expect(foundBy(check, among(given))).toMatchObject([{ since: NOW - age }]);
  });
});

test("a disk's errors are the sum of the counters that only rise", () => {
  const smart = {
    reallocatedSectors: 1,
    pendingSectors: 2,
    offlineUncorrectable: 4,
    mediaErrors: 8,
    udmaCrcErrors: 16,
  };
  const physicalDisk = {
    health: "FAILED",
    smart: { ...smart, powerOnHours: 99 },
    risk: riskOf(["pending_sectors", "warning", "Pending"]),
  };
  const symptoms = foundBy("disk.health", only("physical_disk", { status: "offline", physicalDisk }));
  expect(symptoms.map(({ errors }) => errors)).toEqual([31, 31]);
});

describe("a container", () => {
  const first = (...fields) => symptomsIn(among(container("web", ...fields)))[0];

  test.each([
    ["exited", { exitCode: 1 }],
    ["running", { health: "unhealthy" }],
  ])("that is %s is looked at in Pulse only if Pulse has its log", (state, fields) => {
    expect(first(state, fields).advice).toBeUndefined();
    expect(first(state, { ...fields, failureLog: { lines: ["x"] } }).advice.next).toContain("in Pulse");
  });

  test("says more than its alert if it has an exit code or a probe", () => {
    const unhealthy = { health: "unhealthy" };
    const symptoms = [
      first("exited", { exitCode: 1 }),
      first("running", { ...unhealthy, healthProbe: {} }),
      first("running", unhealthy),
    ];
    expect(symptoms.map(({ addsToAlert }) => addsToAlert)).toEqual([true, true, false]);
  });

  test("that runs on after a kill is slow, and is down only if it keeps restarting", () => {
    expect(first("running", { oomKilled: true })).toMatchObject({
      effects: ["slow"],
      advice: { command: expect.stringContaining("stats") },
    });
    expect(first("running", { oomKilled: true, restartCount: 9, startedAt: ago(1000) }).effects).toEqual(["down"]);
  });

  test.each(["stopped", "created", "dead"])("that has been %s for months is only left over", (state) => {
    expect(first(state, { exitCode: 1, finishedAt: ago(40 * DAY) }).rule).toBe("leftOver");
  });
});

test("a pool's state is said in place of its other symptoms, and corrupt data has advice of its own", () => {
  const ofPool = (zfsPool) =>
    foundBy("zfs.pool", only("storage", { storage: { type: "zfspool", zfsPool: { name: "tank", ...zfsPool } } }))[0];
  const pools = [{ state: "DEGRADED" }, { state: "FAULTED" }, { state: "ONLINE", status: "data corruption" }].map(
    ofPool,
  );
  expect(pools).toMatchObject([
    { headline: true },
    { headline: true },
    { headline: true, advice: { command: "zpool status -v {pool}" } },
  ]);
});

test.each([
  ["host.down", row("vm", "one", { kubernetes: { nodeUid: "u" } }), "kubectl describe node"],
  ["store.down", row("storage", "one", { proxmox: {}, storage: { enabled: true, active: false } }), "pvesm status"],
  ["kubernetes.pod", pod("p", "Running", { reason: "Error" }), "describe pod"],
])("a rule of %s has a command of its own", (check, given, command) => {
  expect(foundBy(check, among(given))[0].advice.command).toContain(command);
});

describe("Pulse's status", () => {
  const told = (given) =>
    symptomsIn(among(given))
      .filter(({ check }) => check.startsWith("resource."))
      .map(inWords);
  const ofDocker = (type, status, docker) => row(type, "one", { status, docker });

  test.each(["app-container", "pod", "docker-task", "k8s-job", "k8s-namespace", "network-share"])(
    "offline is no failure of a %s",
    (type) => {
      expect(told(row(type, "one", { status: "offline" }))).toEqual(["info minor: Not running"]);
    },
  );

  test.each(["deployment", "replicaset", "statefulset", "daemonset", "pod-disruption-budget"])(
    "unknown is usual for an idle %s",
    (type) => {
      expect(told(object(type, "one", {}, "unknown"))).toEqual([]);
      expect(told(row(`k8s-${type}`, "one", { status: "unknown" }))).toEqual([
        "unknown: Pulse does not know its state",
      ]);
    },
  );

  test.each([
    ["an idle service", ofDocker("docker-service", "unknown", { mode: "replicated" })],
    ["a Swarm job", ofDocker("docker-service", "warning", { mode: "replicated-job" })],
    ["a drained node", ofDocker("docker-swarm-node", "warning", { availability: "Drain" })],
    ["a task that has ended", ofDocker("docker-task", "offline", { currentState: "shutdown" })],
    ["a task's container", ofDocker("docker-task", "offline", { containerState: "exited" })],
    ["a Job", object("job", "one", { succeeded: 1 }, "offline")],
    ["an empty slice", object("endpoint-slice", "one", {}, "offline")],
    ["a suspended CronJob", object("cronjob", "one", { suspend: true }, "warning")],
    [
      "a pod with a container that has done its work",
      object(
        "pod",
        "one",
        { podPhase: "Running", podContainers: [{ ready: true }, { reason: "Completed" }] },
        "warning",
      ),
    ],
    [
      "a suspended CronJob that is offline",
      object("cronjob", "one", { suspend: true }, "offline"),
      "warning: It is offline",
    ],
    [
      "a node of which nothing is known",
      row("docker-swarm-node", "one", { status: "warning" }),
      "warning: Pulse marks it warning",
    ],
    [
      "an object with a message",
      object("configmap", "one", { message: "Odd" }, "unknown"),
      "unknown: Pulse does not know its state: Odd",
    ],
    ["a Proxmox network", row("network", "one", { status: "offline", proxmox: {} }), "warning: It is offline"],
  ])("of %s", (_title, given, ...expected) => {
    expect(told(given)).toEqual(expected);
  });
});

describe("a Warning event", () => {
  const ruleOf = (reason, involved, ...rows) =>
    foundBy("kubernetes.event", among(event(reason, involved), rows))[0].rule;

  test.each([
    ["FailedGetResourceMetric", "past"],
    ["FailedToUpdateEndpoint", "past"],
    ["FailedToUpdateEndpointSlices", "past"],
    ["ImageBackOff", "current"],
    ["UnhealthyDisk", "current"],
  ])("that came once with the reason %s is %s", (reason, rule) => {
    expect(ruleOf(reason, "Service web")).toBe(rule);
  });

  test.each([
    ["Job", "job"],
    ["CronJob", "cronjob"],
    ["PersistentVolumeClaim", "persistent-volume-claim"],
  ])("about a listed %s only adds a reason to what the row says", (kind, type) => {
    expect(ruleOf("Failed", `${kind} x`, object(type, "x"))).toBe("past");
  });
});

describe("get_backup_status is told", () => {
  const failing = (age, error = "timed out") => task(age, "error", error);
  const dying = (age) => job(age, "storage is offline", 0.1);
  const ofLaptop = (age, details = {}) =>
    record(age, {
      provider: "proxmox-pbs",
      subjectRef: { type: "proxmox-guest", name: "laptop" },
      details: { backupType: "host", vmid: "laptop", ...details },
    });

  test("of failures for one reason as one, with their count and the time of the first", () => {
    const ended = (age) => hoursAgo(age) + 5 * MINUTE;
    const [timedOut, other] = foundBy(
      "backup.failed",
      backedUp([failing(5), failing(29), failing(53), failing(77, "no space")]),
    );
    expect(timedOut).toMatchObject({
      since: ended(53),
      variant: "timed out",
      topic: { about: "web", part: undefined },
      subject: { name: "100" },
    });
    expect(timedOut.backup).toEqual({
      problem: "failed",
      reason: "timed out",
      kind: "backup",
      at: ended(5),
      succeededSince: false,
      count: 3,
    });
    expect([other.backup.reason, other.backup.count]).toEqual(["no space", undefined]);
  });

  test("of a job under its node", () => {
    const expected = { subject: { name: "pve" }, backup: { kind: "job", host: "pve" } };
    expect(foundBy("backup.job", backedUp([dying(5)]))).toMatchObject([{ ...expected, topic: { about: "pve" } }]);
    expect(foundBy("backup.failed", backedUp([dying(5)]))).toEqual([]);
  });

  test("that a failure has been made up for", () => {
    expect(foundBy("backup.past-failure", backedUp([failing(29), task(5), copy(5)]))).toMatchObject([
      { backup: { succeededSince: true } },
    ]);
  });

  test("when the backups that have stopped last succeeded", () => {
    const stale = { since: hoursAgo(76), backup: { problem: "stale", lastSuccessAt: hoursAgo(100) } };
    expect(foundBy("backup.stale", backedUp(nightly(7, 100)))).toMatchObject([stale]);
    expect(foundBy("backup.stale", backedUp(nightly(7, 100, (age) => ofLaptop(age))))).toMatchObject([
      {
        ...stale,
        subject: { name: "laptop" },
        topic: { check: "backup.stale", about: "laptop" },
        explainedBy: [{ check: "backup.failed", about: "laptop" }],
      },
    ]);
  });

  test("of the store that goes without, which leaves the guest a good copy", () => {
    expect(foundBy("backup.stale", backedUp([nightly(30, 5), nightly(7, 78, pbsCopy)]))).toMatchObject([
      { variant: "vault/main", effects: [], backup: { lastSuccessAt: hoursAgo(78) } },
    ]);
  });

  test("that an unverified copy may still be good", () => {
    const postures = [
      posture("attention", 5, { coverage: "complete", verification: "stale", lastVerifiedAt: ago(60 * DAY) }),
    ];
    expect(
      foundBy("backup.doubtful", backedUp(nightly(7, 5, pbsCopy), { postures, verifyingServers: ["vault"] })),
    ).toMatchObject([
      {
        rule: "unverified",
        effects: [],
        advice: { next: expect.stringContaining("verify job") },
        backup: { lastSuccessAt: hoursAgo(5) },
      },
    ]);
  });

  test.each([
    ["protected", "not_in_inventory"],
    ["attention", "attention"],
  ])("of a deleted guest that Pulse calls %s", (state, problem) => {
    const given = backedUp([copy(5)], { rows: [{ ...NODE, name: "first" }], postures: [posture(state, 5)] });
    expect(foundBy("backup.orphaned", given)).toMatchObject([
      { backup: { problem, host: "first", lastSuccessAt: hoursAgo(5) } },
    ]);
  });

  test("of a failing replication under its guest and its target", () => {
    const replication = [
      { guestKey: guestKey("lab", "100"), guestName: "web", target: "pve2", error: "no route", lastSync: 5 },
    ];
    expect(symptomsIn({ rows: [NODE, WEB], replication })).toMatchObject([
      {
        topic: { about: "web", part: "pve2" },
        subject: { name: "web" },
        variant: "no route",
        backup: { problem: "replication_failed", lastSuccessAt: 5 },
      },
    ]);
  });

  test.each([
    ["WARNINGS: 1", { problem: "warning", kind: "job", host: "vault", at: hoursAgo(2) }],
    ["no warning given", { problem: "failed", kind: "job", host: "vault", at: hoursAgo(2) }],
    ["unknown", undefined],
  ])("of a PBS's job that ended with %j", (status, backup) => {
    const rows = [
      pbsWith({ jobHealthEvidence: [configured("verify", "v1"), pbsTask("verify", "main:v1", 2, status)] }),
      datastore("main"),
    ];
    expect(foundBy("pbs.job", { rows }).map((each) => [each.topic, each.backup])).toEqual([
      [{ check: "pbs.job", about: "vault", part: "verify:v1" }, backup],
    ]);
  });
});

describe("a guest's backups are told under its node's job", () => {
  const died = (age, minutes = 30) => job(age, "storage is offline", minutes);
  const checks = (points, options = {}) =>
    problemsIn(backedUp(points, options))
      .map(({ topic }) => topic.check)
      .filter((check) => check !== "backup.unseen")
      .sort();
  const MOVED = { rows: [NODE, { ...WEB, proxmox: { ...WEB.proxmox, nodeName: "other" } }] };

  test("if its task failed within a job that died, on the node that it is still on", () => {
    expect(checks([died(5), task(5, "timed out")])).toEqual(["backup.job"]);
    expect(checks([died(5), task(3, "timed out")])).toEqual(["backup.failed", "backup.job"]);
    expect(checks([died(5), task(5, "timed out")], MOVED)).toEqual(["backup.failed", "backup.job"]);
  });

  test("if they stopped when the job began to die, and not long before", () => {
    expect(checks([nightly(4, 5, died), nightly(7, 101)])).toEqual(["backup.job"]);
    expect(checks([died(5), nightly(7, 245)])).toEqual(["backup.job", "backup.stale"]);
  });
});

test("a disk's errors include those that only its platform counts", () => {
  const physicalDisk = { health: "FAILED", smart: { mediaErrors: 1 }, errorCount: 2 };
  expect(foundBy("disk.health", only("physical_disk", { status: "offline", physicalDisk }))).toMatchObject([
    { errors: 3 },
  ]);
});

test("a guest that has never had a backup is told under its failing one", () => {
  const problems = problemsIn(backedUp([task(5, "timed out")], { postures: [posture("unprotected")] }));
  expect(problems).toMatchObject([{ topic: { check: "backup.failed" }, symptoms: [{}, { check: "backup.none" }] }]);
});

test("a container that was killed for its memory long ago is only left over, even with a clean exit code", () => {
  const killed = container("web", "exited", { oomKilled: true, finishedAt: ago(40 * DAY) });
  expect(foundBy("container.down", among(killed))).toMatchObject([{ rule: "leftOver" }]);
});

test("a Service with no endpoint is a fault where only a pod fits its selector", () => {
  const labels = { app: "web" };
  const slice = object("endpoint-slice", "web-x1", { serviceName: "web" });
  const given = among(object("service", "web", { selector: labels }), slice, pod("p", "Pending", { labels }));
  expect(foundBy("kubernetes.service", given)).toMatchObject([{ rule: "none" }, { rule: "none" }]);
});
