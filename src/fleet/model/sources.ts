import { isOfInstance } from "./groups.ts";
import type { Inventory } from "./inventory.ts";
import { hasHostName, isNamed } from "./names.ts";
import type { Resource } from "./resource.ts";
import { isHost } from "./types.ts";

/** A connection that Pulse cannot collect from. It may have no alert, and no resource either. */
export interface FailingSource {
  name: string;
  type: string;
  state: string;
  error: string | undefined;
  lastSuccess: number | undefined;
  /** An operator has muted it, or told Pulse that it is meant to be offline. */
  isExpected?: boolean;
}

/** The host that a source is, where it is a single one. */
export function hostOfSource(source: FailingSource, inventory: Inventory): Resource | undefined {
  const hosts = inventory.all.filter((resource) => isHost(resource) && comesFrom(resource, source));
  return hosts.length === 1 ? hosts[0] : undefined;
}

/** Whether a source feeds a resource, so that the resource's readings are in doubt while the source fails. */
export function comesFrom(resource: Resource, { type, name }: FailingSource): boolean {
  const { row, links } = resource;
  // Proxmox also reports a Docker engine that runs in one of its containers, but that engine is not the source's host.
  const isInItsContainer = !isHost(resource) && !!row.docker?.hostSourceId?.startsWith(`proxmox-lxc-docker:${name}:`);
  if (type === "pve") return isOfInstance(resource, name) || isInItsContainer;
  if (type === "vmware") return row.vmware?.connectionName === name;
  if (type === "pbs" || type === "pmg") {
    if (resource.type === type) return isNamed(resource.name, name) || hasHostName(resource, name);
    return type === "pbs" && resource.type === "storage" && !links.proxmox.instance && isNamed(resource.host, name);
  }
  if (
    type === "kubernetes" &&
    row.kubernetes &&
    [row.kubernetes.clusterName, row.parentName].some((each) => isNamed(each, name))
  )
    return true;
  if (links.proxmox.vmid) return false;
  const isTheSource = (isHost(resource) || resource.type === "k8s-cluster") && isNamed(resource.name, name);
  const reporters = [resource.host, row.docker?.hostname, row.truenas?.hostname];
  return isTheSource || hasHostName(resource, name) || reporters.some((each) => isNamed(each, name));
}
