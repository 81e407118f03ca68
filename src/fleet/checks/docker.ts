// The containers of Docker and of Podman. Images, volumes, networks, secrets and configs have no state to be wrong.
import { distinct } from "../../base/lists.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { MINUTE } from "../../base/time.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import { workloadOf } from "../model/workloads.ts";
import { counted } from "../present/figures.ts";
import { type Check, type Context, defineCheck } from "./check.ts";
import { critical, minor, type Sign, unexplained, warning } from "./rule.ts";
import { sentenceOf, topicOf } from "./symptom.ts";
import { downTopic, serviceTopic } from "./topics.ts";

export const OUT_OF_MEMORY = "OOMKilled: out of memory";
/** A clean end, Ctrl-C, and the signal that `docker stop` sends. */
const EXIT_CODES_OF_A_STOP = [0, 130, 143];
const KILLED = 137;

const AFTER_KILL = {
  kind: "crash",
  headline: true,
  next: "See whether its memory keeps climbing or its limit is too low, since a restart alone will not help",
  command: "docker stats --no-stream {name}",
} as const;

const CONTAINER_RULES = {
  stopped: minor("Not running: {state}[ with code {exitCode}]"),
  crashed: warning("Not running: exited with code {exitCode}", { kind: "crash" }),
  killed: warning("Not running: exited with code {exitCode}, so it was killed", { kind: "crash" }),
  looping: warning("The container keeps restarting"),
  cannotStart: warning("The container could not start, and gave exit code {exitCode}", { kind: "crash" }),
  paused: warning("The container is paused, and answers nothing"),
  dead: warning("The container is dead: its engine could not stop or remove it", { kind: "crash" }),
  outOfMemory: critical("[{limit}. ]{consequence}", AFTER_KILL),
  ranOutOfMemory: warning("[{limit}. ]{consequence}", AFTER_KILL),
  state: unexplained("state"),
};
const CONTAINER_LIMITS = {
  // A container in a loop is `running` between its crashes. It then has many restarts, and has only just started.
  loopRestarts: 5,
  loopStartedWithinMinutes: 2,
  // Swarm restarts no container, so a service that keeps running out of memory shows only in the tasks it replaced.
  taskKilledWithinMinutes: 60,
};
type ContainerContext = Context<keyof typeof CONTAINER_RULES, keyof typeof CONTAINER_LIMITS>;

const containerDown = defineCheck({
  id: "container.down",
  title: "A container has stopped, crashed or keeps restarting",
  kind: "stopped",
  effects: ["down"],
  alerts: [
    "docker-container-state",
    "docker-container-exit",
    "docker-container-restart-loop",
    "docker-container-oom-kill",
  ],
  findings: ["reliability"],
  next: "Read the end of its log to learn why it stopped",
  command: "docker logs --tail 50 {name}",
  limits: CONTAINER_LIMITS,
  rules: CONTAINER_RULES,
  topic: downTopic,
  on: isContainer,
  find(container, context) {
    const { inventory, limits, now } = context;
    const { oomKilled, finishedAt } = container.row.docker ?? {};
    const state = stateOf(container);
    if (state === undefined) return undefined;
    const ofState = judgeState(container, state, context);
    const sign = oomKilled ? judgeKill(container, ofState, context) : ofState;
    if (!sign) return undefined;

    // Swarm keeps the containers of its last few tasks. Whether they were replaced is for their service to say.
    const isOfOldTask = container.status === "offline" && state !== "paused" && workloadOf(container, inventory);
    if (isOfOldTask) {
      const wasJustKilled = oomKilled && now - (finishedAt ?? 0) < limits.taskKilledWithinMinutes * MINUTE;
      if (wasJustKilled) return { ...sign, severity: "warning", since: finishedAt };
      return { ...sign, severity: "info", minor: true, headline: false, kind: "stopped" };
    }
    const hasEnded = !["running", "restarting", "paused"].includes(state);
    return { ...sign, since: hasEnded ? finishedAt : undefined };
  },
});

