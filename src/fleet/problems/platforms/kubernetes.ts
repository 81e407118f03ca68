import { distinct } from "../../../base/lists.ts";
import type { Resource } from "../../resources/resource.ts";
import { isHost } from "../../resources/types.ts";
import { replicaSymptoms } from "./replicas.ts";
import type { RowSymptom, SameAs } from "./row-symptom.ts";

export const KUBERNETES_KINDS = ["pod"] as const;

export const KUBERNETES_ALERTS: SameAs[] = [];

export function kubernetesSymptoms(resource: Resource): RowSymptom[] {
  const { kubernetes } = resource.row;
  // Pulse omits `ready` when it is false.
  if (isHost(resource) && kubernetes?.nodeUid && !kubernetes.ready)
    return [{ kind: "availability", severity: "critical", message: "Kubernetes node is NotReady" }];
  return resource.type.startsWith("k8s-") ? replicaSymptoms(resource) : podSymptoms(resource);
}

function podSymptoms({ row: { kubernetes: pod } }: Resource): RowSymptom[] {
  if (!pod?.podPhase || pod.podPhase === "Succeeded") return [];
  const waiting = pod.podContainers.filter((container) => !container.ready);
  if (pod.podPhase === "Running" && waiting.length === 0) return [];
  const reasons = distinct([pod.podReason, ...waiting.map(({ reason }) => reason)]).join(", ");
  const phase = pod.podPhase === "Running" ? "Running, but not ready" : pod.podPhase;
  return [{ kind: "pod", severity: "warning", message: reasons ? `${phase}: ${reasons}` : phase }];
}
