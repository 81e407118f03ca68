// Whether a hypervisor's running guests can be moved to the other nodes of its cluster.

import { distinct } from "../../base/lists.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { type Placement, type Puzzle, place } from "../analysis/placement.ts";
import { guestKey } from "../model/platform-ids.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest, isHost } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import type { Blocker, Downtime } from "./blocker.ts";
import { type Cluster, isDown } from "./clusters.ts";
import { isShared } from "./disks.ts";

export type Room = Puzzle<Resource, Resource> & Placement<Resource, Resource>;

/** There is no `room` unless the target is a node of a cluster, and has guests to move. */
export function examineRoom(downtime: Downtime, clusters: Cluster[]): { room?: Room; blockers: Blocker[] } {
  const { target, stops, inventory, survey } = downtime;
  const guests = stops.filter((each) => isGuest(each) && inventory.hostOf(each)?.id === target.id);
  if (!isHost(target) || guests.length === 0) return { blockers: [] };
  const cluster = clusters.find(
    ({ platform, leaving }) => ["Proxmox", "VMware"].includes(platform.name) && leaving.includes(target),
  );
  if (!cluster || cluster.peers.length === 0) {
    const message = "Pulse knows no other node in a cluster with it, so its guests have nowhere to move.";
    return { blockers: [{ kind: "no_room", resource: target, message }] };
  }

  survey.noteNotCovered(
    "room weighs configured against free memory only: not CPUs, networks or passed-through devices.",
  );
  const puzzle = {
    needs: needsOf(guests, downtime),
    free: freeMemoryOf(cluster.peers, downtime),
    canRunOn: storeRuleFor(guests, downtime),
  };
  const room = { ...puzzle, ...place(puzzle) };
  const ofUnplaced = room.unplaced.map(
    (resource): Blocker => ({ kind: "no_room", resource, message: whyUnplaced(resource, room) }),
  );
  return { room, blockers: [...ofUnplaced, ...localStorageBlockers(guests, downtime)] };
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

/** Of the peers that are up, the roomiest first. */
function freeMemoryOf(peers: Resource[], { survey, judgement }: Downtime): Map<Resource, number> {
  const up = peers.filter((peer) => !isDown(peer, judgement));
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

/** A guest can move only to a node that reaches the shared stores which are known to hold its disks. */
function storeRuleFor(guests: Resource[], { disks }: Downtime): Room["canRunOn"] {
  const neededStores = new Map(
    guests.map((guest) => {
      const { stores, known } = disks.disksOf(guest);
      return [guest, known || stores.length === 1 ? stores.filter(isShared) : []];
    }),
  );
  return (guest, node) => {
    const reachable = disks.storesOf(node);
    // Pulse may not say which datastores an ESXi host has.
    if (node.row.vmware && reachable.length === 0) return true;
    return (neededStores.get(guest) ?? []).every((store) => reachable.some(({ name }) => name === store.name));
  };
}

function whyUnplaced(guest: Resource, { needs, free, canRunOn }: Room): string {
  if (free.size === 0) return "No other node is known to be up with memory free.";
  const usable = [...free].filter(([node]) => canRunOn(guest, node)).map(([, bytes]) => bytes);
  if (usable.length === 0) return "No other online node has the store that holds its disks.";
  const most = Math.max(...usable);
  if ((needs.get(guest) ?? 0) <= most) return "No node has enough memory left once the larger guests are placed.";
  return `Fits on no other node: it needs more than the ${sizeInWords(most)} that the roomiest has free.`;
}

function localStorageBlockers(guests: Resource[], { disks, survey, judgement }: Downtime): Blocker[] {
  const blockers: Blocker[] = [];
  const doubtfulStores: Resource[] = [];
  for (const guest of guests) {
    const { stores, known } = disks.disksOf(guest);
    const local = stores.filter((store) => !isShared(store));
    if (local.length === 0) continue;
    if (!known && local.length < stores.length) {
      doubtfulStores.push(...local);
      continue;
    }
    const key = guestKey(guest.links.proxmox.instance, guest.links.proxmox.vmid);
    const isReplicated = judgement.replication.some((job) => job.guestKey === key && job.enabled && !job.error);
    const where = known ? `On local storage${listOf(local)}` : "On local storage, as no shared store could hold it";
    const move = isReplicated ? "It is replicated, so a move to its replica is quick." : "A move must copy its disks.";
    blockers.push({ kind: "local_storage", resource: guest, message: `${where}. ${move}` });
  }
  if (doubtfulStores.length > 0)
    survey.noteNotCovered(`Its VMs may be on local storage${listOf(distinct(doubtfulStores))}, which is not empty.`);
  return blockers;
}

function listOf(stores: Resource[]): string {
  const shown = stores.filter(isShown);
  return shown.length > 0 ? ` (${namesOf(shown, 2)})` : "";
}
