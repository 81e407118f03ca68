// The facts of Docker, Swarm and Kubernetes.
import * as z from "zod";
import { distinct } from "../../../base/lists.ts";
import { replicasOf } from "../replicas.ts";
import type { Resource } from "../resource.ts";
import { brief, flag, number, text } from "./fields.ts";

export const WorkloadFacts = z.object({
  containerState: text,
  health: text,
  exitCode: number,
  image: text,
  restarts: number,
  replicas: text,
  rollout: text,
  namespace: text,
  ready: flag,
  cordoned: flag,
  phase: text,
  phaseReason: text,
});
type WorkloadFacts = z.output<typeof WorkloadFacts>;

export function restartsOf({ row }: Resource): number | undefined {
  return row.docker?.restartCount || row.kubernetes?.restarts || undefined;
}

export function workloadFacts(resource: Resource): WorkloadFacts {
  const { docker, kubernetes } = resource.row;
  const replicas = replicasOf(resource.row);
  const isKubernetesNode = kubernetes?.nodeUid !== undefined && !kubernetes.podPhase;
  return {
    containerState: docker?.containerState,
    health: docker?.health,
    exitCode: docker?.exitCode,
    image: brief(docker?.image ?? kubernetes?.image),
    restarts: restartsOf(resource),
    replicas: replicas && `${replicas.ready} of ${replicas.wanted}`,
    rollout: docker?.serviceUpdate?.state,
    namespace: brief(kubernetes?.namespace),
    ready: isKubernetesNode ? kubernetes.ready === true : undefined,
    cordoned: kubernetes?.unschedulable,
    phase: kubernetes?.podPhase ?? kubernetes?.phase,
    phaseReason: brief(distinct([kubernetes?.podReason, kubernetes?.podMessage]).join(": ")) || undefined,
  };
}
