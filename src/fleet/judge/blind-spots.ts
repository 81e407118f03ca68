// What Pulse has no reading of, on machines that it otherwise hears from. No check can fire there, so it is named.

import { distinct } from "../../base/lists.ts";
import { HOUR } from "../../base/time.ts";
import { sharesStore } from "../model/dependencies.ts";
import type { Source } from "../model/gaps.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isHost, isStore } from "../model/types.ts";
import { hasOnlyAssignedMemory } from "../model/usage.ts";
import { namesOf } from "../present/figures.ts";
import type { Survey } from "../read/survey.ts";

/** Pulse leaves a guest's agent alone while a task holds the guest, and keeps the last figures meanwhile. */
const USUAL_PAUSE = HOUR;

interface BlindSpot {
  what: string;
  why: string;
  /** The checks that have nothing to go by. */
  checks: string[];
  /** By default it is readings that are missing. */
  source?: Source;
  has(resource: Resource, context: Context): boolean;
}

interface Context {
  now: number;
  /** Absent where only the row is at hand. */
  inventory?: Inventory;
}

/** Pulse asks for these, and says nothing when that fails. They are unchecked. */
const FAILED_READS: BlindSpot[] = [
  {
    what: "ZFS health",
    why: "Pulse could not read it from Proxmox. Check that its token there has Sys.Audit",
    checks: ["zfs.pool"],
    has: ({ row: { storage } }) => storage?.type === "zfspool" && (storage.zfsPool?.state ?? "UNKNOWN") === "UNKNOWN",
  },
  {
    what: "Disk use",
    why: "Pulse could not read it from the guest agent",
    checks: ["space.low", "space.filling"],
    has: ({ row: { proxmox, agent } }) =>
      !agent && /(agent-timeout|agent-error|permission-denied)$/.test(proxmox?.diskStatusReason ?? ""),
  },
  {
    what: "Memory use",
    why: "Pulse has had no new figure for over an hour",
    checks: ["memory.low", "memory.leak"],
    has: ({ oldMemory, row }, { now }) =>
      now - (oldMemory?.readAt ?? now) > USUAL_PAUSE && !row.proxmox?.backupInProgress,
  },
  {
    what: "Stores",
    why: "Pulse lists none, and every node has some. Check that its token has Datastore.Audit",
    source: "resources",
    checks: [],
    has: (node, { inventory }) => listsNo("storage", node, inventory),
  },
  {
    what: "CPU and memory use",
    why: "Pulse could not read them from the PBS. Check that its token there has Sys.Audit",
    checks: ["cpu.high", "memory.low"],
    has: ({ row, memoryBytes }) => row.pbs?.connectionHealth === "healthy" && memoryBytes === undefined,
  },
  {
    what: "Mail queues",
    why: "Pulse could not read every node's, and cannot tell whether one is down",
    checks: ["mail.queue"],
    has: ({ row: { pmg } }) => pmg !== undefined && (!pmg.nodes.length || pmg.nodes.some((node) => !node.queueStatus)),
  },
  {
    what: "Services",
    why: "Pulse could not list them from TrueNAS",
    checks: ["truenas.service"],
    has: ({ type, row: { truenas } }) => type === "agent" && truenas?.services.length === 0,
  },
  {
    what: "Alarms",
    why: "Pulse could not read them from vCenter",
    checks: ["vmware.alarm", "resource.incident"],
    has: ({ row: { vmware } }) => vmware !== undefined && !vmware.overallStatus,
  },
];

