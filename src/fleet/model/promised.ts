// What a node's guests are configured to have, beside what the node has.
import { groupBy } from "../../base/lists.ts";
import type { Inventory } from "./inventory.ts";
import { isShown } from "./privacy.ts";
import type { Resource } from "./resource.ts";
import { isGuest, isHost } from "./types.ts";

export interface Size {
  /** In bytes. */
  memory: number;
  cores: number;
}

export interface Promised {
  node: Resource;
  installed: { memory: number | undefined; cores: number | undefined };
  running: Size;
  /** What its stopped guests would add. */
  stopped: Size;
  /** The guests that the sums leave out in whole or part: their size is unknown, or they are local-only. */
  notCounted: Resource[];
}

/** The sums for each of `resources` that is a hypervisor. */
export function promisedOn(resources: Resource[], inventory: Inventory): Promised[] {
  const guestsByNode = groupBy(inventory.all.filter(isGuest), (guest) => inventory.hostOf(guest)?.id);
  const isHypervisor = ({ id, row }: Resource): boolean => guestsByNode.has(id) || !!(row.proxmox ?? row.vmware);
  return resources
    .filter((resource) => isHost(resource) && isHypervisor(resource))
    .map((node) => {
      const guests: Resource[] = guestsByNode.get(node.id) ?? [];
      const shown = guests.filter(isShown);
      return {
        node,
        installed: { memory: node.memoryBytes, cores: node.cores },
        running: sizeOf(shown.filter((guest) => !isStopped(guest))),
        stopped: sizeOf(shown.filter(isStopped)),
        notCounted: guests.filter((guest) => !isShown(guest) || !guest.memoryBytes || !guest.cores),
      };
    });
}

export function sizeOf(guests: Resource[]): Size {
  return {
    memory: guests.reduce((sum, { memoryBytes = 0 }) => sum + memoryBytes, 0),
    cores: guests.reduce((sum, { cores = 0 }) => sum + cores, 0),
  };
}

/** A paused guest keeps its memory, and so counts as running. */
export function isStopped({ status, row }: Resource): boolean {
  const state = row.proxmox?.runtimeStatus;
  return state ? state === "stopped" : status === "offline";
}
