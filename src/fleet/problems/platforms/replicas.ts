import { replicasOf } from "../../model/replicas.ts";
import type { Resource } from "../../model/resource.ts";
import type { RowSymptom } from "./row-symptom.ts";

export function replicaSymptoms({ row }: Resource): RowSymptom[] {
  const { ready = 0, wanted = 0 } = replicasOf(row) ?? {};
  if (ready >= wanted) return [];
  const severity = ready > 0 ? "warning" : "critical";
  return [{ kind: "replicas", severity, message: `${ready} of ${wanted} replicas ready` }];
}
