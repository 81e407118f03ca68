// Which guests have their disks on which store. Pulse knows that of LXC containers and VMware's VMs, but not of Proxmox's VMs.

import { distinct } from "../../base/lists.ts";
import { storesUsedBy } from "../model/dependencies.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest } from "../model/types.ts";

/** The stores that hold a guest's disks or, if that is not `known`, all that could. */
export interface Disks {
  stores: Resource[];
  known: boolean;
}

export function isShared({ row }: Resource): boolean {
  return row.storage?.shared === true;
}

/** Finds the stores of hosts and guests, and remembers those of each host, since its guests all ask for them. */
export class DiskFinder {
  private readonly storesByHost = new Map<string, Resource[]>();

  constructor(private readonly inventory: Inventory) {}

  /** A host's own stores, and the shared ones that it can reach. */
  storesOf(host: Resource): Resource[] {
    let stores = this.storesByHost.get(host.id);
    if (!stores) {
      const own = this.inventory.hostedBy(host).filter(({ row }) => row.storage);
      stores = distinct([...own, ...storesUsedBy([host], this.inventory)]).filter(({ type }) => type === "storage");
      this.storesByHost.set(host.id, stores);
    }
    return stores;
  }

  disksOf(guest: Resource): Disks {
    if (guest.row.vmware) {
      const stores = storesUsedBy([guest], this.inventory);
      return { stores, known: stores.length > 0 };
    }
    const host = this.inventory.hostOf(guest);
    const reachable = host ? this.storesOf(host) : [];
    const volumes = guest.type === "system-container" ? (guest.row.proxmox?.disks ?? []) : [];
    const storeNames = volumes.map(({ device }) => /^([^:/]+):/.exec(device ?? "")?.[1]);
    const named = reachable.filter(({ name }) => storeNames.includes(name));
    if (named.length > 0) return { stores: named, known: true };
    return { stores: reachable.filter((store) => couldHoldDisksOf(store, guest)), known: false };
  }
}

function couldHoldDisksOf({ row, disk }: Resource, guest: Resource): boolean {
  const isEmpty = disk?.total !== undefined && disk.free === disk.total;
  if (isEmpty) return false;
  // Only Proxmox says what a store is for. The row of a Ceph pool does not.
  if (!row.proxmox || !isGuest(guest) || row.storage?.type === "ceph") return true;
  return row.storage?.enabled !== false && !!row.storage?.content?.includes(guest.type === "vm" ? "images" : "rootdir");
}
