// How Services, EndpointSlices and events are tied to the objects that they are for.
import type { Inventory } from "./inventory.ts";
import { clusterKeyOf, neighbourNamed, neighboursOf, typeOfKind } from "./kubernetes-objects.ts";
import { kubernetesNodeKey } from "./platform-ids.ts";
import type { Resource } from "./resource.ts";
import { WORKLOAD_TYPES } from "./workloads.ts";

export function serviceOfSlice(slice: Resource, inventory: Inventory): Resource | undefined {
  return neighbourNamed(slice, "k8s-service", slice.row.kubernetes?.serviceName, inventory);
}

/** The endpoints of a Service, or of the Service that a slice is part of. Absent if Pulse lists no slice for it. */
export function endpointsOf(resource: Resource, inventory: Inventory): { ready: number; total: number } | undefined {
  const serviceNameOf = ({ row, name }: Resource): string => row.kubernetes?.serviceName ?? name;
  const slices = neighboursOf(resource, "k8s-endpoint-slice", inventory).filter(
    (slice) => serviceNameOf(slice) === serviceNameOf(resource),
  );
  if (slices.length === 0) return undefined;
  return {
    ready: slices.reduce((sum, { row }) => sum + (row.kubernetes?.readyEndpointCount ?? 0), 0),
    total: slices.reduce((sum, { row }) => sum + (row.kubernetes?.endpointCount ?? 0), 0),
  };
}

/**
 * The workloads and the pods that a Service sends to. Pulse does not give the labels that a workload puts on its
 * pods. A ReplicaSet always has those itself, and other workloads usually do, or else have the Service's name.
 */
export function workloadsBehind(service: Resource, inventory: Inventory): Resource[] {
  const selector = Object.entries(service.row.kubernetes?.selector ?? {});
  const fits = ({ name, row: { kubernetes } }: Resource): boolean =>
    name === service.name ||
    kubernetes?.serviceName === service.name ||
    (selector.length > 0 && selector.every(([label, value]) => kubernetes?.labels[label] === value));
  const types = ["k8s-deployment", "k8s-statefulset", "k8s-daemonset", "k8s-replicaset"];
  const workloads = types.flatMap((type) => neighboursOf(service, type, inventory)).filter(fits);
  return workloads.length > 0 ? workloads : neighboursOf(service, "pod", inventory).filter(fits);
}

/** The workload that something is named after, as the pod "web-7d4b9-x2k" and the budget "web-pdb" are after "web". */
export function workloadNamedIn(name: string, neighbour: Resource, inventory: Inventory): Resource | undefined {
  const words = name.split("-");
  for (let length = words.length; length > 0; length -= 1) {
    const start = words.slice(0, length).join("-");
    const [workload] = WORKLOAD_TYPES.flatMap((type) => neighbourNamed(neighbour, type, start, inventory) ?? []);
    if (workload) return workload;
    // A Deployment that Pulse does not list is known by its ReplicaSets.
    const sets = neighboursOf(neighbour, "k8s-replicaset", inventory);
    const ofUnlisted = sets.find(({ row }) => row.kubernetes?.ownerName === start);
    if (ofUnlisted) return ofUnlisted;
  }
  return undefined;
}

/** What an event is about, if Pulse lists that. */
export function involvedIn(event: Resource, inventory: Inventory): Resource | undefined {
  const { involvedKind = "", involvedName } = event.row.kubernetes ?? {};
  if (involvedKind === "Node") return nodeNamed(involvedName, event, inventory);
  const type = typeOfKind(involvedKind);
  if (type !== "k8s-persistent-volume") return neighbourNamed(event, type, involvedName, inventory);
  // A volume is in no namespace, though its events are.
  return inventory.named(involvedName).find((each) => each.type === type && clusterKeyOf(each) === clusterKeyOf(event));
}

export function eventsAbout(resource: Resource, inventory: Inventory): Resource[] {
  const events = neighboursOf(resource, "k8s-event", inventory);
  return events.filter((event) => involvedIn(event, inventory)?.id === resource.id);
}

/** Pulse puts the last time that an event was seen into `createdAt`. */
export function lastSeenOfEvent({ row: { kubernetes } }: Resource): number | undefined {
  return kubernetes?.createdAt ?? kubernetes?.eventTime ?? kubernetes?.firstSeen;
}

/** A node with an agent has that agent's name in Pulse, so it is found by its key. */
function nodeNamed(name: string | undefined, neighbour: Resource, inventory: Inventory): Resource | undefined {
  return inventory.get(kubernetesNodeKey(clusterKeyOf(neighbour), name));
}
