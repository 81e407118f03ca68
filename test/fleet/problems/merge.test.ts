import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { expectToolsToAgree } from "../../support/agreement.ts";
import { startFleet } from "../../support/fleet.ts";
import {
  container,
  dockerRow,
  expectCases,
  hoursAgo,
  itemsAmong,
  minutesAgo,
  object,
  ownedBy,
  pod,
} from "../../support/workloads.ts";

const alertOf = (kind, severity = "warning") => ({ kind: `docker-container-${kind}`, severity, message: kind });
const twoAlerts = { alert: alertOf("state"), moreAlerts: [alertOf("restart-loop", "critical")] };
const looping = container("ocr", "restarting", { oomKilled: true }, twoAlerts);

const evicted = (count) =>
  Array.from({ length: count }, (_, index) => {
    const why = { podReason: "Evicted", podMessage: `It used ${index}Mi`, podContainers: [] };
    return pod(`old-${index}`, "Failed", { ...why, ...ownedBy("ReplicaSet", `set-${index % 7}`) });
  });

function deployment(name, reason, namespace = "shop") {
  const short = { namespace, desiredReplicas: 2, labels: { app: name } };
  const backOff = { eventType: "Warning", reason: "BackOff", count: 9, createdAt: minutesAgo(1) };
  const resources = [
    object("replicaset", `${name}-7d`, "offline", { ...short, ...ownedBy("Deployment", name) }),
    object("deployment", name, "offline", short),
    pod(`${name}-7d-a`, "Running", { namespace, reason, ...ownedBy("ReplicaSet", `${name}-7d`) }),
    pod(`${name}-7d-b`, "Running", { namespace, reason, ...ownedBy("ReplicaSet", `${name}-7d`) }),
    object("service", `${name}-public`, "online", { namespace, selector: { app: name } }),
    object("endpoint-slice", `${name}-x`, "warning", { namespace, serviceName: `${name}-public`, endpointCount: 2 }),
    object("pod-disruption-budget", `${name}-pdb`, "offline", { namespace, expectedPods: 2, desiredHealthy: 1 }),
    object("event", `${name}.1`, "warning", {
      namespace,
      ...backOff,
      involvedKind: "Pod",
      involvedName: `${name}-7d-a`,
    }),
  ];
  return resources.map((each) => ({ ...each, id: `${each.id.slice(0, -1)}${namespace.length}` }));
}

const failing = [
  object("cronjob", "dump", "online", { schedule: "@daily", lastScheduleTime: hoursAgo(3) }),
  ...[3, 27].flatMap((hours) => [
    object("job", `dump-290000${hours}`, "offline", { failed: 1, startTime: hoursAgo(hours) }),
    pod(`dump-290000${hours}-x`, "Failed", { reason: "Error", ...ownedBy("Job", `dump-290000${hours}`) }),
  ]),
];

const api = dockerRow("docker-service", "api", "offline", { serviceId: "s1", desiredTasks: 2 });
const ofApi = { exitCode: 1, labels: { "com.docker.swarm.service.id": "s1" } };
const swarm = [
  api,
  dockerRow("docker-task", "api.1", "offline", { currentState: "rejected", error: "No such image" }, { parent: api }),
  ...["a", "b"].map((name) => container(`api.2.${name}`, "exited", ofApi, { alert: alertOf("state") })),
];

test("one cause is one item, which keeps the reason", async () => {
  const withoutDeployment = deployment("web", "CrashLoopBackOff").filter(({ type }) => type !== "k8s-deployment");
  const node = object("node", "n", "offline", { nodeUid: "u", nodeName: "n" });
  const stranded = ["a", "b"].map((name) => pod(name, "Unknown", { nodeName: "n" }));
  const row = { docker: { swarm: { nodeId: "w" } } };
  const machine = demoResource("barn", "agent", "docker", { status: "offline", row });
  const worker = dockerRow("docker-swarm-node", "worker", "offline", { nodeId: "w", currentState: "down" });
  await expectCases(await startFleet(), [
    ["a container with two alerts", looping, /^critical ocr: OOMKilled.*keeps restarting$/],
    ["the same between crashes", container("ocr", "running", {}, twoAlerts), /^critical ocr: restart-loop; state/],
    ["evicted pods", evicted(40), /^warning prod: 40 pods, such as old-0: Failed: Evicted/],
    ["a Deployment", deployment("web", "CrashLoopBackOff"), /^critical web: 0 of 2 .*2 pods.*CrashLoopBackOff/],
    ["out of memory", deployment("web", "OOMKilled"), /^critical web: OOMKilled[^;]*; 0 of 2/],
    ["an unlisted Deployment", withoutDeployment, /^critical web-7d: .*CrashLoopBackOff/],
    ["a CronJob", failing, /^warning dump: .*last run failed.*2 pods.*Error/],
    ["a Swarm service", swarm, /^critical api: 0 of 2 .*No such image/],
    ["pods on a node that is down", [node, ...stranded], /^critical n: .*NotReady.*down with it: a, b/],
    ["a swarm node and its machine", [machine, worker], /^critical barn: .*down with it: worker/],
  ]);
});

