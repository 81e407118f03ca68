import { sizeInWords } from "../../base/sizes.ts";
import { filesystemLabel } from "./filesystem-names.ts";
import type { Resource } from "./resource.ts";
import { isGuest, isHost, isStore } from "./types.ts";
import { type Filesystem, hasDiskThatFills, isCephPool } from "./usage.ts";

/** The label of the sum of a VM's filesystems. */
export const ALL_FILESYSTEMS = "all";

/** Something that can fill up: a store, one filesystem of a host or a guest, or the sum of a VM's filesystems. */
export interface Store {
  resource: Resource;
  /** Tells one of several filesystems from the others, for a reader who may not see its mount path. */
  label: string | undefined;
  mount: string | undefined;
  percent: number | undefined;
  /** Pulse keeps only one history of a resource's disks. */
  hasHistory: boolean;
}

export function canFill(resource: Resource): boolean {
  return isStore(resource) || isHost(resource) || isGuest(resource);
}

export function storesOf(resource: Resource): Store[] {
  const { disk, filesystems, row } = resource;
  const withHistory = filesystemWithHistory(resource);
  const hasSeparateHistory = disk !== undefined && !withHistory;
  const areSeveral = filesystems.length + Number(hasSeparateHistory) > 1;
  const stores = filesystems.map(
    (filesystem): Store => ({
      resource,
      label: areSeveral ? filesystemLabel(filesystem, filesystems) : undefined,
      mount: areSeveral ? filesystem.mount : undefined,
      percent: filesystem.percent,
      hasHistory: filesystem === withHistory,
    }),
  );
  if (stores.length > 0 && !hasSeparateHistory) return stores;

  const whole: Store = {
    resource,
    label: areSeveral ? labelOfWhole(resource) : undefined,
    mount: undefined,
    percent: disk?.percent,
    hasHistory: hasDiskThatFills(row) && (disk !== undefined || !isHost(resource)),
  };
  return [whole, ...stores];
}

/** Pulse does not say which filesystem its one history is of, so that is found by its size and free space. */
export function filesystemWithHistory(resource: Resource): Filesystem | undefined {
  const { disk, filesystems, type } = resource;
  if (!disk) return undefined;
  const distance = ({ free = 0 }: Filesystem): number => Math.abs(free - (disk.free ?? 0));
  const [sameSize] = filesystems.filter(({ total }) => total === disk.total).sort((a, b) => distance(a) - distance(b));
  if (sameSize) return sameSize;
  if (type === "system-container") return filesystems.find(({ mount }) => mount === "/");
  return type === "vm" && filesystems.length === 1 ? filesystems[0] : undefined;
}

/** Whether Pulse's figure for the disk, and its history, add up several filesystems. */
export function isSumOfFilesystems(resource: Resource): boolean {
  return resource.type === "vm" && resource.filesystems.length > 1 && !filesystemWithHistory(resource);
}

/** The start of a sentence about it. A message is masked as a whole, so it cannot hold `/`. */
export function storeInWords({ resource, label }: Pick<Store, "resource" | "label">): string {
  if (label === ALL_FILESYSTEMS) return "The sum of its filesystems";
  if (label) return `Its ${label === "/" ? "root" : label} filesystem`;
  return isStore(resource) ? "It" : "Its disk";
}

function labelOfWhole(resource: Resource): string {
  if (isSumOfFilesystems(resource)) return ALL_FILESYSTEMS;
  return resource.disk?.total ? sizeInWords(resource.disk.total) : "unknown size";
}

/** The size of a ZFS dataset or a Ceph pool is what it uses plus what is free, so it shrinks as its siblings grow. */
export function sharesFreeSpace({ row }: Resource): boolean {
  return isCephPool(row) || ["zfs-dataset", "zfspool"].includes(row.storage?.type ?? "");
}

/** Stores can be the same space only if they share this key. */
export function spaceKeyOf({ row: { storage }, links, disk }: Resource): string | undefined {
  if (storage?.type === "zfs-dataset") return `below ${links.parentId}`;
  return storage?.shared || storage?.type?.startsWith("pbs") ? `of size ${disk?.total}` : undefined;
}

/**
 * Pulse lists a PBS datastore again for each cluster that backs up to it, and a shared store again for each
 * connection that mounts it. The datasets of a ZFS pool all draw on the pool's free space, unless they have a quota.
 */
export function isSameSpace(one: Resource, other: Resource): boolean {
  if (!one.row.storage || !other.row.storage || one === other) return false;
  const [a, b] = [one.row.storage, other.row.storage];
  const { total = 0, free = Number.NaN } = one.disk ?? {};
  // The two were read at different moments.
  const hasSameFree = Math.abs(free - (other.disk?.free ?? Number.NaN)) <= total / 1000;
  if (a.type === "zfs-dataset" && b.type === a.type) return hasSameFree && one.links.parentId === other.links.parentId;
  const types = [a.type, b.type];
  const isSameDatastore = types.includes("pbs") && types.every((type) => type === "pbs" || type === "pbs-datastore");
  const isSameShare = a.shared === true && b.shared === true && one.name === other.name;
  return (isSameDatastore || isSameShare) && hasSameFree && total === other.disk?.total;
}
