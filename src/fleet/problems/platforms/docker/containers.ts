import { distinct } from "../../../../base/lists.ts";
import { sizeInWords } from "../../../../base/sizes.ts";
import { HOUR, MINUTE } from "../../../../base/time.ts";
import type { Inventory } from "../../../model/inventory.ts";
import { isShown } from "../../../model/privacy.ts";
import type { Resource } from "../../../model/resource.ts";
import { workloadOf } from "../../../model/workloads.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { counted, critical, OUT_OF_MEMORY, unexplained, warning, withDetails } from "../workload-symptom.ts";

/** A clean end, Ctrl-C, and the signal that `docker stop` sends. */
const EXIT_CODES_OF_A_STOP = [0, 130, 143];
const KILLED = 137;
/** A container in a loop is `running` between its crashes. It then has many restarts, and has only just started. */
const LOOP = { restarts: 5, startedWithin: 2 * MINUTE };
/** Swarm restarts no container, so a service that keeps running out of memory shows only in the tasks it replaced. */
const RECENTLY_KILLED = HOUR;
const SOUND_HEALTH = ["healthy", "starting", "none"];

/** Containers of Docker and of Podman. */
export function containerSymptoms(container: Resource, { inventory, now }: Surroundings): RowSymptom[] {
  const { containerState, oomKilled, finishedAt } = container.row.docker ?? {};
  const state = containerState?.toLowerCase();
  const isRunning = state === "running";
  // A container that is not running keeps the result of its last health check.
  const ofHealth = isRunning ? healthSymptoms(container) : [];
  const ofState = stateSymptom(container, state, now);
  const symptom = oomKilled ? outOfMemory(container, [ofState, ...ofHealth], inventory) : ofState;
  if (!symptom) return ofHealth;

  // Swarm keeps the containers of its last few tasks. Whether they were replaced is for their service to say.
  const isOfOldTask = container.status === "offline" && state !== "paused" && workloadOf(container, inventory);
  if (isOfOldTask) {
    const wasJustKilled = oomKilled && now - (finishedAt ?? 0) < RECENTLY_KILLED;
    return [
      wasJustKilled ? { ...symptom, severity: "warning", since: finishedAt } : minorSymptom("stopped", symptom.message),
    ];
  }
  const hasEnded = !isRunning && state !== "restarting" && state !== "paused";
  return [{ ...symptom, since: hasEnded ? finishedAt : undefined }, ...ofHealth];
}

/** The lack of memory is the cause of whatever else is wrong, so it is said first. */
function outOfMemory(container: Resource, others: (RowSymptom | undefined)[], inventory: Inventory): RowSymptom {
  const consequences = distinct(others.map((symptom) => symptom?.message));
  if (consequences.length === 0) consequences.push(afterKill(container));
  const message = distinct([OUT_OF_MEMORY, limitOf(container, inventory), ...consequences]).join(". ");
  const isRunning = container.status === "online";
  return { kind: "crash", severity: isRunning ? "warning" : "critical", message, headline: true };
}

/** Docker also marks a container that ran on after the kill of a lesser process. */
function afterKill({ row }: Resource): string {
  const restarts = row.docker?.restartCount ?? 0;
  if (restarts === 0) return "The container runs, but one of its processes was killed";
  return `The container runs now, and has restarted ${restarts === 1 ? "once" : `${restarts} times`}`;
}

/** Says whether it is the container's limit or its host that is short. With no limit, its total is its host's. */
function limitOf(container: Resource, inventory: Inventory): string | undefined {
  const limit = container.row.metrics?.memory?.total;
  const host = inventory.hostOf(container);
  const { total = 0, free } = (host && isShown(host) ? host.memory : undefined) ?? {};
  if (!limit || limit >= total || free === undefined) return undefined;
  return `Its limit is ${sizeInWords(limit)}, and its host has ${sizeInWords(free)} free`;
}

function stateSymptom({ row }: Resource, state: string | undefined, now: number): RowSymptom | undefined {
  const { exitCode = 0, restartCount = 0, startedAt = 0 } = row.docker ?? {};
  const details = distinct([
    restartCount > 0 ? counted(restartCount, "restart") : undefined,
    exitCode === 0 ? undefined : `exit code ${exitCode}`,
  ]);
  const looping = warning("stopped", withDetails("The container keeps restarting", details.join(", ")));
  switch (state) {
    case "running":
      return restartCount >= LOOP.restarts && now - startedAt < LOOP.startedWithin ? looping : undefined;
    case "restarting":
      return looping;
    case "exited":
    case "stopped":
      return exitSymptom(exitCode);
    case "created":
    case "configured":
    case "initialized":
      if (exitCode !== 0) return warning("crash", `The container could not start, and gave exit code ${exitCode}`);
      return minorSymptom("stopped", `Not running: ${state}`);
    case "removing":
    case "stopping":
      return minorSymptom("stopped", `Not running: ${state}`);
    case "paused":
      return warning("stopped", "The container is paused, and answers nothing");
    case "dead":
      return warning("crash", "The container is dead: its engine could not stop or remove it");
    default:
      return unexplained("stopped", "state", state);
  }
}

function exitSymptom(exitCode: number): RowSymptom {
  const message = exitCode === 0 ? "Not running: exited" : `Not running: exited with code ${exitCode}`;
  if (EXIT_CODES_OF_A_STOP.includes(exitCode)) return minorSymptom("stopped", message);
  return warning("crash", exitCode === KILLED ? `${message}, so it was killed` : message);
}

function healthSymptoms({ row }: Resource): RowSymptom[] {
  const health = row.docker?.health?.toLowerCase() ?? "none";
  if (health === "unhealthy") return [critical("health", "The container is unhealthy")];
  return SOUND_HEALTH.includes(health) ? [] : [unexplained("health", "health", health)];
}
