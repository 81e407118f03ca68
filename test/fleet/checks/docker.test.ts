import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { names, startFleet } from "../../support/fleet.ts";
import { container, dockerRow, expectCases, hoursAgo, itemsAmong, minutesAgo } from "../../support/workloads.ts";

const service = (status, fields) => dockerRow("docker-service", "api", status, { serviceId: "s1", ...fields });
const updated = (serviceUpdate) => service("online", { desiredTasks: 2, runningTasks: 2, serviceUpdate });
const swarmNode = (status, fields) => dockerRow("docker-swarm-node", "n1", status, { nodeId: "n1", ...fields });
const host = (docker) => demoResource("barn", "agent", "docker", { row: { docker } });

test("a container that is out of memory and unhealthy is one item, and clones of an engine are another", async () => {
  await expectCases(await startFleet(), [
    ["both", container("a", "running", { oomKilled: true, health: "unhealthy" }), /^critical a: OOMKilled.*unhealthy/],
    ["clones", host({ identityConflict: { hostnames: ["a", "b"] } }), /^warning barn: Several machines/],
  ]);
});

test("a task that ran out of memory is an item for an hour, though Swarm has replaced it", async () => {
  const whole = service("online", { desiredTasks: 1, runningTasks: 1 });
  const labels = { "com.docker.swarm.service.id": "s1" };
  const killed = (finishedAt) => container("api.1", "exited", { oomKilled: true, exitCode: 137, finishedAt, labels });
  await expectCases(await startFleet(), [
    ["just now", [whole, killed(minutesAgo(5))], /^warning api.1: OOMKilled/],
    ["yesterday", [whole, killed(hoursAgo(20))]],
  ]);
});

test("a healthy but untidy Docker host gives no item", async () => {
  const resources = [
    container("web", "running", { health: "healthy", restartCount: 7, exitCode: 1, startedAt: hoursAgo(30) }),
    container("fresh", "running", { health: "starting", oomKilled: false, startedAt: minutesAgo(0.1) }),
    container("plain", "running", { health: "none", updateStatus: { error: "rate limited" } }),
    container("migrate", "exited", { health: "unhealthy" }),
    container("stopped-by-hand", "exited", { exitCode: 143 }),
    container("slow-to-stop", "exited", { exitCode: 137, finishedAt: hoursAgo(2000) }),
    container("experiment", "exited", { exitCode: 127, finishedAt: hoursAgo(4000) }),
    container("unused", "created"),
    container("of-podman", "configured"),
    host({ swarm: { localState: "inactive" }, command: { status: "completed" } }),
    ...["image", "volume", "network"].map((type) => dockerRow(`docker-${type}`, type, "online", {})),
  ];
  expect(await itemsAmong(await startFleet(), resources)).toEqual([]);
});

test("a healthy but untidy swarm gives no item", async () => {
  const api = updated({ state: "rollback_completed", completedAt: hoursAgo(200) });
  const task = (name, status, fields) => dockerRow("docker-task", name, status, fields, { parent: api });
  const resources = [
    api,
    task("api.1", "online", { currentState: "running" }),
    task("api.2", "warning", { currentState: "preparing" }),
    task("api.3", "offline", { currentState: "failed", desiredState: "shutdown", error: "exit 1" }),
    container("api.3.x", "exited", { exitCode: 1, labels: { "com.docker.swarm.service.id": "s1" } }),
    dockerRow("docker-service", "idle", "unknown", { mode: "replicated" }),
    dockerRow("docker-service", "once", "offline", { mode: "replicated-job", desiredTasks: 1, completedTasks: 1 }),
    swarmNode("online", { currentState: "ready", managerReachability: "reachable", leader: true }),
    dockerRow("docker-swarm-node", "n2", "warning", { currentState: "ready", availability: "drain" }),
    dockerRow("docker-swarm-node", "n3", "offline", { currentState: "down", availability: "drain" }),
    host({ swarm: { localState: "active" } }),
    ...["secret", "config"].map((type) => dockerRow(`docker-${type}`, type, "online", {})),
  ];
  expect(await itemsAmong(await startFleet(), resources)).toEqual([]);
});

test("a container that crashed is found as unhealthy, and one that ended well is not", async () => {
  const fleet = await startFleet();
  await itemsAmong(fleet, [container("crashed", "exited", { exitCode: 1 }), container("done", "exited")]);
  expect(names((await fleet.ask("find_resources", { status: "unhealthy" })).resources)).toEqual(["crashed"]);
});

/** A worker's rows and alerts, as a real Pulse has them: it lists the tasks, and no service. */
function onWorker(name, state, fields = {}) {
  const swarm = { nodeRole: "worker", localState: "active", scope: "node" };
  const labels = { "com.docker.swarm.service.id": "s1" };
  const alert =
    state === "exited" ? { severity: "warning", kind: "docker-container-state", message: "Exited" } : undefined;
  const task = dockerRow("docker-task", name, "unknown", { serviceId: "s1", currentState: state, swarm });
  return [container(`api.1.${name}`, state, { labels, ...fields }, { alert }), task];
}

test("a worker that keeps old tasks gives no item, until its service stops running", async () => {
  const shortage = { severity: "critical", kind: "docker-service-health", message: "It runs too few tasks" };
  const worker = {
    ...host({ hostSourceId: "h1" }),
    sourceId: "docker:h1",
    alert: { ...shortage, part: ["/service/s1", ""] },
  };
  const old = onWorker("old", "exited", { exitCode: 1, finishedAt: minutesAgo(10) });
  await expectCases(await startFleet(), [
    ["replaced", [worker, ...old, ...onWorker("new", "running")]],
    ["not replaced", [worker, ...old], /^critical .*no other task of its service/],
  ]);
});

test.each([
  [{ swarm: { localState: "active", scope: "node" } }, "no node can take"],
  [{ collectionMode: "typed-helper-summary" }, "exit codes"],
])("what the agent of an engine with %j leaves out is named", async (docker, words) => {
  const { ask, world } = await startFleet();
  world.resources = [host(docker)];
  expect((await ask("get_attention")).notCovered).toContainEqual(expect.stringContaining(words));
});

test("on 6.9 it says why a health check fails, and that Pulse has a log, which it does not pass on", async () => {
  const { ask } = await startFleet({ generation: "6.9" });
  const answer = await ask("get_resource", { resourceId: "jellyfin" });
  expect(answer.problems[0]).toMatchObject({
    message: expect.stringContaining("gets HTTP 503"),
    next: expect.stringContaining("Pulse, which has kept the end of its log"),
  });
  expect(answer.facts.failureLog).toContain("may hold secrets");
  expect(JSON.stringify(answer)).not.toContain("database is locked");
});
