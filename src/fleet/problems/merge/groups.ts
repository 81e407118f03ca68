// Which symptoms of Swarm and Kubernetes are sides of one problem.
import type { Inventory } from "../../model/inventory.ts";
import { involvedIn, serviceOfSlice, workloadNamedIn, workloadsBehind } from "../../model/kubernetes-links.ts";
import { clusterKeyOf, namespaceKeyOf, neighboursOf, typeOfKind } from "../../model/kubernetes-objects.ts";
import type { Resource } from "../../model/resource.ts";
import { ownersOf, seriesOfJob, workloadOf } from "../../model/workloads.ts";
import { causeOf } from "../causes.ts";
import { isLeftOver } from "../platforms/kubernetes/pods.ts";

export interface Group {
  cause: string;
  /** The resource that its item is named for, if Pulse lists that. */
  lead: Resource | undefined;
}

/** The group that a resource's symptoms are in, unless they follow from a workload's problem. */
export function groupOf(resource: Resource, inventory: Inventory): Group {
  if (resource.type === "k8s-event") return groupOfEvent(resource, inventory);
  if (resource.type === "k8s-endpoint-slice") {
    const name = resource.row.kubernetes?.serviceName ?? resource.name;
    return { cause: causeOfObject(resource, "k8s-service", name), lead: serviceOfSlice(resource, inventory) };
  }
  if (isLeftOver(resource))
    return { cause: `${clusterKeyOf(resource)} left-over pods`, lead: inventory.get(resource.links.parentId) };
  return groupOfWorkload(resource, inventory);
}

/** The groups of the workloads whose problem, if they have one, would explain that of this resource. */
export function groupsThatExplain(resource: Resource, inventory: Inventory): Group[] {
  return explainedBy(resource, inventory).map((each) => groupOfWorkload(each, inventory));
}

function groupOfWorkload(resource: Resource, inventory: Inventory): Group {
  const lead = workloadOf(resource, inventory) ?? resource;
  // This is the cause of a service's own alert, whose handle therefore stays as it is.
  if (!resource.row.kubernetes) return { cause: causeOf(lead, "replicas"), lead };
  const { type, name } = ownersOf(resource, inventory).at(-1) ?? resource;
  return { cause: causeOfObject(resource, type, name), lead };
}

function groupOfEvent(event: Resource, inventory: Inventory): Group {
  const { involvedKind = "", involvedName = event.name } = event.row.kubernetes ?? {};
  // By default Pulse lists no pod that is ready, and it never lists one that is gone.
  const ofUnlistedPod = involvedKind === "Pod" ? workloadNamedIn(involvedName, event, inventory) : undefined;
  const involved = involvedIn(event, inventory) ?? ofUnlistedPod;
  if (involved) return groupOf(involved, inventory);
  return { cause: causeOfObject(event, typeOfKind(involvedKind), involvedName), lead: undefined };
}

function explainedBy(resource: Resource, inventory: Inventory): Resource[] {
  const through = (other: Resource | undefined): Resource[] => (other ? explainedBy(other, inventory) : []);
  switch (resource.type) {
    case "pod":
      return [resource];
    case "k8s-service":
      return workloadsBehind(resource, inventory);
    case "k8s-endpoint-slice":
      return through(serviceOfSlice(resource, inventory));
    case "k8s-event":
      return through(involvedIn(resource, inventory));
    case "k8s-pod-disruption-budget": {
      // Pulse does not give a budget's selector.
      const workload = workloadNamedIn(resource.name, resource, inventory);
      return workload ? [workload] : [];
    }
    case "k8s-persistent-volume-claim":
      // A StatefulSet names the claim of its pod "db-0" in the form "data-db-0".
      return neighboursOf(resource, "pod", inventory).filter(({ name }) => resource.name.endsWith(`-${name}`));
    default:
      return [];
  }
}

/** It is made from names, so that it is the same whether or not Pulse lists the object. */
function causeOfObject(neighbour: Resource, type: string, name: string): string {
  return `${namespaceKeyOf(neighbour)} ${type} ${type === "k8s-job" ? seriesOfJob(name) : name}`;
}
