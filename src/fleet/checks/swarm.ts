import { HOUR } from "../../base/time.ts";
import type { Alert } from "../model/alert.ts";
import type { Inventory } from "../model/inventory.ts";
import { replicasOf } from "../model/replicas.ts";
import type { Resource } from "../model/resource.ts";
import { partsOfService, runningTasksOf, serviceIdOf } from "../model/swarm.ts";
import { isHost } from "../model/types.ts";
import { type Check, defineCheck } from "./check.ts";
import { critical, minor, NO_REASON, type Sign, unexplained, warning } from "./rule.ts";
import { type Topic, topicOf } from "./symptom.ts";
import { serviceTopic } from "./topics.ts";

const membership = defineCheck({
  id: "swarm.membership",
  title: "An engine cannot take part in its swarm",
  kind: "engine",
  evidence: "`dockeragent/swarm.go` copies the node's state and error from `docker info`.",
  effects: ["slow"],
  next: "Check that a majority of the managers is up, and that this host reaches them",
  command: "docker info --format '{{json .Swarm}}'",
  rules: {
    // This is how a manager says that the swarm has lost its quorum.
    active: warning("Its swarm reports an error"),
    pending: warning("It is still trying to join its swarm"),
    locked: critical("Its swarm is locked, and waits for the unlock key", { next: "Unlock the swarm with its key" }),
    error: critical("It cannot take part in its swarm"),
    state: unexplained("state in the swarm"),
  },
  on: (resource) => isHost(resource) && resource.row.docker !== undefined,
  find({ row }, { found }) {
    const { localState: state = "inactive", error: details } = row.docker?.swarm ?? {};
    switch (state.toLowerCase()) {
      case "inactive":
        return undefined;
      case "active":
        return details !== undefined && found.active({ details });
      case "pending":
        return found.pending({ details });
      case "locked":
        return found.locked();
      case "error":
        return found.error({ details: details ?? NO_REASON });
      default:
        return found.state({ state });
    }
  },
});

const REPLICAS = "{ready} of {wanted} replicas ready";
const ROLLED_BACK = "Its last update was rolled back, so it runs the version before";

const service = defineCheck({
  id: "swarm.service",
  title: "A Swarm service lacks tasks, or its update is stuck",
  kind: "replicas",
  effects: ["failing"],
  evidence:
    "`dockeragent/swarm.go` counts only the tasks on the reporting node. On a worker it counts containers, old ones too, as wanted tasks.",
  alerts: ["docker-service-health"],
  findings: ["reliability"],
  next: "Read the errors of its tasks",
  command: "docker service ps --no-trunc {name}",
  // Swarm keeps the state of a rollback until the next update, which may be months away.
  limits: { rolledBackWithinHours: 24 },
  rules: {
    noneReady: critical(REPLICAS),
    someReady: warning(REPLICAS),
    fewMissing: minor(REPLICAS),
    updating: minor(`${REPLICAS}, during an update`),
    uncounted: minor("Pulse does not know how many tasks it should have"),
    paused: warning("Its update is paused"),
    rollingBack: warning("Its update is being rolled back"),
    rollbackPaused: warning("The rollback of its update is paused"),
    rollbackFailed: critical("The rollback of its update failed"),
    rolledBack: warning(ROLLED_BACK),
    rolledBackLongAgo: minor(ROLLED_BACK),
    update: unexplained("update's state"),
  },
  topic: workloadTopic,
  refutes: refuteShortage,
  on: ({ type, row }) => type === "docker-service" && row.docker !== undefined,
  find(service, { found, limits, inventory, silencers, now }) {
    const { row } = service;
    const { state = "completed", message: details, completedAt = 0 } = row.docker?.serviceUpdate ?? {};
    const judgeUpdate = (): Sign | undefined => {
      switch (state.toLowerCase()) {
        case "completed":
        case "updating":
          return undefined;
        case "paused":
          return found.paused({ details });
        case "rollback_started":
          return found.rollingBack({ details });
        case "rollback_paused":
          return found.rollbackPaused({ details });
        case "rollback_failed":
          return found.rollbackFailed({ details });
        case "rollback_completed":
          return now - completedAt < limits.rolledBackWithinHours * HOUR
            ? found.rolledBack()
            : found.rolledBackLongAgo();
        default:
          return found.update({ state });
      }
    };
    const judgeTasks = (): Sign | undefined => {
      const counts = countTasks(service, inventory);
      if (!counts) return service.status === "online" ? undefined : found.uncounted();
      const { ready, wanted } = counts;
      if (ready >= wanted) return undefined;
      if (ready === 0) return found.noneReady(counts);
      if (state.toLowerCase() === "updating") return found.updating(counts);
      const allowedPercent = silencers?.limit(service, "serviceWarnGapPercent") ?? 0;
      const isWithinLimit = (wanted - ready) * 100 < allowedPercent * wanted;
      return isWithinLimit ? found.fewMissing(counts) : found.someReady(counts, { limit: "serviceWarnGapPercent" });
    };
    return [judgeTasks(), judgeUpdate()];
  },
});

