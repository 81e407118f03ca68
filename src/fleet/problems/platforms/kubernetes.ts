import { isNotReady } from "../../model/kubernetes-objects.ts";
import type { Resource } from "../../model/resource.ts";
import { eventSymptoms } from "./kubernetes/events.ts";
import { cronJobSymptoms, jobSymptoms } from "./kubernetes/jobs.ts";
import { autoscalerSymptoms, budgetSymptoms, quotaSymptoms } from "./kubernetes/limits.ts";
import { claimSymptoms, namespaceSymptoms, volumeSymptoms } from "./kubernetes/phases.ts";
import { podSymptoms } from "./kubernetes/pods.ts";
import { rolloutSymptoms } from "./kubernetes/rollouts.ts";
import { endpointSymptoms, ingressSymptoms } from "./kubernetes/services.ts";
import type { RowSymptom, Rules, Surroundings } from "./row-symptom.ts";
import { critical, warning } from "./workload-symptom.ts";

/** The other types, such as secrets, roles and network policies, have no state that could be wrong. */
const RULES_BY_TYPE = new Map<string, Rules>([
  ["k8s-cluster", clusterSymptoms],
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
  // A node with an agent has that machine's type.
  if (isNotReady(resource)) return [critical("availability", "Kubernetes node is NotReady")];
  return RULES_BY_TYPE.get(resource.type)?.(resource, surroundings) ?? [];
}

/** Whether it is something that Pulse calls other than online even when nothing is wrong with it. */
export function kubernetesExplainsStatus({ type, status, row: { kubernetes } }: Resource): boolean {
  if (!kubernetes) return false;
  const { unschedulable, suspend, podPhase, podContainers } = kubernetes;
  if (unschedulable || suspend) return status === "warning";
  if (type === "pod") return podPhase !== "Running" || podContainers.some(({ ready }) => !ready);
  return type === "k8s-job" || type === "k8s-endpoint-slice";
}

/** One agent reports the whole cluster. */
function clusterSymptoms({ staleSince }: Resource): RowSymptom[] {
  if (!staleSince) return [];
  return [{ ...warning("availability", "The cluster's agent has stopped reporting"), since: staleSince }];
}
