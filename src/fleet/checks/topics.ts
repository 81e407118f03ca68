// Some evidence does not say which fault it is of: an alert that something is offline, an incident, a risk, Pulse's
// status. These say which check's fault it is for a given resource.

import { hostWhoseRaidLost, poolsThatLost } from "../model/disks.ts";
import type { Inventory } from "../model/inventory.ts";
import { isDatastore } from "../model/pbs-jobs.ts";
import { slug } from "../model/platform-ids.ts";
import { checksOf } from "../model/probes.ts";
import type { Resource } from "../model/resource.ts";
import { isSumOfFilesystems } from "../model/stores.ts";
import { serviceIdOf } from "../model/swarm.ts";
import { isGuest, isHost, isStore } from "../model/types.ts";
import { workloadOf } from "../model/workloads.ts";
import { type Topic, topicOf } from "./symptom.ts";

export function downTopic(resource: Resource, inventory: Inventory): Topic {
  const { type, row } = resource;
  if (isHost(resource) || type === "k8s-cluster") return topicOf("host.down", resource);
  if (isGuest(resource)) return topicOf("guest.down", resource);
  if (isStore(resource) || type === "network-share") return topicOf("store.down", resource);
  if (row.truenas?.app) return topicOf("truenas.app", resource);
  if (type === "app-container") return serviceTopic(resource, inventory) ?? topicOf("container.down", resource);
  if (type === "docker-swarm-node") return topicOf("swarm.node", resource);
  return topicOf(type === "network-endpoint" ? "probe.failing" : "resource.down", resource);
}

/** For a Swarm service, and for its tasks and their containers. It is the same whether or not Pulse lists the service. */
export function serviceTopic(resource: Resource, inventory: Inventory): Topic | undefined {
  const lead = resource.type === "docker-service" ? resource : workloadOf(resource, inventory);
  const about = (lead && (serviceIdOf(lead) ?? lead.id)) ?? serviceIdOf(resource);
  return about === undefined ? undefined : { check: "swarm.service", about, workload: { lead } };
}

/** Pulse may attach a node's one pool to every store of that node, and all of them then share its fault. */
export function poolTopic({ id, links }: Resource, pool = links.pool): Topic {
  return pool ? { check: "zfs.pool", about: links.parentId ?? id, part: slug(pool) } : { check: "zfs.pool", about: id };
}

/**
 * A resource's only filesystem is its disk, so both give the same topic. The sum of a VM's filesystems runs short only
 * when the largest does, and has its topic, so that an alert about the sum leaves the handle as it is.
 */
export function spaceTopic(resource: Resource, mount?: string): Topic {
  const { filesystems } = resource;
  if (filesystems.length <= 1) return topicOf("space.low", resource);
  const [largest] = isSumOfFilesystems(resource) ? filesystems.toSorted((a, b) => (b.total ?? 0) - (a.total ?? 0)) : [];
  return topicOf("space.low", resource, mount ?? largest?.mount);
}

export function diskTopic(disk: Resource, inventory: Inventory): Topic {
  return unraidTopic(disk, inventory) ?? topicOf("disk.health", disk);
}

/** A disk that has failed is told under the ZFS pool or the RAID array that it has failed. */
export function arraysThatLost(disk: Resource, inventory: Inventory): Topic[] {
  const host = hostWhoseRaidLost(disk, inventory);
  const ofPools = poolsThatLost(disk, inventory).map((store) => poolTopic(store));
  return host ? [...ofPools, topicOf("raid.array", host)] : ofPools;
}

export function riskTopic(resource: Resource, inventory: Inventory): Topic {
  if (isDatastore(resource) || resource.row.pbs) return topicOf("pbs.datastore", resource);
  return unraidTopic(resource, inventory) ?? topicOf("storage.risk", resource);
}

/** Pulse tells of a disk that has dropped out of Unraid's array on the disk, on the array and on their host. */
function unraidTopic(resource: Resource, inventory: Inventory): Topic | undefined {
  const { agent, storage, physicalDisk } = resource.row;
  if (agent?.unraid) return topicOf("unraid.array", resource);
  const hasDroppedOut = physicalDisk?.risk?.reasons.some(({ code }) => code === "unraid_disk_state");
  const host = hasDroppedOut || storage?.type?.startsWith("unraid-") ? inventory.hostOf(resource) : undefined;
  return host && topicOf("unraid.array", host);
}

export function incidentTopic(resource: Resource, inventory: Inventory): Topic {
  const { physicalDisk, storage, ceph, truenas, vmware, proxmox } = resource.row;
  if (physicalDisk) return diskTopic(resource, inventory);
  if (storage?.zfsPool) return poolTopic(resource);
  if (storage?.type === "zfs-dataset") return topicOf("truenas.dataset", resource);
  if (isDatastore(resource)) return topicOf("pbs.datastore", resource);
  if (ceph) return topicOf("ceph.health", resource);
  if (truenas?.app) return topicOf("truenas.app", resource);
  if (vmware) return topicOf("vmware.alarm", resource);
  if (proxmox?.guestAgentStatus === "expected-unreachable") return topicOf("guest.agent", resource);
  const hasFailingProbe = checksOf(resource.row).some(({ available }) => available === false);
  const isOfProbe = resource.type === "network-endpoint" || hasFailingProbe;
  return topicOf(isOfProbe ? "probe.failing" : "resource.incident", resource);
}
