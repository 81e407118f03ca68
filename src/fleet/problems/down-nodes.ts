// A cluster says that one of its nodes is down, even while Pulse still hears from the cluster.

import type { Symptom } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import { isNode, isNodeOf, isNotReady } from "../model/kubernetes-objects.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import { isLeftOver } from "./platforms/kubernetes/pods.ts";

/** The machine or the cluster whose outage a symptom of a pod or of a node only repeats. */
export function downNodeOf({ kind, severity, resource }: Symptom, inventory: Inventory): Resource | undefined {
  if (!resource) return undefined;
  if (kind === "pod" && !isLeftOver(resource)) {
    const node = inventory.hostOf(resource);
    return node && isNotReady(node) ? node : undefined;
  }
  // A node that is offline or NotReady is critical, and that stays its own problem.
  if (kind === "availability" && severity === "warning" && isNode(resource) && resource.staleSince)
    return inventory.all.find((cluster) => cluster.staleSince && isNodeOf(cluster, resource));
  const nodeId = resource.row.docker?.nodeId;
  if (kind !== "availability" || resource.type !== "docker-swarm-node" || !nodeId) return undefined;
  // A swarm node's parent is the manager that reports it, and not the machine that it is.
  const machine = inventory.all.find((each) => isHost(each) && each.row.docker?.swarm?.nodeId === nodeId);
  return machine?.status === "offline" ? machine : undefined;
}
