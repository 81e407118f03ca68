import { DAY } from "../../../../base/time.ts";
import type { Resource } from "../../../model/resource.ts";
import { workloadOf } from "../../../model/workloads.ts";
import { replicaSymptoms } from "../replicas.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { critical, unexplained, warning, withDetails } from "../workload-symptom.ts";

const STARTING_STATES = ["new", "allocated", "pending", "assigned", "accepted", "preparing", "ready", "starting"];
const FAILED_STATES = ["failed", "rejected", "orphaned"];
const SOUND_STATES = ["running", "complete", "shutdown", "remove"];
/** An agent that cannot ask a manager makes tasks of its own containers, and gives them their containers' states. */
const CONTAINER_STATES = ["created", "exited", "restarting", "paused", "removing", "dead"];

export function serviceSymptoms(service: Resource, { now }: Surroundings): RowSymptom[] {
  return [...replicaSymptoms(service), ...updateSymptoms(service, now)];
}

function updateSymptoms({ row }: Resource, now: number): RowSymptom[] {
  const { state = "completed", message, completedAt = 0 } = row.docker?.serviceUpdate ?? {};
  switch (state.toLowerCase()) {
    case "completed":
    case "updating":
      return [];
    case "paused":
      return [warning("replicas", withDetails("Its update is paused", message))];
    case "rollback_started":
      return [warning("replicas", withDetails("Its update is being rolled back", message))];
    case "rollback_paused":
      return [warning("replicas", withDetails("The rollback of its update is paused", message))];
    case "rollback_failed":
      return [critical("replicas", withDetails("The rollback of its update failed", message))];
    case "rollback_completed": {
      // Swarm keeps this state until the next update, which may be months away.
      const symptom = now - completedAt < DAY ? warning : minorSymptom;
      return [symptom("replicas", "Its last update was rolled back, so it runs the version before")];
    }
    default:
      return [unexplained("replicas", "update's state", state)];
  }
}

/** Swarm replaces a task that fails, so a task is a problem only while it is still meant to run. */
export function taskSymptoms(task: Resource, { inventory }: Surroundings): RowSymptom[] {
  const { currentState, containerState, desiredState = "running", error } = task.row.docker ?? {};
  const state = (currentState ?? containerState ?? "").toLowerCase();
  if (SOUND_STATES.includes(state)) return [];
  const message = withDetails(`The task's state is ${state}`, error);
  const isWanted = desiredState.toLowerCase() === "running";
  if (FAILED_STATES.includes(state)) return [(isWanted ? warning : minorSymptom)("replicas", message)];
  if (STARTING_STATES.includes(state)) return [(isWanted && error ? warning : minorSymptom)("replicas", message)];
  if (CONTAINER_STATES.includes(state))
    return [(workloadOf(task, inventory) ? minorSymptom : warning)("replicas", message)];
  return [unexplained("replicas", "state", state)];
}

export function swarmNodeSymptoms({ row }: Resource): RowSymptom[] {
  const { currentState, availability, managerReachability, message } = row.docker ?? {};
  const state = currentState?.toLowerCase();
  // A manager counts towards the quorum even when it is drained.
  const isLostManager = managerReachability?.toLowerCase() === "unreachable";
  if (state === "down" || state === "disconnected") {
    const gist = isLostManager ? `The swarm manager is ${state} and unreachable` : `The swarm node is ${state}`;
    const isMeant = availability?.toLowerCase() === "drain" && !isLostManager;
    if (isMeant) return [minorSymptom("availability", `${gist}, after it was drained`)];
    return [critical("availability", withDetails(gist, message))];
  }
  if (isLostManager) return [critical("availability", "The swarm manager is unreachable, which endangers the quorum")];
  return state === "ready" || state === "active" ? [] : [unexplained("availability", "state", state)];
}
