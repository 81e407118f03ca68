// What follows from a host that is down, or has stopped reporting.

import { hasEffect, isNotable, type Symptom } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import { isNode, isNodeOf, isNotReady } from "../model/kubernetes-objects.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest, isHost } from "../model/types.ts";

/** A host with several sources may have lost only one, and then only what that source reports is stale. */
export function silentHostOf(resource: Resource, inventory: Inventory): Resource | undefined {
  const host = isHost(resource) ? undefined : inventory.hostOf(resource);
  if (!host?.staleSince || !isHost(host)) return undefined;
  return host.status === "offline" || resource.staleSince ? host : undefined;
}

/**
 * The host whose outage a symptom only repeats. Only being down ends when the host is back: a worn disk is a problem
 * of its own either way, and so is what was down before.
 */
export function hostToBlame(symptom: Symptom, inventory: Inventory): Resource | undefined {
  const { resource, since = Infinity } = symptom;
  if (!resource || !isNotable(symptom) || !hasEffect(symptom, "down")) return undefined;
  const node = downNodeOf(symptom, resource, inventory);
  if (node) return node;
  if (resource.type === "app-container" && !wasRunning(resource)) return undefined;
  const host = silentHostOf(resource, inventory);
  return host?.staleSince !== undefined && since >= host.staleSince ? host : undefined;
}

/** What ran on a host when it went silent. Pulse closes the alerts of those, and their rows still look well. */
export function lostWith(host: Resource, inventory: Inventory): Resource[] {
  if (!host.staleSince) return [];
  const isWorkload = (each: Resource): boolean => isGuest(each) || ["app-container", "pod"].includes(each.type);
  return inventory
    .hostedBy(host)
    .filter((each) => isWorkload(each) && silentHostOf(each, inventory) && wasRunning(each));
}

/** This goes by the platform's last word, since Pulse gives everything on a silent host the status `warning`. */
function wasRunning({ status, row }: Resource): boolean {
  const { docker, kubernetes, proxmox, virtualMachine, truenas, vmware } = row;
  const ofGuest = proxmox?.runtimeStatus ?? virtualMachine?.runtimeState ?? truenas?.vm?.state ?? vmware?.powerState;
  const state = ofGuest ?? truenas?.app?.state ?? docker?.containerState ?? kubernetes?.podPhase;
  return state ? /^(running|online|active|blocked|powered_on)$/i.test(state) : status !== "offline";
}

/** A cluster says that one of its nodes is down, even while Pulse still hears from the cluster. */
function downNodeOf({ check, severity }: Symptom, resource: Resource, inventory: Inventory): Resource | undefined {
  if (check === "kubernetes.pod") {
    const node = inventory.hostOf(resource);
    return node && isNotReady(node) ? node : undefined;
  }
  // A node that is offline or NotReady is critical, and that stays its own problem.
  if (severity === "warning" && isNode(resource) && resource.staleSince)
    return inventory.ofType("k8s-cluster").find((cluster) => cluster.staleSince && isNodeOf(cluster, resource));
  const nodeId = resource.type === "docker-swarm-node" ? resource.row.docker?.nodeId : undefined;
  // A swarm node's parent is the manager that reports it, and not the machine that it is.
  const machine = inventory.having(swarmNodeIdOf, nodeId).find(isHost);
  return machine && machine.status === "offline" ? machine : undefined;
}

function swarmNodeIdOf({ row }: Resource): string | undefined {
  return row.docker?.swarm?.nodeId;
}
