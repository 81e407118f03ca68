// Deployments, ReplicaSets, StatefulSets and DaemonSets.
import { neighboursOf } from "../../../model/kubernetes-objects.ts";
import { replicasOf } from "../../../model/replicas.ts";
import type { Resource } from "../../../model/resource.ts";
import { belongsToWorkload, workloadOf } from "../../../model/workloads.ts";
import { replicaSymptoms } from "../replicas.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { counted, warning } from "../workload-symptom.ts";
import { isStarting } from "./pods.ts";

export function rolloutSymptoms(workload: Resource, surroundings: Surroundings): RowSymptom[] {
  const { numberMisscheduled = 0 } = workload.row.kubernetes ?? {};
  const misplaced = `It has ${counted(numberMisscheduled, "pod")} on nodes where none should run`;
  return [
    ...shortageSymptoms(workload, surroundings),
    ...updateSymptoms(workload, surroundings),
    ...(numberMisscheduled > 0 ? [warning("replicas", misplaced)] : []),
  ];
}

function shortageSymptoms(workload: Resource, surroundings: Surroundings): RowSymptom[] {
  const [shortage] = replicaSymptoms(workload);
  if (!shortage) return [];
  const { ready = 0, wanted = 0 } = replicasOf(workload.row) ?? {};
  // A Deployment's new ReplicaSet may have no ready pod while the old one still serves everyone.
  const isPart = workloadOf(workload, surroundings.inventory) !== undefined;
  const isServing = ready > 0 || isPart;
  if (isServing && ready + countStarting(workload, surroundings) >= wanted)
    return [minorSymptom("replicas", `${shortage.message}, and the rest are starting`)];
  return [isPart ? warning("replicas", shortage.message) : shortage];
}

/** Pulse does not say when a rollout began. One that is moving has a pod that is starting. */
function updateSymptoms(workload: Resource, surroundings: Surroundings): RowSymptom[] {
  const { wanted = 0 } = replicasOf(workload.row) ?? {};
  // With no updated pod at all, the rollout is paused, or else its new ReplicaSet lacks replicas and says so.
  const { updatedReplicas = wanted } = workload.row.kubernetes ?? {};
  if (updatedReplicas >= wanted || countStarting(workload, surroundings) > 0) return [];
  // The other workloads are often updated by hand, or only in part.
  if (workload.type !== "k8s-deployment") return [];
  return [warning("replicas", `Its rollout has not got past ${updatedReplicas} of ${wanted} replicas`)];
}

function countStarting(workload: Resource, { inventory, now }: Surroundings): number {
  const pods = neighboursOf(workload, "pod", inventory);
  return pods.filter((pod) => isStarting(pod, now) && belongsToWorkload(pod, workload, inventory)).length;
}
