import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { names, startFleet } from "../../support/fleet.ts";
import { container, dockerRow, expectCases, hoursAgo, itemsAmong, minutesAgo } from "../../support/workloads.ts";

const GIB = 1024 ** 3;
const service = (status, fields) => dockerRow("docker-service", "api", status, { serviceId: "s1", ...fields });
const updated = (serviceUpdate) => service("online", { desiredTasks: 2, runningTasks: 2, serviceUpdate });
const swarmNode = (status, fields) => dockerRow("docker-swarm-node", "n1", status, { nodeId: "n1", ...fields });
const host = (docker) => demoResource("barn", "agent", "docker", { row: { docker } });

test("each way in which a container or its engine can be broken is an item with its reason", async () => {
  const roomy = demoResource("roomy", "agent", "docker", { usage: { memory: 25 } });
  const limited = {
    parent: roomy,
    row: { metrics: { memory: { total: GIB } }, docker: { containerState: "exited", oomKilled: true, exitCode: 137 } },
  };
  await expectCases(await startFleet(), [
    ["a crash", container("a", "exited", { exitCode: 1 }), /^warning a: .*exited with code 1/],
    ["a kill", container("a", "exited", { exitCode: 137 }), /^warning a: .*killed/],
    ["Podman's word for a crash", container("a", "stopped", { exitCode: 2 }), /^warning a: .*code 2/],
    ["a failed start", container("a", "created", { exitCode: 128 }), /^warning a: .*could not start/],
    ["dead", container("a", "dead"), /^warning a: .*dead/],
    ["paused", container("a", "paused"), /^warning a: .*paused/],
    ["a loop", container("a", "restarting", { restartCount: 9 }), /^warning a: .*keeps restarting \(9 restarts/],
    ["between crashes", container("a", "running", { restartCount: 9, startedAt: minutesAgo(0.2) }), /keeps restarting/],
    ["unhealthy", container("a", "running", { health: "unhealthy" }), /^critical a: .*unhealthy/],
    ["out of memory", container("a", "restarting", { oomKilled: true }), /^critical a: OOMKilled.*keeps restarting/],
    ["a killed process", container("a", "running", { oomKilled: true }), /^warning a: OOMKilled.*runs/],
    ["both", container("a", "running", { oomKilled: true, health: "unhealthy" }), /^critical a: OOMKilled.*unhealthy/],
    ["at its limit", [roomy, container("a", "exited", {}, limited)], /a: OOMKilled.*limit is 1 GiB.*48 GiB free/],
    ["a new state", container("a", "hibernating"), /^unknown a: .*"hibernating"/],
    ["a new health", container("a", "running", { health: "poorly" }), /^unknown a: .*"poorly"/],
    ["clones", host({ identityConflict: { hostnames: ["a", "b"] } }), /^warning barn: Several machines/],
  ]);
});

test("each way in which a swarm can be broken is an item with its reason", async () => {
  const unplaced = { currentState: "pending", desiredState: "running", error: "no suitable node" };
  const lost = { currentState: "ready", managerReachability: "unreachable" };
  await expectCases(await startFleet(), [
    ["no replica", service("offline", { desiredTasks: 2 }), /^critical api: 0 of 2/],
    ["a paused update", updated({ state: "paused", message: "task failed" }), /^warning api: .*paused \(task failed/],
    ["a rollback", updated({ state: "rollback_started" }), /^warning api: .*being rolled back/],
    ["a fresh rollback", updated({ state: "rollback_completed", completedAt: hoursAgo(2) }), /was rolled back/],
    ["a new state of an update", updated({ state: "musing" }), /^unknown api: .*"musing"/],
    ["a task with no place", dockerRow("docker-task", "t", "offline", unplaced), /^warning t: .*no suitable node/],
    ["a new state of a task", dockerRow("docker-task", "t", "unknown", { currentState: "odd" }), /^unknown t: .*"odd"/],
    [
      "a node down",
      swarmNode("offline", { currentState: "down", message: "heartbeat" }),
      /^critical n1: .*down \(heart/,
    ],
    ["a lost manager", swarmNode("warning", lost), /^critical n1: .*unreachable/],
    ["a node in doubt", swarmNode("unknown", { currentState: "unknown" }), /^unknown n1: /],
    ["locked", host({ swarm: { localState: "locked" } }), /^critical barn: .*locked/],
    ["no quorum", host({ swarm: { localState: "active", error: "no leader" } }), /^warning barn: .*no leader/],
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

test("a healthy Docker host gives no item", async () => {
  const resources = [
    container("web", "running", { health: "healthy", restartCount: 7, exitCode: 1, startedAt: hoursAgo(30) }),
    container("fresh", "running", { health: "starting", oomKilled: false, startedAt: minutesAgo(0.1) }),
    container("plain", "running", { health: "none", updateStatus: { error: "rate limited" } }),
    container("migrate", "exited", { health: "unhealthy" }),
    container("stopped-by-hand", "exited", { exitCode: 143 }),
    container("unused", "created"),
    container("of-podman", "configured"),
    host({ swarm: { localState: "inactive" }, command: { status: "completed" } }),
    ...["image", "volume", "network"].map((type) => dockerRow(`docker-${type}`, type, "online", {})),
  ];
  expect(await itemsAmong(await startFleet(), resources)).toEqual([]);
});

test("a healthy swarm gives no item", async () => {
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

test("a running container that was killed for lack of memory is told with its restarts", async () => {
  const killed = container("sms", "running", { oomKilled: true, restartCount: 9 });
  await expectCases(await startFleet(), [["restarted", killed, /OOMKilled.*has restarted 9 times/]]);
});
