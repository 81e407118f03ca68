// Alerts, changes and charts name a resource by an id of its platform's, in a form that differs for each kind.
import { distinct } from "../../base/lists.ts";
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import { isHost } from "./types.ts";

/** The name of a device or a pool in the form that Pulse writes into an alert's subject. */
export function slug(name: string): string {
  return name
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .join("-");
}

/** A VMID is unique only within one Proxmox cluster, and a guest moves between its nodes. */
export function guestKey(instance: string | undefined, vmid: string | undefined): string | undefined {
  return instance && vmid ? `guest\n${instance}\n${vmid}` : undefined;
}

/** The key of the guest in an id of the form `INSTANCE:NODE:VMID`, which may name a node that the guest has left. */
export function guestKeyIn(id: string): string | undefined {
  const [, instance, vmid] = /^(.+):[^:]+:(\d+)$/.exec(id) ?? [];
  return guestKey(instance, vmid);
}

/** The key of one node of a Proxmox cluster. */
export function hostKey(instance: string | undefined, node: string | undefined): string {
  return `host\n${instance}\n${node}`;
}

/** The key by which a task or a container on any node of a swarm finds its service. */
export function swarmServiceKey(serviceId: string): string {
  return `service\n${serviceId}`;
}

/** The ids that mean this resource and no other. Its aliases do not: they include its host's. */
export function platformIdsOf(row: ResourceRow): string[] {
  const { proxmox, docker, agent, kubernetes, physicalDisk } = row;
  const node = proxmox?.instance && `${proxmox.instance}:${proxmox.nodeName}`;
  const engine = docker?.hostSourceId && `docker:${docker.hostSourceId}`;
  return distinct([
    ...(row.canonicalIdentity?.supersededIds ?? []),
    row.metricsTarget?.resourceId,
    proxmox?.sourceId,
    row.pbs?.instanceId,
    row.pmg?.instanceId,
    guestKey(proxmox?.instance, proxmox?.vmid),
    node && proxmox?.vmid && `${node}:${proxmox.vmid}`,
    node && physicalDisk?.devPath && `${node}:disk:${slug(physicalDisk.devPath)}`,
    engine && row.type === "app-container" ? `${engine}/${docker?.containerId}` : undefined,
    engine && row.type === "docker-service" ? `${engine}/service/${docker?.serviceId}` : undefined,
    row.type === "docker-service" && docker?.serviceId ? swarmServiceKey(docker.serviceId) : undefined,
    agent?.agentId && `agent:${agent.agentId}`,
    isHost(row) ? engine : undefined,
    isHost(row) && node ? hostKey(proxmox?.instance, proxmox?.nodeName) : undefined,
    kubernetes?.nodeUid && !kubernetes.podPhase ? nodeKey(row) : undefined,
  ]);
}

/** The platform's id of what a resource runs on, where that is not its parent. */
export function runsOn(row: ResourceRow): string | undefined {
  if (row.type === "pod") return nodeKey(row);
  const engine = row.docker?.hostSourceId;
  if (!engine) return undefined;
  // A Docker engine that runs in an LXC container has that container's id in its own.
  return isHost(row) ? /^proxmox-lxc-docker:(.+)/.exec(engine)?.[1] : `docker:${engine}`;
}

/** A node that is also a guest has its hypervisor as its parent, so the cluster's own id comes first. */
function nodeKey({ parentId, kubernetes }: ResourceRow): string {
  return kubernetesNodeKey(kubernetes?.clusterId ?? parentId, kubernetes?.nodeName);
}

export function kubernetesNodeKey(clusterId: string | undefined, nodeName: string | undefined): string {
  return `node\n${clusterId}\n${nodeName}`;
}

/** For a part that is never a resource itself, such as `agent:ID/disk:data`, the id of what it belongs to. */
export function withoutPart(subjectId: string): string {
  return subjectId.split(/\/(?:disk|disk_temp|raid|zfs-pool|custom|storage):|-disk-/, 1)[0] ?? subjectId;
}

/** "nas" for the parts "nas (/data)" and "nas - /dev/md2 (raid1)". */
export function ownerName(subjectName: string): string {
  return subjectName.split(/ \(| - /, 1)[0] ?? subjectName;
}
