// A demo resource as a row of /api/resources, with Pulse's own quirks.
import { asObject, isObject, type JsonObject } from "../base/json.ts";
import { HOUR } from "../base/time.ts";
import type { DemoResource } from "./homelab.ts";

const GIB = 2 ** 30;

export function hoursAgo(hours: number): string {
  return new Date(Date.now() - hours * HOUR).toISOString();
}

/** Each of the demo's Proxmox nodes is a cluster of its own, so that a VMID can occur twice. */
export function placeOf(resource: DemoResource): { instance?: string; node?: string; vmid?: number | undefined } {
  const host = resource.parent ?? resource;
  const node = host.nodeName ?? host.name;
  return host.type === "agent" && host.technology === "proxmox"
    ? { instance: host.cluster ?? node, node, vmid: resource.vmid }
    : {};
}

/** Pulse multiplies a percentage of 1 or less by 100, and so turns its -1 for unknown into -100. */
function amount(percent: number | undefined, total: number): JsonObject {
  const used = Math.round((total * (percent ?? 0)) / 100);
  const told = percent ?? -1;
  return { value: 0, used, total, percent: told <= 1 ? told * 100 : told, unit: "bytes" };
}

function metricsOf({ usage: { cpu, memory, disk }, type }: DemoResource): JsonObject {
  const isGuest = type === "vm" || type === "system-container";
  return {
    cpu: cpu !== undefined || isGuest ? { value: cpu ?? 0, percent: cpu, unit: "percent" } : undefined,
    memory: memory === undefined ? undefined : amount(memory, (type === "agent" ? 64 : 4) * GIB),
    disk: disk !== undefined || isGuest ? amount(disk, (isGuest ? 32 : 2000) * GIB) : undefined,
  };
}

export function rowOf(resource: DemoResource): JsonObject {
  const { id, sourceId, name, type, technology, status, parent, localOnly, filesystems } = resource;
  const { instance, node, vmid } = placeOf(resource);
  const silence = resource.silentFor ?? parent?.silentFor;
  const lastSeen = hoursAgo((silence ?? 0) / 60);
  const disks = Object.entries(filesystems ?? {}).map(([mountpoint, usage]) => {
    return { mountpoint, usage, used: usage * 20 * GIB, total: 2000 * GIB };
  });
  const row: JsonObject = {
    id,
    type,
    technology,
    name,
    status: silence ? "warning" : status,
    lastSeen,
    sourceStatus: { [instance ? "proxmox" : "agent"]: { status: silence ? "stale" : "online", lastSeen } },
    metricsTarget: { resourceType: type, resourceId: sourceId },
    canonicalIdentity: { displayName: name, platformId: sourceId, aliases: [sourceId, name, id, parent?.name ?? name] },
    policy: { routing: { scope: localOnly ? "local-only" : "local-first" } },
    identity: { ipAddresses: ["192.0.2.77"] },
    metrics: metricsOf(resource),
    parentId: parent?.id,
    parentName: parent?.name,
    proxmox: instance && { instance, nodeName: node, vmid, cpus: vmid && 2 },
    agent: filesystems && { disks },
    docker:
      type === "app-container"
        ? { containerState: status === "offline" ? "exited" : "running", image: `example/${name}:1` }
        : undefined,
  };
  for (const [field, value] of Object.entries(resource.row ?? {}))
    row[field] = isObject(value) ? { ...asObject(row[field]), ...value } : value;
  return row;
}
