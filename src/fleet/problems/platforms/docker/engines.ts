import type { Resource } from "../../../model/resource.ts";
import { NO_REASON, type RowSymptom } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { critical, unexplained, warning, withDetails } from "../workload-symptom.ts";

/** What a host's Docker or Podman engine can have wrong, beside what any machine can. */
export function engineSymptoms(resource: Resource): RowSymptom[] {
  const { identityConflict, command } = resource.row.docker ?? {};
  const symptoms = membershipSymptoms(resource).map((symptom): RowSymptom => ({ ...symptom, part: "swarm" }));
  if (identityConflict) {
    const gist = "Several machines report as this one Docker host, so each overwrites the other's containers";
    const message = withDetails(gist, "give each clone a machine-id of its own");
    symptoms.push({ ...warning("engine", message), part: "identity" });
  }
  if (command?.status === "failed") {
    const gist = `Pulse's last command to its Docker agent, ${command.type ?? "of an unknown type"}, failed`;
    symptoms.push({ ...minorSymptom("engine", withDetails(gist, command.failureReason)), part: "command" });
  }
  return symptoms;
}

function membershipSymptoms({ row }: Resource): RowSymptom[] {
  const { localState = "inactive", error } = row.docker?.swarm ?? {};
  switch (localState.toLowerCase()) {
    case "inactive":
      return [];
    case "active":
      // This is how a manager says that the swarm has lost its quorum.
      return error ? [warning("engine", withDetails("Its swarm reports an error", error))] : [];
    case "pending":
      return [warning("engine", withDetails("It is still trying to join its swarm", error))];
    case "locked":
      return [critical("engine", "Its swarm is locked, and waits for the unlock key")];
    case "error":
      return [critical("engine", withDetails("It cannot take part in its swarm", error ?? NO_REASON))];
    default:
      return [unexplained("engine", "state in the swarm", localState)];
  }
}
