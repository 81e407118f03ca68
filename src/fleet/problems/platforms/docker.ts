import { isSwarmJob } from "../../model/replicas.ts";
import type { Resource } from "../../model/resource.ts";
import { isHost } from "../../model/types.ts";
import { containerSymptoms } from "./docker/containers.ts";
import { engineSymptoms } from "./docker/engines.ts";
import { serviceSymptoms, swarmNodeSymptoms, taskSymptoms } from "./docker/swarm.ts";
import type { RowSymptom, Rules, SameAs, Surroundings } from "./row-symptom.ts";

export const DOCKER_ALERTS: SameAs[] = [
  [/^docker-container-health$/, "health"],
  [/^docker-container-state$/, "stopped"],
  [/^docker-service-health$/, "replicas"],
  [/^docker-host-offline$/, "availability"],
];

/** Images, volumes, networks, secrets and configs have no state that could be wrong. */
const RULES_BY_TYPE = new Map<string, Rules>([
  ["app-container", containerSymptoms],
  ["docker-service", serviceSymptoms],
  ["docker-task", taskSymptoms],
  ["docker-swarm-node", swarmNodeSymptoms],
]);

export function dockerSymptoms(resource: Resource, surroundings: Surroundings): RowSymptom[] {
  if (isHost(resource)) return engineSymptoms(resource);
  return rulesOf(resource)?.(resource, surroundings) ?? [];
}

/** Whether it is something that Pulse calls other than online even when nothing is wrong with it. */
export function dockerExplainsStatus(resource: Resource): boolean {
  const { type, row } = resource;
  const isSetAside = type === "docker-swarm-node" && /^(drain|pause)$/i.test(row.docker?.availability ?? "");
  const isMeantToEnd = type === "docker-task" || isSwarmJob(row);
  return (isSetAside || isMeantToEnd) && rulesOf(resource) !== undefined;
}

function rulesOf({ type, row: { docker, truenas } }: Resource): Rules | undefined {
  // A TrueNAS app is listed as a container, but has states of its own.
  if (!docker || truenas) return undefined;
  const hasState = type === "docker-service" || (docker.containerState ?? docker.currentState) !== undefined;
  return hasState ? RULES_BY_TYPE.get(type) : undefined;
}
