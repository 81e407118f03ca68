import type { Lookup } from "./lookup.ts";
import type { Resource } from "./resource.ts";

/** For a service, one of its tasks, or a task's container. */
export function serviceIdOf({ row: { docker } }: Resource): string | undefined {
  return docker?.serviceId ?? docker?.labels?.["com.docker.swarm.service.id"];
}

/** The tasks or the containers of a service, on every node. */
export function partsOfService(
  serviceId: string | undefined,
  type: "docker-task" | "app-container",
  inventory: Lookup,
): Resource[] {
  return inventory.having(serviceIdOf, serviceId).filter((part) => part.type === type);
}

/** The tasks of a service that run, as far as their nodes still report. */
export function runningTasksOf(serviceId: string | undefined, inventory: Lookup): Resource[] {
  return partsOfService(serviceId, "docker-task", inventory).filter(
    ({ row, staleSince }) => !staleSince && row.docker?.currentState?.toLowerCase() === "running",
  );
}
