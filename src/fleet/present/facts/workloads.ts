// The facts of Docker, Swarm and Kubernetes.

import * as z from "zod";
import { distinct } from "../../../base/lists.ts";
import { composeProjectOf } from "../../model/groups.ts";
import { isNode } from "../../model/kubernetes-objects.ts";
import { quotasOf } from "../../model/quotas.ts";
import { replicasOf } from "../../model/replicas.ts";
import type { Resource } from "../../model/resource.ts";
import { stamp } from "../figures.ts";
import { brief, flag, lines, listed, number, text } from "./fields.ts";

export const WorkloadFacts = z.object({
  oomKilled: flag,
  containerState: text,
  health: text.describe("The result of a container's health check."),
  exitCode: number,
  endedAt: text,
  failureLog: text.describe("Says that Pulse has the end of its log."),
  image: text,
  composeProject: text,
  updateCheck: text.describe("Why the check for a newer image failed."),
  restarts: number,
  replicas: text.describe('How many are ready, such as "1 of 2".'),
  rollout: text.describe("How far an update of its replicas has got."),
  engine: text.describe("Docker or Podman, with its version."),
  swarm: text.describe("Its role and state in a Swarm."),
  namespace: text,
  owner: text.describe("The Kubernetes object that manages it."),
  ready: flag.describe("Of a Kubernetes node."),
  cordoned: flag,
  phase: text.describe("Of a pod, a volume or a claim."),
  phaseReason: text,
  containers: lines.describe("Those of a pod that are not ready, with the reason."),
  runs: text.describe("A Job's runs, by outcome."),
  schedule: text.describe("Of a CronJob."),
  suspended: flag,
  lastScheduledAt: text,
  lastSucceededAt: text,
  endpoints: text.describe("How many are ready."),
  storageClass: text,
  boundTo: text.describe("A claim's volume, or a volume's claim."),
  limits: lines.describe("Of a quota, an autoscaler or a disruption budget."),
  event: text.describe("A Kubernetes event's type, reason and message."),
});
type WorkloadFacts = z.output<typeof WorkloadFacts>;

export function restartsOf({ row }: Resource): number | undefined {
  return row.docker?.restartCount || row.kubernetes?.restarts || undefined;
}

export function workloadFacts(resource: Resource, most: number): WorkloadFacts {
  const { docker, kubernetes } = resource.row;
  const replicas = replicasOf(resource.row);
  const isOomKilled = docker?.oomKilled || kubernetes?.podContainers.some(({ reason }) => reason === "OOMKilled");
  return {
    oomKilled: isOomKilled || undefined,
    ...dockerFacts(resource),
    image: brief(docker?.image ?? kubernetes?.image),
    composeProject: brief(composeProjectOf(resource)),
    restarts: restartsOf(resource),
    replicas: replicas && `${replicas.ready} of ${replicas.wanted}`,
    ...kubernetesFacts(resource, most),
  };
}

function joined(separator: string, ...parts: (string | false | undefined)[]): string | undefined {
  return brief(distinct(parts.map((part) => part || undefined)).join(separator)) || undefined;
}

function dockerFacts({ type, row: { docker } }: Resource): WorkloadFacts {
  if (!docker) return {};
  const { nodeRole, leader, currentState, availability, managerReachability } = docker;
  const asNode = joined(", ", nodeRole, leader && "leader", currentState, availability, managerReachability);
  const isEngine = type === "agent" || type === "docker-host";
  const asEngine = isEngine ? docker.swarm?.localState : undefined;
  return {
    containerState: docker.containerState,
    health: docker.health,
    exitCode: docker.exitCode,
    endedAt: docker.containerState === "running" ? undefined : stamp(docker.finishedAt),
    failureLog: docker.failureLog && "Pulse shows the end of its log, which is not read here: it may hold secrets",
    updateCheck: docker.updateStatus?.error && joined(": ", "failed", docker.updateStatus.error),
    rollout: docker.serviceUpdate?.state,
    engine: isEngine ? joined(" ", docker.runtime, docker.runtimeVersion) : undefined,
    swarm: type === "docker-swarm-node" ? asNode : asEngine,
    phaseReason: brief(docker.error),
  };
}

function kubernetesFacts(resource: Resource, most: number): WorkloadFacts {
  const { type, row } = resource;
  const { kubernetes } = row;
  if (!kubernetes) return {};
  const { updatedReplicas, readyEndpointCount = 0, endpointCount = 0 } = kubernetes;
  const wanted = replicasOf(row)?.wanted ?? 0;
  const isUpdating = updatedReplicas !== undefined && updatedReplicas < wanted;
  const unready = kubernetes.podContainers
    .filter(({ ready }) => !ready)
    .map(({ name = "a container", state, reason }) => `${name} is not ready: ${reason ?? state ?? "no reason given"}`);
  return {
    rollout: isUpdating ? `${updatedReplicas} of ${wanted} updated` : undefined,
    namespace: brief(kubernetes.namespace),
    owner: joined(" ", kubernetes.ownerKind, kubernetes.ownerName),
    ready: isNode(resource) ? kubernetes.ready === true : undefined,
    cordoned: kubernetes.unschedulable,
    phase: kubernetes.podPhase ?? kubernetes.phase,
    phaseReason: joined(": ", kubernetes.podReason, kubernetes.podMessage),
    containers: listed(unready, most),
    ...jobFacts(resource),
    endpoints: type === "k8s-endpoint-slice" ? `${readyEndpointCount} of ${endpointCount} ready` : undefined,
    storageClass: brief(kubernetes.storageClass),
    boundTo: brief(kubernetes.volumeName ?? kubernetes.claimName),
    limits: listed(limitsOf(resource), most),
    event: joined(": ", kubernetes.eventType, kubernetes.reason, kubernetes.message),
  };
}

function jobFacts({ type, row: { kubernetes } }: Resource): WorkloadFacts {
  const { succeeded = 0, failed = 0, active = 0 } = kubernetes ?? {};
  return {
    runs: type === "k8s-job" ? `${succeeded} succeeded, ${failed} failed, ${active} active` : undefined,
    endedAt: stamp(kubernetes?.completionTime),
    schedule: brief(kubernetes?.schedule),
    suspended: kubernetes?.suspend,
    lastScheduledAt: stamp(kubernetes?.lastScheduleTime),
    lastSucceededAt: stamp(kubernetes?.lastSuccessfulTime),
  };
}

function limitsOf({ type, row }: Resource): string[] {
  if (type === "k8s-pod-disruption-budget") {
    const { currentHealthy = 0, desiredHealthy = 0, disruptionsAllowed = 0 } = row.kubernetes ?? {};
    return [`${currentHealthy} healthy pods, ${desiredHealthy} needed, ${disruptionsAllowed} disruptions allowed`];
  }
  if (type === "k8s-horizontal-pod-autoscaler") {
    const { currentReplicas = 0, desiredReplicas = 0, minReplicas = 1, maxReplicas = 0 } = row.kubernetes ?? {};
    return [`${currentReplicas} replicas, ${desiredReplicas} wanted, from ${minReplicas} to ${maxReplicas} allowed`];
  }
  return quotasOf(row).map(({ text }) => text);
}
