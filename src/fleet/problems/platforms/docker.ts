import type { Resource } from "../../resources/resource.ts";
import { replicaSymptoms } from "./replicas.ts";
import type { RowSymptom, SameAs } from "./row-symptom.ts";

export const DOCKER_KINDS = ["health", "replicas"] as const;

export const DOCKER_ALERTS: SameAs[] = [
  [/^docker-container-health$/, "health"],
  [/^docker-container-state$/, "stopped"],
  [/^docker-service-health$/, "replicas"],
  [/^docker-host-offline$/, "availability"],
];

export function dockerSymptoms(resource: Resource): RowSymptom[] {
  const { type, status, row } = resource;
  if (type === "docker-service") return replicaSymptoms(resource);
  if (type === "app-container" && row.docker?.containerState === "restarting")
    return [{ kind: "stopped", severity: "warning", message: "The container keeps restarting" }];
  // A stopped container keeps the result of its last health check.
  if (row.docker?.health === "unhealthy" && status !== "offline")
    return [{ kind: "health", severity: "critical", message: "The container is unhealthy" }];
  return [];
}
