// The containers of Docker and of Podman. Images, volumes, networks, secrets and configs have no state to be wrong.

import { distinct } from "../../base/lists.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { replicasOf } from "../model/replicas.ts";
import type { Resource } from "../model/resource.ts";
import { partsOfService, runningTasksOf, serviceIdOf } from "../model/swarm.ts";
import { isHost } from "../model/types.ts";
import { workloadOf } from "../model/workloads.ts";
import { counted, span } from "../present/figures.ts";
import { type Check, type Context, defineCheck } from "./check.ts";
import { critical, minor, type Sign, unexplained, warning } from "./rule.ts";
import { sentenceOf, topicOf } from "./symptom.ts";
import { downTopic, serviceTopic } from "./topics.ts";

export const OUT_OF_MEMORY = "OOMKilled: out of memory";
/** A clean end, Ctrl-C, and the signal that `docker stop` sends. */
const EXIT_CODES_OF_A_STOP = [0, 130, 143];
const KILLED = 137;

/** The lines themselves are never read, since Pulse's masking can miss a secret in them. */
const LOG_IN_PULSE = { next: "Open it in Pulse, which has kept the end of its log" };

const AFTER_KILL = {
  kind: "crash",
  headline: true,
  next: "See whether its memory keeps climbing or its limit is too low, since a restart alone will not help",
  command: "{engine} stats --no-stream {name}",
} as const;

const CONTAINER_RULES = {
  stopped: minor("Not running: {state}[ with code {exitCode}]"),
  crashed: warning("Not running: exited with code {exitCode}", { kind: "crash" }),
  killed: warning("Not running: exited with code {exitCode}, so it was killed", { kind: "crash" }),
  leftOver: minor("Not running: exited with code {exitCode}, {age} ago"),
  taskFailed: warning("It exited with code {exitCode}, and no other task of its service is seen to run", {
    kind: "crash",
  }),
  tasksKeepFailing: warning("It exited with code {exitCode}, as {count} tasks of its service just have", {
    kind: "crash",
  }),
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
  // `docker stop` kills what has not ended after ten seconds, so code 137 is usually somebody's wish.
  killedWithinHours: 24,
  // Whatever made it end, nobody has missed it since.
  forgottenAfterDays: 30,
  // Swarm restarts no container, so a service that keeps failing shows only in the tasks that it has replaced.
  taskFailedWithinMinutes: 60,
  failedTasks: 3,
};
type ContainerContext = Context<keyof typeof CONTAINER_RULES, keyof typeof CONTAINER_LIMITS>;

const containerDown = defineCheck({
  id: "container.down",
  title: "A container has stopped, crashed or keeps restarting",
  kind: "stopped",
  evidence:
    "`dockeragent/collect.go` copies the state from `docker inspect`. Neither Docker nor Pulse says who ended a container.",
  effects: ["down"],
  alerts: [
    "docker-container-state",
    "docker-container-exit",
    "docker-container-restart-loop",
    "docker-container-oom-kill",
  ],
  findings: ["reliability"],
  next: "Read the end of its log to learn why it stopped",
  command: "{engine} logs --tail 50 {name}",
  limits: CONTAINER_LIMITS,
  rules: CONTAINER_RULES,
  topic: downTopic,
  refutes: ({ kind }, container) =>
    kind === "docker-container-state" && isOfOldTask(container) ? "Swarm keeps the containers of old tasks" : undefined,
  on: isContainer,
  find(container, context) {
    const { found, limits, now } = context;
    const { oomKilled, finishedAt, failureLog, exitCode = 0 } = container.row.docker ?? {};
    const state = stateOf(container);
    if (state === undefined) return undefined;
    if (isOfOldTask(container)) return judgeOldTask(container, context);
    const since = hasEnded(container) ? finishedAt : undefined;
    const age = now - (since ?? now);
    const wasStopped = exitCode === KILLED && !oomKilled && age >= limits.killedWithinHours * HOUR;
    if (wasStopped || (hasFailed(container) && age >= limits.forgottenAfterDays * DAY))
      return found.leftOver({ exitCode, age: span(age) }, { since });

    const ofState = judgeState(container, state, context);
    const sign = oomKilled ? judgeKill(container, ofState, context) : ofState;
    return sign && { ...sign, since, advice: sign.advice ?? (failureLog && LOG_IN_PULSE) };
  },
});

/** Swarm replaces a task that ends, so its container is a fault only while the service does not seem to recover. */
function judgeOldTask(container: Resource, context: ContainerContext): Sign | undefined {
  const { found, limits, inventory, now } = context;
  const { oomKilled, exitCode = 0, finishedAt: since } = container.row.docker ?? {};
  const hasJustFailed = (each: Resource): boolean =>
    hasEnded(each) &&
    hasFailed(each) &&
    now - (each.row.docker?.finishedAt ?? 0) < limits.taskFailedWithinMinutes * MINUTE;
  const stopped = found.stopped({ state: stateOf(container), exitCode: exitCode || undefined }, { since });
  if (!hasJustFailed(container)) return stopped;
  if (oomKilled) {
    const killed = judgeKill(container, found.killed({ exitCode }), context);
    return killed && { ...killed, severity: "warning", since };
  }
  // An update ends the old tasks as `docker stop` does.
  if (exitCode === KILLED) return stopped;

  const serviceId = serviceIdOf(container);
  const hasJustCrashed = (each: Resource): boolean => hasJustFailed(each) && each.row.docker?.exitCode !== KILLED;
  const count = partsOfService(serviceId, "app-container", inventory).filter(hasJustCrashed).length;
  if (count >= limits.failedTasks) return found.tasksKeepFailing({ exitCode, count }, { since });
  // A service that Pulse has counts for says itself whether it lacks tasks.
  const service = workloadOf(container, inventory);
  const isAccountedFor = (service && replicasOf(service.row)) || runningTasksOf(serviceId, inventory).length > 0;
  return isAccountedFor ? stopped : found.taskFailed({ exitCode }, { since });
}

