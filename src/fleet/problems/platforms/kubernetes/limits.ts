// Quotas, disruption budgets and autoscalers.
import { quotasOf } from "../../../model/quotas.ts";
import type { Resource } from "../../../model/resource.ts";
import type { RowSymptom } from "../row-symptom.ts";
import { warning, withDetails } from "../workload-symptom.ts";

export function quotaSymptoms({ row }: Resource): RowSymptom[] {
  const usedUp = quotasOf(row).filter(({ share }) => share >= 1);
  if (usedUp.length === 0) return [];
  const details = usedUp.map(({ text }) => text).join(", ");
  return [
    warning("limit", withDetails("The quota is used up, so Kubernetes refuses anything that needs more", details)),
  ];
}

/** A budget that allows no disruption is usual for a single replica, and is only a fact. */
export function budgetSymptoms({ row }: Resource): RowSymptom[] {
  const { expectedPods = 0, currentHealthy = 0, desiredHealthy = 0 } = row.kubernetes ?? {};
  if (expectedPods === 0 || currentHealthy >= desiredHealthy) return [];
  const message = `The disruption budget is violated: it needs ${desiredHealthy} healthy pods, and has ${currentHealthy}`;
  return [warning("replicas", message)];
}

export function autoscalerSymptoms({ row }: Resource): RowSymptom[] {
  const { minReplicas = 1, maxReplicas = 0, currentReplicas = 0, desiredReplicas = 0 } = row.kubernetes ?? {};
  if (desiredReplicas > 0 && currentReplicas === 0)
    return [warning("limit", `The autoscaler wants ${desiredReplicas} replicas, and has none`)];
  // One whose minimum is its maximum is always there.
  const isAtLimit = maxReplicas > minReplicas && desiredReplicas >= maxReplicas;
  if (!isAtLimit) return [];
  return [warning("limit", `The autoscaler is at its maximum of ${maxReplicas} replicas, and cannot add more`)];
}
