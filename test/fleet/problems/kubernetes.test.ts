import fc from "fast-check";
import { expect, test } from "vitest";
import { longestGapOf } from "../../../src/fleet/analysis/cron.ts";
import { startFleet } from "../../support/fleet.ts";
import "../../support/seed.ts";
import {
  cluster,
  expectCases,
  hoursAgo,
  itemsAmong,
  minutesAgo,
  object,
  ownedBy,
  pod,
} from "../../support/workloads.ts";

const HOUR = 3_600_000;
const claim = (status, phase, fields = {}) => object("persistent-volume-claim", "data", status, { phase, ...fields });
const job = (name, status, fields) => object("job", name, status, { desiredReplicas: 1, ...fields });
const cronJob = (fields, name = "dump") => object("cronjob", name, "online", { schedule: "0 2 * * *", ...fields });
const ran = (scheduled, succeeded) => ({
  lastScheduleTime: hoursAgo(scheduled),
  lastSuccessfulTime: hoursAgo(succeeded),
});
const service = (name) => object("service", name, "online", { selector: { app: name } });
const slice = (name, serviceName, counts) => object("endpoint-slice", name, "warning", { serviceName, ...counts });
const quota = (hard, used) => object("resource-quota", "q", "online", { hard, used });
const autoscaler = (fields, name = "hpa") => object("horizontal-pod-autoscaler", name, "online", fields);
const replicas = (desiredReplicas, readyReplicas, updatedReplicas) => ({
  desiredReplicas,
  readyReplicas,
  updatedReplicas,
});
const lateClass = object("storage-class", "late", "online", { volumeBindingMode: "WaitForFirstConsumer" });
function event(name, reason, involved, fields = {}) {
  const [involvedKind, involvedName] = involved.split(" ");
  const row = { eventType: "Warning", reason, involvedKind, involvedName, createdAt: minutesAgo(2), ...fields };
  return object("event", name, "warning", row);
}

