// Which workload a pod, a ReplicaSet, a Job, a Swarm task or a task's container belongs to.

import { neighbourNamed, typeOfKind } from "./kubernetes-objects.ts";
import type { Lookup } from "./lookup.ts";
import { swarmServiceKey } from "./platform-ids.ts";
import type { Resource } from "./resource.ts";
import { serviceIdOf } from "./swarm.ts";

export const WORKLOAD_TYPES = [
  "k8s-deployment",
  "k8s-statefulset",
  "k8s-daemonset",
  "k8s-replicaset",
  "k8s-cronjob",
  "k8s-job",
  "docker-service",
];

/** A pod, its ReplicaSet and its Deployment are the longest real chain. The limit guards against a loop. */
const MAX_OWNERS = 4;

/** An owner as its dependant names it. By default Pulse's agent lists a Deployment only while it is unwell. */
export interface Owner {
  type: string;
  name: string;
  /** Absent if Pulse does not list it. */
  resource: Resource | undefined;
}

export function isWorkload({ type }: Resource): boolean {
  return WORKLOAD_TYPES.includes(type);
}

/** The outermost workload that Pulse lists for a resource, such as a pod's Deployment. It is never the resource itself. */
export function workloadOf(resource: Resource, inventory: Lookup): Resource | undefined {
  return ownersOf(resource, inventory).findLast((owner) => owner.resource)?.resource;
}

/** Whether a resource belongs to a workload at any depth, as a pod does to its ReplicaSet and to its Deployment. */
export function belongsToWorkload(resource: Resource, workload: Resource, inventory: Lookup): boolean {
  return ownersOf(resource, inventory).some((owner) => owner.resource?.id === workload.id);
}

/** The owners of a resource, the nearest first. */
export function ownersOf(resource: Resource, inventory: Lookup): Owner[] {
  const service = swarmServiceOf(resource, inventory);
  if (service) return [{ type: service.type, name: service.name, resource: service }];

  const { ownerKind } = resource.row.kubernetes ?? {};
  // A static pod, such as etcd's, names its node as its owner.
  if (!resource.row.kubernetes || ownerKind === "Node") return [];
  const owners: Owner[] = [];
  let owner = kubernetesOwnerOf({ type: resource.type, name: resource.name, resource }, resource, inventory);
  while (owner && owners.length < MAX_OWNERS) {
    owners.push(owner);
    owner = kubernetesOwnerOf(owner, resource, inventory);
  }
  return owners;
}

/** "backup" for the Jobs "backup-28918234" and "backup-manual-x7k", which are runs of the same thing. */
export function seriesOfJob(name: string): string {
  return name.replace(/-(\d{5,}|manual(-\w+)?)$/, "");
}

/** "blog" for the ReplicaSet "blog-7d9f6b". */
export function deploymentNameOf(replicaSetName: string): string {
  return replicaSetName.replace(/-\w+$/, "");
}

function swarmServiceOf(resource: Resource, inventory: Lookup): Resource | undefined {
  if (resource.type === "docker-service") return undefined;
  const parent = resource.type === "docker-task" ? inventory.get(resource.links.parentId) : undefined;
  if (parent?.type === "docker-service") return parent;
  const serviceId = serviceIdOf(resource);
  return serviceId ? inventory.get(swarmServiceKey(serviceId)) : undefined;
}

/** `neighbour` is any object of the same namespace. */
function kubernetesOwnerOf(owned: Owner, neighbour: Resource, inventory: Lookup): Owner | undefined {
  const ownerNamed = (type: string, name: string): Owner => {
    return { type, name, resource: neighbourNamed(neighbour, type, name, inventory) };
  };
  const { ownerKind, ownerName } = owned.resource?.row.kubernetes ?? {};
  if (ownerKind && ownerName) return ownerNamed(typeOfKind(ownerKind), ownerName);

  // Pulse gives no owner for a Job, nor for what it does not list. Kubernetes names those after their owners.
  let guess: Owner | undefined;
  if (owned.type === "k8s-job") guess = ownerNamed("k8s-cronjob", seriesOfJob(owned.name));
  if (owned.type === "k8s-replicaset" && !owned.resource)
    guess = ownerNamed("k8s-deployment", deploymentNameOf(owned.name));
  return guess?.resource ? guess : undefined;
}