/** Pulse has no way to read these, or is not asking. Nothing has failed, so they are standing limits. */
const LIMITS: BlindSpot[] = [
  {
    what: "ZFS health",
    why: "Pulse's agent does not report it",
    checks: ["zfs.pool"],
    has: ({ row: { agent, proxmox, truenas } }) =>
      !proxmox && !truenas && agent?.disks.some(({ filesystem }) => filesystem === "zfs") === true,
  },
  {
    what: "Disk health",
    why: "Pulse lists no physical disk",
    checks: [],
    has: (node, { inventory }) => listsNo("physical_disk", node, inventory),
  },
  {
    what: "Parity errors",
    why: "Pulse does not read them",
    checks: ["unraid.array"],
    has: ({ row }) => row.agent?.unraid !== undefined,
  },
  {
    what: "Disk use",
    why: "Pulse has no figure from inside",
    checks: ["space.low", "space.filling"],
    has: ({ type, usage }) => type === "vm" && usage.disk === undefined,
  },
  {
    what: "Memory use",
    why: "Pulse has only what is assigned",
    checks: ["memory.low", "memory.leak"],
    has: ({ row }) => hasOnlyAssignedMemory(row),
  },
  {
    what: "Memory use",
    why: "Pulse's last figure is old",
    checks: ["memory.low", "memory.leak"],
    has: ({ oldMemory }) => oldMemory !== undefined,
  },
  {
    what: "Memory use",
    why: "Pulse has no figure that leaves out the cache",
    checks: ["memory.low", "memory.leak"],
    has: ({ usage, row: { metrics, proxmox, agent, docker } }) =>
      usage.memory === undefined &&
      (metrics?.memory?.observation?.state === "unavailable" ||
        [proxmox, agent, docker].some((platform) => platform?.memory?.usageUnavailable)),
  },
  {
    what: "Some Swarm services",
    why: "Pulse lists none that has no task on a node with an agent, such as one that no node can take",
    checks: [],
    has: (host) => isHost(host) && host.row.docker?.swarm?.scope === "node",
  },
  {
    what: "Containers' health and exit codes",
    why: "its agent has only a summary from Docker",
    checks: ["container.unhealthy"],
    has: ({ row }) => row.docker?.collectionMode === "typed-helper-summary",
  },
];

/** Pulse only logs that it failed to list a Proxmox node's stores or disks, and still calls the node healthy. */
function listsNo(type: string, node: Resource, inventory: Inventory | undefined): boolean {
  if (!inventory?.whole || !isHost(node) || node.row.proxmox?.connectionHealth !== "healthy") return false;
  const isShared = (): boolean => inventory.ofType(type).some((store) => sharesStore(node, store));
  return !inventory.hostedBy(node).some((each) => each.type === type) && !(type === "storage" && isShared());
}

/** Whether a check finds nothing on a resource only because Pulse has no reading for it. */
export function isBlindTo(check: string, resource: Resource, now: number): boolean {
  return [...FAILED_READS, ...LIMITS].some(({ checks, has }) => checks.includes(check) && has(resource, { now }));
}

export function noteBlindSpots(
  survey: Pick<Survey, "note" | "noteNotCovered" | "now">,
  reliedOn: Resource[],
  inventory: Inventory,
): void {
  const context = { now: survey.now, inventory };
  const running = reliedOn.filter(({ status }) => status !== "offline");
  const shown = running.filter(isShown);
  const about = { source: "readings", code: "missing" } as const;
  for (const { what, why, has, source = about.source } of FAILED_READS) {
    const resources = shown.filter((resource) => has(resource, context));
    if (resources.length > 0)
      survey.note({ ...about, source, resources, what: `${what} of ${inWords(resources)}`, why: `${why}.` });
  }
  // Saying which reading it is, or whose, would give away what a local-only resource has, or where it runs.
  const withheld = running.filter((each) => !isShown(each) && FAILED_READS.some(({ has }) => has(each, context)));
  if (withheld.length > 0)
    survey.note({
      ...about,
      resources: withheld,
      what: "some readings of what is local-only",
      why: "Pulse could not read them.",
    });

  for (const { what, why, has } of LIMITS) {
    const isUnchecked = (resource: Resource): boolean =>
      FAILED_READS.some((failed) => failed.what === what && failed.has(resource, context));
    const resources = shown.filter((resource) => has(resource, context) && !isUnchecked(resource));
    if (resources.length > 0)
      survey.noteNotCovered(`${what} of ${inWords(resources)}: ${why}.`, { source: "readings", resources });
  }
}

/** Each node of a cluster has a store of the same name. */
function inWords(resources: Resource[]): string {
  const names = resources.map((each) => (isStore(each) && each.host ? `${each.name} on ${each.host}` : each.name));
  return namesOf(
    distinct(names).map((name) => ({ name })),
    2,
  );
}
