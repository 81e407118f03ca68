// Whether a hypervisor's running guests can be moved to the other nodes of its cluster.

import { distinct } from "../../base/lists.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { type Placement, type Puzzle, place } from "../analysis/placement.ts";
import { guestKey, hostKey } from "../model/platform-ids.ts";
import { isShown } from "../model/privacy.ts";
import { promisedOn } from "../model/promised.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest, isHost } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import type { Blocker, Downtime } from "./blocker.ts";
import { type Cluster, takesWork } from "./clusters.ts";
import { type Disks, isShared } from "./disks.ts";

export interface Room extends Puzzle<Resource, Resource>, Placement<Resource, Resource> {
  /** The memory that each node's own running guests are configured to have. */
  promised: Map<Resource, number>;
}

export interface Moves {
  /** Absent unless the target is a node of a cluster, and has guests to move. */
  room?: Room;
  /** Whether all its running guests fit elsewhere. Absent if that could not be worked out. */
  guestsFit: boolean | undefined;
  blockers: Blocker[];
}

/** Where a guest keeps its disks, which limits where it can go. */
interface Mooring extends Disks {
  /** The nodes that have an up-to-date replica of its disks. */
  replicas: Resource[];
}

/** A placement avoids an overcommitted node, and most of all avoids copying disks that a replica already has. */
const DRAWBACKS = { replica: 0, none: 1, overcommitted: 2 };

export function examineRoom(downtime: Downtime, clusters: Cluster[]): Moves {
  const { target, stops, inventory, survey } = downtime;
  const guests = stops.filter((each) => isGuest(each) && inventory.hostOf(each)?.id === target.id);
  const cluster = clusters.find(
    ({ platform, leaving }) => ["Proxmox", "VMware"].includes(platform.name) && leaving.includes(target),
  );
  if (!isHost(target) || guests.length === 0) return { guestsFit: cluster && true, blockers: [] };
  if (!cluster || cluster.peers.length === 0) {
    const message = "Pulse knows no other node in a cluster with it, so its guests have nowhere to move.";
    return { guestsFit: false, blockers: [{ kind: "no_room", resource: target, message }] };
  }

  survey.noteNotCovered(
    "room weighs configured against free memory only: not CPUs, networks or passed-through devices.",
  );
  const moorings = new Map(guests.map((guest) => [guest, mooringOf(guest, downtime)]));
  const promised = new Map(promisedOn(cluster.peers, inventory).map(({ node, running }) => [node, running.memory]));
  const puzzle: Puzzle<Resource, Resource> = {
    needs: needsOf(guests, downtime),
    free: freeMemoryOf(cluster.peers, downtime),
    canRunOn: (guest, node) => canHoldDisks(node, guest, moorings.get(guest) as Mooring, downtime),
    drawback(guest, node) {
      if (moorings.get(guest)?.replicas.includes(node)) return DRAWBACKS.replica;
      const isOvercommitted = (promised.get(node) ?? 0) > (node.memoryBytes ?? Infinity);
      return isOvercommitted ? DRAWBACKS.overcommitted : DRAWBACKS.none;
    },
  };
  const room = { ...puzzle, ...place(puzzle), promised };
  const ofUnplaced = room.unplaced.map(
    (resource): Blocker => ({ kind: "no_room", resource, message: whyUnplaced(resource, room) }),
  );
  const weighsAllGuests = room.needs.size === guests.length || undefined;
  return {
    room,
    guestsFit: room.unplaced.length === 0 && weighsAllGuests,
    blockers: [...ofUnplaced, ...localStorageBlockers(moorings, room, downtime)],
  };
}

function mooringOf(guest: Resource, { disks, judgement, inventory }: Downtime): Mooring {
  const { instance, vmid } = guest.links.proxmox;
  const key = guestKey(instance, vmid);
  const jobs = judgement.replication.filter((job) => job.guestKey === key && job.enabled && !job.error);
  const replicas = distinct(jobs.map(({ target }) => inventory.get(hostKey(instance, target))));
  return { ...disks.disksOf(guest), replicas };
}

/** A local-only guest is left out, since the sums would give its size away. */
function needsOf(guests: Resource[], { survey, noteBlindSpot }: Downtime): Map<Resource, number> {
  const shown = guests.filter(isShown);
  if (shown.length < guests.length) noteBlindSpot("room leaves out the guests that are local-only.");
  const unsized = shown.filter(({ memoryBytes }) => !memoryBytes);
  if (unsized.length > 0)
    survey.note({
      source: "resources",
      code: "missing",
      resources: unsized,
      what: `room for ${namesOf(unsized, 3)}`,
      why: "Pulse gives no memory size.",
    });
  return new Map(shown.flatMap((guest) => (guest.memoryBytes ? [[guest, guest.memoryBytes]] : [])));
}

