// The raw readings of a physical disk that Pulse overrules.
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import type { Inventory } from "./inventory.ts";
import type { Resource } from "./resource.ts";

/** Pulse does not believe a FAILED from these models, whose firmware is known to report it falsely. */
export function reportsFalseFailures(model = ""): boolean {
  return /samsung (ssd )?9[89]0/i.test(model);
}

export function saysFailed(health: string | undefined): boolean {
  return health?.toUpperCase() === "FAILED";
}

/** Pulse gives a failure that it believes a risk, or marks the disk offline. */
export function isFailureOverruled({ status, physicalDisk: disk }: ResourceRow): boolean {
  if (!disk || !saysFailed(disk.health) || status === "offline") return false;
  const reasons = disk.risk?.reasons ?? [];
  if (reasons.some(({ code }) => code === "health_status" || code?.endsWith("_disk_state"))) return false;
  return reasons.length === 0 || reportsFalseFailures(disk.model);
}

/** Pulse's `wearout` is the life that is left. It is -1 if unknown, and also 0 for a disk that reports no wear. */
export function lifeLeftOf({ physicalDisk }: ResourceRow): number | undefined {
  const { wearout = -1, diskType = "", risk } = physicalDisk ?? {};
  const reportsWear = /^(nvme|ssd)$/i.test(diskType) || risk?.reasons.some(({ code }) => code === "wearout_low");
  return wearout > 0 || (wearout === 0 && reportsWear) ? wearout : undefined;
}

export function disksOf(host: Resource, inventory: Inventory): Resource[] {
  return inventory.ofType("physical_disk").filter((disk) => inventory.isWithin(disk, host));
}

/** Whether a store's ZFS pool is really its own. Pulse may attach a node's one pool to every store of that node. */
export function ownsPool({ storage }: ResourceRow): boolean {
  return storage?.zfsPool !== undefined && (storage.type?.includes("zfs") ?? true);
}

/** The stores whose ZFS pool has trouble with this very disk. ZFS names a member by its device, or by its serial number. */
export function poolsThatLost(disk: Resource, inventory: Inventory): Resource[] {
  const { devPath = "", serial } = disk.row.physicalDisk ?? {};
  const host = inventory.hostOf(disk);
  const device = devPath.split("/").at(-1);
  if (!host || !device) return [];
  const isThisDisk = (path = ""): boolean => {
    const name = path.split("/").at(-1) ?? "";
    const withoutPartition = name.replace(/(?<=\d)p\d+$|(?<=^[a-z]*d[a-z]+)\d+$/, "");
    return withoutPartition === device || (serial !== undefined && name.includes(`_${serial}`));
  };
  const hasLostIt = ({ row }: Resource): boolean | undefined =>
    row.storage?.zfsPool?.devices.some(({ name, state, readErrors, writeErrors, checksumErrors }) => {
      return isThisDisk(name) && (state !== "ONLINE" || Boolean(readErrors || writeErrors || checksumErrors));
    });
  return inventory.hostedBy(host).filter(hasLostIt);
}
