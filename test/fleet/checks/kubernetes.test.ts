import { expect, test } from "vitest";
import { startFleet } from "../../support/fleet.ts";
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

test("an event joins its object, and a node that is NotReady is critical", async () => {
  const waiting = claim("warning", "Pending", { storageClass: "late" });
  const refused = event("e", "ProvisioningFailed", "PersistentVolumeClaim data");
  await expectCases(await startFleet(), [
    ["a node", object("node", "n", "offline", { nodeUid: "u" }), /^critical n: .*NotReady/],
    ["a claim that was refused", [lateClass, waiting, refused], /^warning data: .*Pending.*ProvisioningFailed/],
    ["no ready endpoint", [service("s"), slice("s-1", "s", { endpointCount: 2 })], /^warning s: .*no ready endpoint/],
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

test("a healthy but untidy cluster gives no item", async () => {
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
    event("e4", "DNSConfigForming", "Pod coredns-x", { count: 90_000 }),
    event("e5", "Unhealthy", "Pod slow-x", { count: 60, firstSeen: hoursAgo(700) }),
    event("e6", "FailedKillPod", "Pod gone-x"),
    // Left over from a node's reboot, from an installation, and from a monitoring chart.
    pod("web-old-c", "Failed", {
      podReason: "Terminated",
      createdAt: hoursAgo(900),
      ...ownedBy("ReplicaSet", "web-old"),
    }),
    job("install", "offline", { failed: 7, startTime: hoursAgo(3000) }),
    object("service", "kube-etcd", "online", { selector: { component: "etcd" }, clusterIp: "None" }),
    slice("kube-etcd-1", "kube-etcd", {}),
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
  [199, "current"],
  [200, "partial"],
  [201, "current"],
])("a cluster with %i pods, where its agent stops at 200, has the coverage %s", async (count, coverage) => {
  const { world, ask } = await startFleet();
  const pods = Array.from({ length: count }, (_, index) => pod(`web-${index}`, "Running"));
  world.resources.splice(0, Infinity, cluster, ...pods);
  expect((await ask("get_attention")).coverage).toBe(coverage);
});

test.each([
  [[], "check its role"],
  [
    Array.from({ length: 200 }, (_, index) => object("event", `e${index}`, "online", { eventType: "Normal" })),
    "first 200",
  ],
])("what a cluster's agent leaves out is named: %#", async (objects, words) => {
  const { world, ask } = await startFleet();
  world.resources.splice(0, Infinity, cluster, ...objects);
  expect((await ask("get_attention")).notCovered).toContainEqual(expect.stringContaining(words));
});