/** Of the peers that can take guests, the roomiest first. */
function freeMemoryOf(peers: Resource[], downtime: Downtime): Map<Resource, number> {
  const { survey } = downtime;
  const up = peers.filter((peer) => takesWork(peer, downtime));
  if (!up.every(isShown)) survey.noteNotCovered("room leaves out the nodes that are local-only.");
  const unmeasured = up.filter((peer) => isShown(peer) && peer.memory?.free === undefined);
  if (unmeasured.length > 0)
    survey.note({
      source: "resources",
      code: "missing",
      resources: unmeasured,
      what: `room on ${namesOf(unmeasured, 3)}`,
      why: "Pulse gives no free memory.",
    });
  const measured = up.filter((peer) => isShown(peer) && !unmeasured.includes(peer));
  const entries = measured.map((peer): [Resource, number] => [peer, peer.memory?.free ?? 0]);
  return new Map(entries.sort(([, a], [, b]) => b - a));
}

/**
 * A node needs a working store with the name of each that holds the guest's disks or, if those are not known, of one
 * that may. A local store must also have space for the copy.
 */
function canHoldDisks(
  node: Resource,
  guest: Resource,
  { stores, known, replicas }: Mooring,
  { disks }: Downtime,
): boolean {
  if (replicas.includes(node) || stores.length === 0) return true;
  const reachable = disks.storesOf(node);
  // Pulse may not say which datastores an ESXi host has, and vMotion can copy a local disk to any of them.
  if (node.row.vmware && (reachable.length === 0 || !stores.every(isShared))) return true;
  const bytesToCopy = guest.disk?.free === undefined ? 0 : (guest.disk.total ?? 0) - guest.disk.free;
  const hasSpace = (store: Resource): boolean => isShared(store) || (store.disk?.free ?? Infinity) >= bytesToCopy;
  const works = ({ row: { storage } }: Resource): boolean => storage?.enabled !== false && storage?.active !== false;
  const isThere = ({ name }: Resource): boolean =>
    reachable.some((store) => store.name === name && works(store) && hasSpace(store));
  return known ? stores.every(isThere) : stores.some(isThere);
}

function whyUnplaced(guest: Resource, { needs, free, canRunOn }: Room): string {
  if (free.size === 0) return "No other node is known to be in service with memory free.";
  const usable = [...free].filter(([node]) => canRunOn(guest, node)).map(([, bytes]) => bytes);
  if (usable.length === 0) return "No other node in service has the store that holds its disks, with space for them.";
  const most = Math.max(...usable);
  if ((needs.get(guest) ?? 0) <= most) return "No node has enough memory left once the larger guests are placed.";
  return `Fits on no other node: it needs more than the ${sizeInWords(most)} that the roomiest has free.`;
}

function localStorageBlockers(moorings: Map<Resource, Mooring>, { taken }: Room, { survey }: Downtime): Blocker[] {
  const blockers: Blocker[] = [];
  const doubtfulStores: Resource[] = [];
  for (const [guest, { stores, known, replicas }] of moorings) {
    const local = stores.filter((store) => !isShared(store));
    if (local.length === 0) continue;
    // Proxmox replicates only local disks.
    const isKnownLocal = known || replicas.length > 0;
    if (!isKnownLocal && local.length < stores.length) {
      doubtfulStores.push(...local);
      continue;
    }
    const evidence = isKnownLocal ? listOf(known ? local : []) : ", as no shared store could hold it";
    const replica = replicas.find((node) => taken.get(node)?.includes(guest));
    const copy = replicas.length > 0 ? "Its replica's node cannot take it, so a move" : "A move";
    const move = replica ? `A move to its replica on ${replica.name} is quick.` : `${copy} must copy its disks.`;
    blockers.push({ kind: "local_storage", resource: guest, message: `On local storage${evidence}. ${move}` });
  }
  if (doubtfulStores.length > 0)
    survey.noteNotCovered(`VMs may be on local storage${listOf(distinct(doubtfulStores))}, which is not empty.`);
  return blockers;
}

function listOf(stores: Resource[]): string {
  const shown = stores.filter(isShown);
  return shown.length > 0 ? ` (${namesOf(shown, 2)})` : "";
}
