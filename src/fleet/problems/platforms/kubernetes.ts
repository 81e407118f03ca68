import type { Resource } from "../../resources/resource.ts";
import { isHost } from "../../resources/types.ts";
import { eventSymptoms } from "./kubernetes/events.ts";
import { cronJobSymptoms, jobSymptoms } from "./kubernetes/jobs.ts";
import { autoscalerSymptoms, budgetSymptoms, quotaSymptoms } from "./kubernetes/limits.ts";
import { claimSymptoms, namespaceSymptoms, volumeSymptoms } from "./kubernetes/phases.ts";
import { isNotReady, podSymptoms } from "./kubernetes/pods.ts";
import { rolloutSymptoms } from "./kubernetes/rollouts.ts";
import { endpointSymptoms, ingressSymptoms } from "./kubernetes/services.ts";
import type { RowSymptom, Rules, SameAs, Surroundings } from "./row-symptom.ts";
import { critical } from "./workload-symptom.ts";

/** Pulse's alerts on Kubernetes are all about usage. */
export const KUBERNETES_ALERTS: SameAs[] = [];

/** The other types, such as secrets, roles and network policies, have no state that could be wrong. */
const RULES_BY_TYPE = new Map<string, Rules>([
  ["pod", podSymptoms],
  ["k8s-deployment", rolloutSymptoms],
  ["k8s-replicaset", rolloutSymptoms],
  ["k8s-statefulset", rolloutSymptoms],
  ["k8s-daemonset", rolloutSymptoms],
  ["k8s-job", jobSymptoms],
  ["k8s-cronjob", cronJobSymptoms],
  ["k8s-service", endpointSymptoms],
  ["k8s-endpoint-slice", endpointSymptoms],
  ["k8s-ingress", ingressSymptoms],
  ["k8s-namespace", namespaceSymptoms],
  ["k8s-persistent-volume", volumeSymptoms],
  ["k8s-persistent-volume-claim", claimSymptoms],
  ["k8s-resource-quota", quotaSymptoms],
  ["k8s-pod-disruption-budget", budgetSymptoms],
  ["k8s-horizontal-pod-autoscaler", autoscalerSymptoms],
  ["k8s-event", eventSymptoms],
]);

export function kubernetesSymptoms(resource: Resource, surroundings: Surroundings): RowSymptom[] {
  if (!resource.row.kubernetes) return [];
  if (isHost(resource)) return isNotReady(resource) ? [critical("availability", "Kubernetes node is NotReady")] : [];
  return RULES_BY_TYPE.get(resource.type)?.(resource, surroundings) ?? [];
}

/** Whether these rules have judged the state that Pulse makes its status from, so that the status adds nothing. */
export function kubernetesExplainsStatus({ type, status, row: { kubernetes } }: Resource): boolean {
  if (!kubernetes) return false;
  const isOnlyCordoned = type === "k8s-node" && status === "warning" && kubernetes.unschedulable === true;
  return isOnlyCordoned || RULES_BY_TYPE.has(type);
}
