import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

const REPLICATED = ["k8s-deployment", "k8s-statefulset", "k8s-replicaset"];

/** Of a workload that has replicas. Pulse omits a count of zero. */
export function replicasOf(row: ResourceRow): { ready: number; wanted: number } | undefined {
  const { type = "", docker, kubernetes } = row;
  if (type === "docker-service") {
    if (hasGuessedCounts(row)) return undefined;
    const completed = isSwarmJob(row) ? (docker?.completedTasks ?? 0) : 0;
    return { ready: (docker?.runningTasks ?? 0) + completed, wanted: docker?.desiredTasks ?? 0 };
  }
  if (type === "k8s-daemonset")
    return { ready: kubernetes?.numberReady ?? 0, wanted: kubernetes?.desiredNumberScheduled ?? 0 };
  if (!REPLICATED.includes(type)) return undefined;
  return { ready: kubernetes?.readyReplicas ?? 0, wanted: kubernetes?.desiredReplicas ?? 0 };
}

/** A Swarm service whose tasks are meant to end. */
export function isSwarmJob({ docker }: ResourceRow): boolean {
  return docker?.mode?.endsWith("job") ?? false;
}

/**
 * An agent that cannot ask a manager makes up a service from its own containers, and gives it no mode. It counts each
 * container as a wanted task, even those that Swarm replaced long ago.
 */
export function hasGuessedCounts({ docker }: ResourceRow): boolean {
  return docker?.swarm !== undefined && (docker.swarm.nodeRole === "worker" || docker.mode === undefined);
}