function judgeState({ row }: Resource, state: string, { found, limits, now }: ContainerContext): Sign | undefined {
  const { exitCode = 0, restartCount = 0, startedAt = 0 } = row.docker ?? {};
  const looping = (): Sign | undefined => {
    const restarts = restartCount > 0 ? counted(restartCount, "restart") : undefined;
    return found.looping({ details: distinct([restarts, exitCode ? `exit code ${exitCode}` : undefined]).join(", ") });
  };
  switch (state) {
    case "running": {
      const hasJustStarted = now - startedAt < limits.loopStartedWithinMinutes * MINUTE;
      return restartCount >= limits.loopRestarts && hasJustStarted ? looping() : undefined;
    }
    case "restarting":
      return looping();
    case "exited":
    case "stopped":
      if (EXIT_CODES_OF_A_STOP.includes(exitCode))
        return found.stopped({ state: "exited", exitCode: exitCode || undefined });
      return (exitCode === KILLED ? found.killed : found.crashed)({ exitCode });
    case "created":
    case "configured":
    case "initialized":
      return exitCode === 0 ? found.stopped({ state }) : found.cannotStart({ exitCode });
    case "removing":
    case "stopping":
      return found.stopped({ state });
    case "paused":
      return found.paused();
    case "dead":
      return found.dead();
    default:
      return found.state({ state });
  }
}

/** The lack of memory is the cause of whatever else is wrong, so it is said first. */
function judgeKill(
  container: Resource,
  ofState: Sign | undefined,
  { found, inventory }: ContainerContext,
): Sign | undefined {
  const facts = {
    limit: describeLimit(container, inventory),
    consequence: ofState ? sentenceOf(ofState) : describeSurvivor(container),
  };
  if (container.status !== "online") return found.outOfMemory(facts, { preface: OUT_OF_MEMORY });
  // A container that runs again only carries the mark of the kill, and is not down for that.
  return found.ranOutOfMemory(facts, { preface: OUT_OF_MEMORY, effects: [ofState ? "down" : "slow"] });
}

/** Docker also marks a container that ran on after the kill of a lesser process. */
function describeSurvivor({ row }: Resource): string {
  const restarts = row.docker?.restartCount ?? 0;
  if (restarts === 0) return "The container runs, but one of its processes was killed";
  return `The container runs now, and has restarted ${restarts === 1 ? "once" : `${restarts} times`}`;
}

/** Says whether it is the container's limit or its host that is short. With no limit, its total is its host's. */
function describeLimit(container: Resource, inventory: Inventory): string | undefined {
  const limit = container.row.metrics?.memory?.total;
  const host = inventory.hostOf(container);
  const { total = 0, free } = (host && isShown(host) ? host.memory : undefined) ?? {};
  if (!limit || limit >= total || free === undefined) return undefined;
  return `Its limit is ${sizeInWords(limit)}, and its host has ${sizeInWords(free)} free`;
}

const unhealthy = defineCheck({
  id: "container.unhealthy",
  title: "A container fails its health check",
  kind: "health",
  effects: ["failing"],
  alerts: ["docker-container-health"],
  findings: ["reliability"],
  next: "Read what its health check answers, and its log",
  command: "docker inspect --format '{{json .State.Health}}' {name}",
  rules: { unhealthy: critical("The container is unhealthy"), health: unexplained("health") },
  topic: (container, inventory) => serviceTopic(container, inventory) ?? topicOf("container.unhealthy", container),
  explainedBy: (container, inventory) => [downTopic(container, inventory)],
  on: isContainer,
  find(container, { found }) {
    // A container that is not running keeps the result of its last health check.
    if (stateOf(container) !== "running") return undefined;
    const state = container.row.docker?.health?.toLowerCase() ?? "none";
    if (state === "unhealthy") return found.unhealthy();
    return !["healthy", "starting", "none"].includes(state) && found.health({ state });
  },
});

const command = defineCheck({
  id: "docker.command",
  title: "A command to a Docker agent failed",
  kind: "engine",
  next: "Read the log of Pulse's agent on that host",
  rules: { failed: minor("Pulse's last command to its Docker agent[, {type},] failed") },
  on: (resource) => isHost(resource) && resource.row.docker !== undefined,
  find({ row }, { found }) {
    const { status, type, failureReason } = row.docker?.command ?? {};
    return status === "failed" && found.failed({ type, details: failureReason });
  },
});

/** A TrueNAS app is listed as a container, but has states of its own. */
function isContainer({ type, row }: Resource): boolean {
  return type === "app-container" && !row.truenas;
}

function stateOf({ row }: Resource): string | undefined {
  return row.docker?.containerState?.toLowerCase();
}

export const DOCKER_CHECKS: Check[] = [containerDown, unhealthy, command];