/** Where a service's counts are those of one manager, the tasks that run on other nodes are added. */
function countTasks(service: Resource, inventory: Inventory): { ready: number; wanted: number } | undefined {
  const counts = replicasOf(service.row);
  const { swarm, serviceId, hostSourceId } = service.row.docker ?? {};
  if (!counts || swarm?.scope !== "node") return counts;
  const elsewhere = runningTasksOf(serviceId, inventory).filter(({ row }) => row.docker?.hostSourceId !== hostSourceId);
  return { ready: counts.ready + elsewhere.length, wanted: counts.wanted + elsewhere.length };
}

/** A worker's alert stands only if its service has failed there, and is not seen to run anywhere. */
function refuteShortage({ subject }: Alert, resource: Resource, inventory: Inventory): string | undefined {
  const serviceId = serviceIdOf(resource);
  const isOnItsNode = ({ row }: Resource): boolean =>
    subject.id === `docker:${row.docker?.hostSourceId}/service/${serviceId}`;
  const tasks = partsOfService(serviceId, "docker-task", inventory).filter(isOnItsNode);
  const states = tasks.map(({ row }) => row.docker?.currentState?.toLowerCase() ?? "");
  const lacking = states.filter((state) => state !== "running");
  if (lacking.length === 0 || !lacking.every((state) => ENDED_STATES.includes(state))) return undefined;
  const containers = partsOfService(serviceId, "app-container", inventory);
  const isJobDone = containers.length > 0 && containers.every(({ row }) => !row.docker?.exitCode);
  const isWell = isJobDone || runningTasksOf(serviceId, inventory).length > 0;
  return isWell ? "Pulse counts the containers of old tasks as wanted" : undefined;
}

const STARTING_STATES = ["new", "allocated", "pending", "assigned", "accepted", "preparing", "ready", "starting"];
const FAILED_STATES = ["failed", "rejected", "orphaned"];
const SOUND_STATES = ["running", "complete", "shutdown", "remove"];
/** An agent that cannot ask a manager makes tasks of its own containers, and gives them their containers' states. */
const ENDED_STATES = ["created", "exited", "removing", "dead"];
const CONTAINER_STATES = [...ENDED_STATES, "restarting", "paused"];

/** Swarm replaces a task that fails, so a task is a problem only while it is still meant to run. */
const task = defineCheck({
  id: "swarm.task",
  title: "A Swarm task does not run",
  kind: "replicas",
  effects: ["failing"],
  evidence:
    "`dockeragent/swarm.go` lists a manager's own tasks that should run. A worker's tasks are its containers, which `container.down` judges.",
  next: "Read the task's error on a manager",
  rules: {
    stuck: warning("The task's state is {state}"),
    passing: minor("The task's state is {state}"),
    state: unexplained("state"),
  },
  topic: workloadTopic,
  on: ({ type }) => type === "docker-task",
  find(task, { found }) {
    const { currentState, containerState, desiredState = "running", error } = task.row.docker ?? {};
    const state = (currentState ?? containerState)?.toLowerCase();
    if (state === undefined || SOUND_STATES.includes(state) || CONTAINER_STATES.includes(state)) return undefined;
    const stuckIf = (isStuck: boolean): Sign | undefined =>
      (isStuck ? found.stuck : found.passing)({ state, details: error });
    const isWanted = desiredState.toLowerCase() === "running";
    if (FAILED_STATES.includes(state)) return stuckIf(isWanted);
    if (STARTING_STATES.includes(state)) return stuckIf(isWanted && error !== undefined);
    return found.state({ state });
  },
});

function workloadTopic(resource: Resource, inventory: Inventory): Topic {
  return serviceTopic(resource, inventory) ?? topicOf("swarm.task", resource);
}

const node = defineCheck({
  id: "swarm.node",
  title: "A Swarm node is down",
  kind: "availability",
  effects: ["down"],
  evidence:
    "`dockeragent/swarm.go` copies a manager's list of nodes. A worker adds a row for itself, whose state is always `active`.",
  next: "Check that machine and its Docker engine, or remove the node if it is gone for good",
  command: "docker node ls",
  rules: {
    down: critical("The swarm node is {state}"),
    managerDown: critical("The swarm manager is {state} and unreachable"),
    unreachable: critical("The swarm manager is unreachable, which endangers the quorum"),
    drained: minor("The swarm node is {state}, after it was drained"),
    state: unexplained("state"),
  },
  on: ({ type }) => type === "docker-swarm-node",
  find({ row }, { found }) {
    const { currentState, availability, managerReachability, message: details } = row.docker ?? {};
    const state = currentState?.toLowerCase();
    // A manager counts towards the quorum even when it is drained.
    const isLostManager = managerReachability?.toLowerCase() === "unreachable";
    if (state === "down" || state === "disconnected") {
      if (isLostManager) return found.managerDown({ state, details });
      return availability?.toLowerCase() === "drain" ? found.drained({ state }) : found.down({ state, details });
    }
    if (isLostManager) return found.unreachable();
    return state !== undefined && state !== "ready" && state !== "active" && found.state({ state });
  },
});

export const SWARM_CHECKS: Check[] = [membership, service, task, node];