test("each way in which a pod or a workload can be broken is an item with its reason", async () => {
  const unplaced = { podContainers: [], podMessage: "0/3 nodes are available" };
  const misplaced = { desiredNumberScheduled: 2, numberReady: 2, numberMisscheduled: 1 };
  await expectCases(await startFleet(), [
    ["a crash loop", pod("p", "Running", { reason: "CrashLoopBackOff" }), /^warning p: .*CrashLoopBackOff/],
    ["between crashes", pod("p", "Running", { restarts: 90 }), /^warning p: .*90 times in 2d/],
    ["out of memory", pod("p", "Running", { reason: "OOMKilled" }), /^warning p: OOMKilled/],
    ["a bad image", pod("p", "Pending", { reason: "ErrImagePull", createdAt: minutesAgo(1) }), /Pending: ErrImagePull/],
    ["no place", pod("p", "Pending", unplaced), /^warning p: Pending \(0\/3 nodes/],
    ["failed", pod("p", "Failed", { reason: "Error" }), /^warning p: Failed: Error/],
    ["a new phase", pod("p", "Dozing"), /^unknown p: .*"Dozing"/],
    ["no replica", object("statefulset", "db", "offline", replicas(2)), /^critical db: 0 of 2/],
    ["a stuck rollout", object("deployment", "web", "online", replicas(3, 3, 1)), /^warning web: .*rollout.*1 of 3/],
    ["misplaced", object("daemonset", "logs", "warning", misplaced), /^warning logs: .*1 pod on nodes/],
    ["a node", object("node", "n", "offline", { nodeUid: "u" }), /^critical n: .*NotReady/],
  ]);
});

test("a failed run is an item until a later run succeeds", async () => {
  const failed = job("dump-29000001", "offline", { failed: 4, startTime: hoursAgo(30) });
  const itsPod = pod("dump-29000001-x", "Failed", { reason: "Error", ...ownedBy("Job", failed.name) });
  const succeeded = (hours) => job("dump-29000002", "online", { succeeded: 1, startTime: hoursAgo(hours) });
  await expectCases(await startFleet(), [
    ["alone", failed, /^warning dump-29000001: The Job failed \(4 failed attempts/],
    ["after a success", [failed, succeeded(50)], /The Job failed/],
    ["before a success", [failed, itsPod, succeeded(6)]],
    ["before a success of its CronJob", [failed, itsPod, cronJob(ran(6, 5.9))]],
    [
      "before another Job's success",
      [failed, job("other", "online", { succeeded: 1, startTime: hoursAgo(1) })],
      /failed/,
    ],
    ["failing again and again", job("j", "offline", { failed: 5, active: 1 }), /^warning j: .*trying again/],
    ["without a pod", job("j", "unknown", { startTime: hoursAgo(1) }), /^warning j: .*no pod running/],
    ["a CronJob's last run", cronJob(ran(6, 78)), /^warning dump: .*last run failed.*3d ago/],
    ["never", cronJob({ lastScheduleTime: hoursAgo(6) }), /never succeeded/],
    ["no longer started", cronJob(ran(78, 77.9)), /^warning dump: .*missed its runs/],
    ["hanging", cronJob({ ...ran(54, 78), active: 1 }), /^warning dump: .*is running, but/],
    ["an unreadable schedule", cronJob({ ...ran(6, 5.9), schedule: "often" }), /^unknown dump: .*"often"/],
  ]);
});

test("each way in which the other objects can be broken is an item with its reason", async () => {
  const waiting = claim("warning", "Pending", { storageClass: "late" });
  const refused = event("e", "ProvisioningFailed", "PersistentVolumeClaim data");
  const budget = { expectedPods: 3, desiredHealthy: 2, currentHealthy: 1 };
  await expectCases(await startFleet(), [
    ["a lost claim", claim("offline", "Lost"), /^critical data: The claim is Lost/],
    ["a pending claim", claim("warning", "Pending"), /^warning data: The claim is Pending/],
    ["a claim that was refused", [lateClass, waiting, refused], /^warning data: .*Pending.*ProvisioningFailed/],
    ["a new phase", claim("unknown", "Misplaced"), /^unknown data: .*"Misplaced"/],
    ["a failed volume", object("persistent-volume", "pv", "offline", { phase: "Failed" }), /^warning pv: .*Failed/],
    ["a namespace", object("namespace", "old", "offline", { phase: "Terminating" }), /^warning old: .*Terminating/],
    ["no ready endpoint", [service("s"), slice("s-1", "s", { endpointCount: 2 })], /^warning s: .*no ready endpoint/],
    ["a selector that fits nothing", [service("s"), slice("s-1", "s", {})], /^warning s: .*selector/],
    ["a count used up", quota({ pods: "10", cpu: "4" }, { pods: "10", cpu: "1" }), /used up.*\(pods 10 of 10\)/],
    ["in other units", quota({ cpu: "2", memory: "1Gi" }, { cpu: "2000m", memory: "1024Mi" }), /cpu.*memory/],
    ["a budget", object("pod-disruption-budget", "b", "warning", budget), /^warning b: .*needs 2.*has 1/],
    ["at its maximum", autoscaler({ maxReplicas: 5, currentReplicas: 5, desiredReplicas: 5 }), /maximum of 5/],
    ["without replicas", autoscaler({ maxReplicas: 5, desiredReplicas: 2 }), /has none/],
    ["a grave event", event("e", "SystemOOM", "Node n", { message: "victim: java" }), /SystemOOM.*Node n: victim/],
    ["a lasting event", event("e", "Unhealthy", "Pod p", { count: 40 }), /^warning e: .*Unhealthy.*40 times/],
  ]);
});

test("a Warning event counts where the row of its object cannot show the trouble", async () => {
  await expectCases(await startFleet(), [
    ["a CronJob", [cronJob({}), event("e", "FailedCreate", "CronJob dump")], /^warning dump: .*FailedCreate/],
    [
      "a claim",
      [claim("online", "Bound"), event("e", "VolumeResizeFailed", "PersistentVolumeClaim data")],
      /^warning data: .*VolumeResizeFailed/,
    ],
  ]);
});

test("a question about a node shows the one Warning event that it has", async () => {
  const fleet = await startFleet();
  const node = object("node", "n", "online", { nodeUid: "u", nodeName: "n", ready: true });
  await itemsAmong(fleet, [node, event("e", "SystemOOM", "Node n")]);
  const { problems } = await fleet.ask("get_resource", { resourceId: node.id });
  expect(problems).toMatchObject([{ message: expect.stringContaining("SystemOOM") }]);
});

test("a node that Pulse lists as a guest is judged as a node too", async () => {
  const node = { ...object("node", "n", "online", { nodeUid: "u" }), type: "vm" };
  expect(await itemsAmong(await startFleet(), [node])).toContainEqual(expect.stringMatching(/^critical n: .*NotReady/));
});

/** The row as Pulse has it six hours after its agent's last report. */
function silent(resource) {
  const sourceStatus = { kubernetes: { status: "stale", lastSeen: hoursAgo(6) } };
  return { ...resource, status: "warning", row: { ...resource.row, sourceStatus } };
}

test("a CronJob has not missed the runs that a silent agent has not reported", async () => {
  const { ask, world } = await startFleet();
  world.resources = [silent(cronJob({ ...ran(6.5, 6.4), schedule: "@hourly" }))];
  expect((await ask("get_attention", { resourceId: "dump" })).items).toEqual([]);
});

test("a cluster whose agent is silent is one item, and not one for each node", async () => {
  const { ask, world } = await startFleet();
  const nodes = ["a", "b"].map((name) => object("node", name, "online", { nodeUid: name, ready: true }));
  world.resources = [cluster, ...nodes].map(silent);
  world.findings.length = 0;
  expect((await ask("get_attention")).items).toMatchObject([
    { resource: { name: "prod" }, message: expect.stringContaining("agent has stopped reporting") },
  ]);
});

test("a healthy cluster gives no item", async () => {
  const justNow = { createdAt: minutesAgo(1), reason: "ContainerCreating" };
  const withSidecar = [{ ready: true }, { state: "terminated", reason: "Completed" }];
  const resources = [
    object("node", "n1", "online", { nodeUid: "1", nodeName: "n1", ready: true }),
    object("node", "cordoned", "warning", { nodeUid: "2", nodeName: "n2", ready: true, unschedulable: true }),
    object("namespace", "shop", "online", { phase: "Active" }),
    // A rollout is under way.
    object("deployment", "web", "online", replicas(3, 3, 1)),
    object("replicaset", "web-old", "online", { ...replicas(3, 3), ...ownedBy("Deployment", "web") }),
    object("replicaset", "web-new", "offline", { ...replicas(1), ...ownedBy("Deployment", "web") }),
    pod("web-new-a", "Pending", { ...justNow, ...ownedBy("ReplicaSet", "web-new") }),
    pod("web-old-a", "Running", { restarts: 6, ...ownedBy("ReplicaSet", "web-old") }),
    service("web"),
    slice("web-4", "web", { endpointCount: 3, readyEndpointCount: 3 }),
    slice("web-6", "web", {}),
    // This one is scaled to zero, so Pulse lists only its ReplicaSet.
    object("replicaset", "idle-1", "unknown", { labels: { app: "idle" }, ...ownedBy("Deployment", "idle") }),
    service("idle"),
    slice("idle-1", "idle", {}),
    object("service", "external", "online"),
    object("ingress", "shop", "online"),
    object("statefulset", "db", "online", replicas(3, 3, 1)),
    object("daemonset", "gpu", "unknown"),
    pod("done", "Succeeded", { reason: "Completed" }),
    pod("helper", "Running", { podContainers: withSidecar }),
    job("second-try", "offline", { failed: 1, succeeded: 1, completionTime: hoursAgo(1) }),
    pod("second-try-a", "Failed", { reason: "Error", ...ownedBy("Job", "second-try") }),
    job("busy", "warning", { active: 1, startTime: hoursAgo(1) }),
    cronJob(ran(20, 19.9)),
    cronJob({ ...ran(0.1, 24), active: 1 }, "running-now"),
    cronJob({ ...ran(70, 69.9), schedule: "0 2 * * MON-FRI" }, "weekdays"),
    cronJob({ ...ran(700, 699), schedule: "@monthly" }, "monthly"),
    cronJob({ ...ran(700, 900), suspend: true }, "suspended"),
    cronJob({}, "not-yet-due"),
    lateClass,
    claim("warning", "Pending", { storageClass: "late" }),
    object("persistent-volume", "kept", "warning", { phase: "Released" }),
    quota({ memory: "1Gi", cpu: "2", "services.nodeports": "0" }, { memory: "1000Mi", cpu: "900m" }),
    object("pod-disruption-budget", "db", "online", { expectedPods: 1, desiredHealthy: 1, currentHealthy: 1 }),
    autoscaler({ minReplicas: 2, maxReplicas: 2, currentReplicas: 2, desiredReplicas: 2 }, "fixed"),
    autoscaler({ maxReplicas: 9, currentReplicas: 3, desiredReplicas: 4 }),
    event("e1", "Unhealthy", "Pod web-old-b", { count: 2 }),
    event("e2", "FailedCreate", "ReplicaSet web-old", { createdAt: hoursAgo(3) }),
    object("event", "e3", "online", { eventType: "Normal", reason: "Pulled" }),
    ...["configmap", "secret", "role", "network-policy", "limit-range"].map((type) => object(type, type, "online")),
  ];
  expect(await itemsAmong(await startFleet(), resources)).toEqual([]);
});

test("get_resource gives the facts behind a judgement", async () => {
  const fleet = await startFleet();
  const times = ran(6, 78);
  const cases = [
    [cronJob(times), { schedule: "0 2 * * *", lastSucceededAt: times.lastSuccessfulTime.replace(/\.\d+/, "") }],
    [job("j", "offline", { failed: 2 }), { runs: "0 succeeded, 2 failed, 0 active" }],
    [pod("p", "Running", { reason: "OOMKilled" }), { oomKilled: true, containers: ["app is not ready: OOMKilled"] }],
    [quota({ cpu: "8", pods: "4" }, { cpu: "1", pods: "3" }), { limits: ["pods 3 of 4", "cpu 1 of 8"] }],
  ];
  await itemsAmong(
    fleet,
    cases.map(([resource]) => resource),
  );
  for (const [{ id }, facts] of cases)
    expect((await fleet.ask("get_resource", { resourceId: id })).facts).toMatchObject(facts);
});

test.each([
  ["*/15 * * * *", 0.25],
  ["0 9-17 * * *", 16],
  ["0 2 * * 1-5", 72],
  ["CRON_TZ=Asia/Tokyo 0 2 * * sun", 168],
  ["0 0 1 * mon", 168],
  ["@monthly", 31 * 24],
  ["@every 1h30m", 1.5],
  ["0 0 31 2 *", Infinity],
])("the schedule %s goes at most %d hours without a run", (schedule, hours) => {
  expect(longestGapOf(schedule)).toBe(hours * HOUR);
});

test("any text is a schedule with a gap, or no schedule", () => {
  const field = fc.stringMatching(/^[\d*/,-]{1,4}$/);
  const schedule = fc.array(fc.oneof(field, fc.constant("*")), { minLength: 4, maxLength: 6 });
  const property = fc.property(schedule, (fields) => {
    expect(longestGapOf(fields.join(" ")) ?? 60_000).toBeGreaterThanOrEqual(60_000);
  });
  fc.assert(property);
});

test.each([
  [199, "current"],
  [200, "partial"],
  [201, "current"],
])("a cluster with %i pods, where its agent stops at 200, has the coverage %s", async (count, coverage) => {
  const { world, ask } = await startFleet();
  const pods = Array.from({ length: count }, (_, index) => pod(`web-${index}`, "Running"));
  world.resources.splice(0, Infinity, cluster, ...pods);
  expect((await ask("get_attention")).coverage).toBe(coverage);
});
