// What Pulse has no reading of, on machines that it otherwise hears from. No check can fire there, so it is named.
import { distinct } from "../../base/lists.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import { hasOnlyAssignedMemory } from "../model/usage.ts";
import { namesOf } from "../present/figures.ts";
import type { Survey } from "../read/survey.ts";

interface BlindSpot {
  what: string;
  /** The ids of the checks that cannot fire there. */
  checks: string[];
  why: string;
  has(resource: Resource): boolean;
}

const BLIND_SPOTS: BlindSpot[] = [
  {
    what: "ZFS health",
    checks: ["zfs.pool"],
    why: "Pulse could not read it from Proxmox",
    has: ({ row: { storage } }) => storage?.type === "zfspool" && (storage.zfsPool?.state ?? "UNKNOWN") === "UNKNOWN",
  },
  {
    what: "ZFS health",
    checks: ["zfs.pool"],
    why: "Pulse's agent does not report it",
    has: ({ row: { agent, proxmox, truenas } }) =>
      !proxmox && !truenas && agent?.disks.some(({ filesystem }) => filesystem === "zfs") === true,
  },
  {
    what: "Parity errors",
    checks: ["unraid.array"],
    why: "Pulse does not read them",
    has: ({ row }) => row.agent?.unraid !== undefined,
  },
  {
    what: "Disk use",
    checks: ["space.low", "space.filling"],
    why: "Pulse has no figure from inside",
    has: ({ type, usage }) => type === "vm" && usage.disk === undefined,
  },
  {
    what: "Memory use",
    checks: ["memory.low", "memory.leak"],
    why: "Pulse has only what is assigned",
    has: ({ row }) => hasOnlyAssignedMemory(row),
  },
  {
    what: "Memory use",
    checks: ["memory.low", "memory.leak"],
    why: "Pulse's last figure is old",
    has: ({ oldMemory }) => oldMemory !== undefined,
  },
  {
    what: "Some Swarm services",
    checks: [],
    why: "Pulse lists none that has no task on a node with an agent, such as one that no node can take",
    has: (host) => isHost(host) && host.row.docker?.swarm?.scope === "node",
  },
  {
    what: "Containers' health and exit codes",
    checks: ["container.unhealthy"],
    why: "its agent has only a summary from Docker",
    has: ({ row }) => row.docker?.collectionMode === "typed-helper-summary",
  },
  {
    what: "Mail queues",
    checks: ["mail.queue"],
    why: "Pulse could not read every node's, and cannot tell whether one is down",
    has: ({ row: { pmg } }) => pmg !== undefined && (!pmg.nodes.length || pmg.nodes.some((node) => !node.queueStatus)),
  },
  {
    what: "Services",
    checks: ["truenas.service"],
    why: "Pulse could not list them",
    has: ({ type, row: { truenas } }) => type === "agent" && truenas?.services.length === 0,
  },
  {
    what: "Alarms",
    checks: ["vmware.alarm"],
    why: "Pulse could not read them from vCenter",
    has: ({ row: { vmware } }) => vmware !== undefined && !vmware.overallStatus,
  },
];

/** These last until someone changes a permission or installs an agent, so they are limits and not gaps. */
export function noteBlindSpots(survey: Pick<Survey, "noteNotCovered">, reliedOn: Resource[]): void {
  const running = reliedOn.filter((resource) => isShown(resource) && resource.status !== "offline");
  for (const { what, why, has } of BLIND_SPOTS) {
    const resources = running.filter(has);
    if (resources.length === 0) continue;
    // Each node of a cluster has a store of the same name.
    const names = distinct(resources.map(({ name }) => name)).map((name) => ({ name }));
    survey.noteNotCovered(`${what} of ${namesOf(names, 2)}: ${why}.`, { source: "readings", resources });
  }
}

export function isBlindTo(check: string, resource: Resource): boolean {
  return BLIND_SPOTS.some(({ checks, has }) => checks.includes(check) && has(resource));
}