function judgeState(container: Resource, state: string, context: ContainerContext): Sign | undefined {
  const { found, limits, silencers, now } = context;
  const { exitCode = 0, restartCount = 0, startedAt = 0 } = container.row.docker ?? {};
  const looping = (): Sign | undefined => {
    const restarts = restartCount > 0 ? counted(restartCount, "restart") : undefined;
    const details = distinct([restarts, exitCode ? `exit code ${exitCode}` : undefined]).join(", ");
    return found.looping({ details }, { limit: "restartCount" });
  };
  switch (state) {
    case "running": {
      const hasJustStarted = now - startedAt < limits.loopStartedWithinMinutes * MINUTE;
      const fewest = Math.max(limits.loopRestarts, silencers?.limit(container, "restartCount") ?? 0);
      return restartCount >= fewest && hasJustStarted ? looping() : undefined;
    }
    case "restarting":
      return looping();
    case "exited":
    case "stopped":
      if (EXIT_CODES_OF_A_STOP.includes(exitCode))
        return found.stopped({ state: "exited", exitCode: exitCode || undefined });
      return (exitCode === KILLED ? found.killed : found.crashed)({ exitCode }, { addsToAlert: true });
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
  if (stateOf(container) !== "running") return found.outOfMemory(facts, { preface: OUT_OF_MEMORY });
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

const PROBE_REASONS = new Map([
  ["connection_refused", "its health check's connection is refused"],
  ["timeout", "its health check times out"],
  ["name_not_resolved", "its health check cannot resolve a name"],
  ["tls", "its health check has a TLS error"],
  ["command_missing", "its health check's command is not in the image, so the check itself is broken"],
]);

type Probe = NonNullable<NonNullable<Resource["row"]["docker"]>["healthProbe"]>;

function describeProbe({ reason = "", httpStatus, exitCode }: Probe): string | undefined {
  if (reason === "http_status") return `its health check gets ${httpStatus ? `HTTP ${httpStatus}` : "an HTTP error"}`;
  return PROBE_REASONS.get(reason) ?? (exitCode ? `its health check exits with code ${exitCode}` : undefined);
}

const unhealthy = defineCheck({
  id: "container.unhealthy",
  title: "A container fails its health check",
  kind: "health",
  effects: ["failing"],
  alerts: ["docker-container-health"],
  findings: ["reliability"],
  next: "Read what its health check answers, and its log",
  command: "{engine} inspect --format '{{json .State.Health}}' {name}",
  evidence:
    "`dockeragent/collect.go` copies Docker's health status, which a stopped container keeps. Since 6.9, `healthProbe` has a code for the reason.",
  rules: { unhealthy: critical("The container is unhealthy[: {reason}]"), health: unexplained("health") },
  topic: (container, inventory) => serviceTopic(container, inventory) ?? topicOf("container.unhealthy", container),
  explainedBy: (container, inventory) => [downTopic(container, inventory)],
  on: isContainer,
  find(container, { found }) {
    // A container that is not running keeps the result of its last health check.
    if (stateOf(container) !== "running") return undefined;
    const state = container.row.docker?.health?.toLowerCase() ?? "none";
    if (state === "unhealthy") {
      const { healthProbe: probe, failureLog } = container.row.docker ?? {};
      const streak = probe?.failingStreak && `${counted(probe.failingStreak, "failure")} in a row`;
      const facts = { reason: probe && describeProbe(probe), details: streak };
      return found.unhealthy(facts, { addsToAlert: probe !== undefined, advice: failureLog && LOG_IN_PULSE });
    }
    return !["healthy", "starting", "none"].includes(state) && found.health({ state });
  },
});

const command = defineCheck({
  id: "docker.command",
  title: "A command to a Docker agent failed",
  kind: "engine",
  evidence:
    "`monitoring/docker_commands.go` keeps the outcome of the last command, such as an update, until the next one.",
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

/** This goes by the state, since Pulse gives everything on a silent host the status `warning`. */
function hasEnded(container: Resource): boolean {
  return ["exited", "stopped", "created", "dead"].includes(stateOf(container) ?? "");
}

function hasFailed({ row: { docker } }: Resource): boolean {
  return docker?.oomKilled === true || !EXIT_CODES_OF_A_STOP.includes(docker?.exitCode ?? 0);
}

function isOfOldTask(container: Resource): boolean {
  return hasEnded(container) && serviceIdOf(container) !== undefined;
}

export const DOCKER_CHECKS: Check[] = [containerDown, unhealthy, command];