test("different causes stay different items", async () => {
  const namesakes = [...deployment("web", "Error"), ...deployment("web", "ErrImagePull", "staging")];
  const busy = { alert: { kind: "cpu", severity: "warning", message: "Busy" } };
  await expectCases(await startFleet(), [
    ["namesakes in two namespaces", namesakes, /web: .*Error/, /web: .*ErrImagePull/],
    ["a crash and a load", container("a", "restarting", {}, busy), /keeps restarting/, /Busy/],
  ]);
});

test("a question about a pod or a ReplicaSet shows the problem of its Deployment", async () => {
  const fleet = await startFleet();
  await itemsAmong(fleet, deployment("web", "CrashLoopBackOff"));
  for (const resourceId of ["web-7d-a", "web-7d"]) {
    const { problems } = await fleet.ask("get_resource", { resourceId });
    expect(problems).toMatchObject([{ on: "web", message: expect.stringContaining("CrashLoopBackOff") }]);
  }
});

test("a local-only pod's reason is not told under its Deployment", async () => {
  const fleet = await startFleet();
  const resources = deployment("web", "SecretReason").map((each) => ({ ...each, localOnly: each.type === "pod" }));
  const items = await itemsAmong(fleet, resources);
  expect(items[0]).toMatch(/^critical web: 0 of 2/);
  expect(JSON.stringify([items, await fleet.ask("find_resources")])).not.toContain("SecretReason");
});

async function itemsWithMuted(name, resources) {
  const fleet = await startFleet();
  fleet.world.operatorStates.set(resources.find((each) => each.name === name).id, { monitoringMode: "muted" });
  await itemsAmong(fleet, resources);
  return (await fleet.ask("get_attention")).items;
}

test("the item of a muted workload is muted, with all that follows from it", async () => {
  expect(await itemsWithMuted("web", deployment("web", "Error"))).toMatchObject([
    { resource: { name: "web" }, severity: "warning", state: "muted" },
  ]);
});

test("a muted member does not make its workload's item critical", async () => {
  const short = dockerRow("docker-service", "api", "warning", { serviceId: "s1", desiredTasks: 2, runningTasks: 1 });
  const unhealthy = container("api.1", "running", { health: "unhealthy", labels: ofApi.labels });
  expect(await itemsWithMuted("api.1", [short, unhealthy])).toMatchObject([{ severity: "warning", state: "no_alert" }]);
});

test("a muted workload does not hide that one of its claims is lost", async () => {
  const resources = [
    object("statefulset", "db", "offline", { desiredReplicas: 1 }),
    pod("db-0", "Pending", ownedBy("StatefulSet", "db")),
    object("persistent-volume-claim", "data-db-0", "offline", { phase: "Lost" }),
  ];
  expect(await itemsWithMuted("db", resources)).toMatchObject([{ severity: "critical", state: "no_alert" }]);
});

test("the tools agree about merged problems", async () => {
  const fleet = await startFleet();
  await itemsAmong(fleet, [looping, ...evicted(11), ...deployment("web", "Error"), ...failing, ...swarm]);
  await expectToolsToAgree(fleet);
});

test("the handle of a merged item changes all its alerts", async () => {
  const fleet = await startFleet();
  await itemsAmong(fleet, [looping, ...swarm]);
  for (const { alert } of (await fleet.ask("get_attention")).items)
    await fleet.ask("update_alert", { alert, change: "acknowledge" });
  expect(fleet.pulse.writes()).toHaveLength(4);
});
