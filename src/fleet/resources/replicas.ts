import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

const REPLICATED = ["k8s-deployment", "k8s-statefulset", "k8s-replicaset"];

/** Of a workload that has replicas. Pulse omits a count of zero. */
export function replicasOf({
  type = "",
  docker,
  kubernetes,
}: ResourceRow): { ready: number; wanted: number } | undefined {
  if (type === "docker-service") {
    // The tasks of a Swarm job are meant to end.
    const completed = docker?.mode?.endsWith("job") ? (docker.completedTasks ?? 0) : 0;
    return { ready: (docker?.runningTasks ?? 0) + completed, wanted: docker?.desiredTasks ?? 0 };
  }
  if (type === "k8s-daemonset")
    return { ready: kubernetes?.numberReady ?? 0, wanted: kubernetes?.desiredNumberScheduled ?? 0 };
  if (!REPLICATED.includes(type)) return undefined;
  return { ready: kubernetes?.readyReplicas ?? 0, wanted: kubernetes?.desiredReplicas ?? 0 };
}
