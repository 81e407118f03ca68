// The reasons to wait that come from disks, pools and stores.

import { distinct } from "../../base/lists.ts";
import type { Symptom } from "../checks/symptom.ts";
import { hasEffect } from "../checks/symptom.ts";
import { describe } from "../judge/describe.ts";
import { isOfInstance } from "../model/groups.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest, isHost, isStore } from "../model/types.ts";
import type { Blocker, Downtime } from "./blocker.ts";
import type { Reach } from "./reach.ts";

/** The stores that guests need in order to move or to start again, and the Ceph that a node may be a part of. */
export function storesNeeded({ target, affected, disks }: Reach, inventory: Inventory): Resource[] {
  if (isStore(target)) return [];
  const ofGuests = affected.filter(isGuest).flatMap((guest) => disks.disksOf(guest).stores);
  const instance = isHost(target) ? target.links.proxmox.instance : undefined;
  return distinct([
    ...ofGuests,
    ...inventory.all.filter((each) => each.type === "ceph" && isOfInstance(each, instance)),
  ]);
}

export function storageBlockers(downtime: Downtime, needed: Resource[]): Blocker[] {
  return [...unwellStorageBlockers(downtime, needed), ...inUseBlockers(downtime)];
}

function unwellStorageBlockers({ target, affected, judgement }: Downtime, needed: Resource[]): Blocker[] {
  const neededIds = new Set(needed.map(({ id }) => id));
  // Restarting a guest does not touch the pool under it, so only a store that is away counts for that.
  const strainedIds = new Set([...affected, ...(isHost(target) ? needed : [])].map(({ id }) => id));
  const matters = (symptom: Symptom): boolean => {
    const { resource, minor, echo } = symptom;
    if (!resource || echo || minor) return false;
    if (hasEffect(symptom, "down")) return neededIds.has(resource.id);
    return strainedIds.has(resource.id) && threatensData(symptom, resource);
  };
  return judgement.problemsOf(matters).map((problem) => {
    const hidden = problem.symptoms.find(({ resource }) => resource && !isShown(resource))?.resource;
    return { kind: "storage_unwell", resource: hidden ?? problem.resource ?? target, message: describe(problem) };
  });
}

/** A disk that is only worn or warm is no reason to wait. */
function threatensData(symptom: Symptom, { row }: Resource): boolean {
  // Muting a failing disk does not make it any safer to take its host down.
  const { severity, usualSeverity = severity } = symptom;
  return hasEffect(symptom, "data at risk") && (!row.physicalDisk || usualSeverity === "critical");
}

function inUseBlockers({ target, stops, mayStop }: Downtime): Blocker[] {
  if (!isStore(target)) return [];
  const inUse = (message: string) => (resource: Resource) => ({ kind: "in_use" as const, resource, message });
  return [
    ...stops.filter(isGuest).map(inUse("Running, with disks on this store.")),
    ...stops.filter(({ type }) => type === "network-share").map(inUse("Shared from this store.")),
    ...mayStop.map(inUse("Running, and may have disks on this store. Pulse cannot tell.")),
  ];
}
