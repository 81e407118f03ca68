import type { Lookup } from "./lookup.ts";
import type { Resource } from "./resource.ts";
import { KUBERNETES_TYPES } from "./types.ts";

/** Pulse's types by Kubernetes' kinds in lower case, such as `k8s-resource-quota` for a ResourceQuota. */
const TYPES_OF_KINDS = new Map([
  ["pod", "pod"],
  ...KUBERNETES_TYPES.map((type): [string, string] => [type.replaceAll("-", ""), `k8s-${type}`]),
]);

export function typeOfKind(kind: string): string {
  return TYPES_OF_KINDS.get(kind.toLowerCase()) ?? `k8s-${kind.toLowerCase()}`;
}

/** Whether it is a node, whatever type Pulse lists it under. */
export function isNode({ row: { kubernetes } }: Resource): boolean {
  return kubernetes?.nodeUid !== undefined && !kubernetes.podPhase;
}

/** Pulse omits `ready` when it is false. */
export function isNotReady(resource: Resource): boolean {
  return isNode(resource) && !resource.row.kubernetes?.ready;
}

/** Whether it is a node of that cluster. Its parent does not show this if it is also a guest of a hypervisor. */
export function isNodeOf(cluster: Resource, resource: Resource): boolean {
  const clusterId = cluster.type === "k8s-cluster" ? cluster.row.kubernetes?.clusterId : undefined;
  return clusterId !== undefined && isNode(resource) && clusterKeyOf(resource) === clusterId;
}

/** A key that all objects of one cluster share. */
export function clusterKeyOf({ row, links }: Resource): string {
  return row.kubernetes?.clusterId ?? links.parentId ?? "";
}

/** A key that all objects of one namespace share. */
export function namespaceKeyOf(resource: Resource): string {
  return `${clusterKeyOf(resource)}/${resource.row.kubernetes?.namespace ?? ""}`;
}

/** The objects of one type in the namespace of `resource`. */
export function neighboursOf(resource: Resource, type: string, inventory: Lookup): Resource[] {
  return inventory.having(placeAndTypeOf, `${namespaceKeyOf(resource)} ${type}`);
}

function placeAndTypeOf(object: Resource): string | undefined {
  return object.row.kubernetes && `${namespaceKeyOf(object)} ${object.type}`;
}

/** The object of a type and a name in the namespace of `resource`. */
export function neighbourNamed(
  resource: Resource,
  type: string,
  name: string | undefined,
  inventory: Lookup,
): Resource | undefined {
  return inventory.having(fullNameOf, `${namespaceKeyOf(resource)} ${type} ${name?.toLowerCase()}`)[0];
}

function fullNameOf(object: Resource): string {
  return `${namespaceKeyOf(object)} ${object.type} ${object.name.toLowerCase()}`;
}
