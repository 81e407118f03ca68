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

/** Whether a pool's or an array's name for a member means this disk. That is a device, a serial number or a WWN. */
function isMemberName(path: string | undefined, { physicalDisk }: ResourceRow): boolean {
  const { devPath, serial, wwn } = physicalDisk ?? {};
  // An agent may name an NVMe disk by its controller, without the namespace.
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replace(/^.*\//, "")
      .replace(/-part\d+$|(?<=\d)p\d+$|(?<=^[a-z]*d[a-z]+)\d+$/, "")
      .replace(/(?<=^nvme\d+)n1$|(?<=^nvme-.*)_1$/, "");
  if (!path) return false;
  const name = plain(path);
  const wwnDigits = wwn?.toLowerCase().replace(/^(0x|eui\.|naa\.)|-/g, "");
  return (
    (devPath !== undefined && name === plain(devPath)) ||
    (serial !== undefined && name.endsWith(`_${serial.toLowerCase()}`)) ||
    (wwnDigits !== undefined && /^(wwn-0x|nvme-eui\.|scsi-3)(.+)/.exec(name)?.[2] === wwnDigits)
  );
}

/** The stores whose ZFS pool has trouble with this very disk. A disk that is only worn or hot has not caused that. */
export function poolsThatLost(disk: Resource, inventory: Inventory): Resource[] {
  const host = disk.row.physicalDisk && inventory.hostOf(disk);
  if (!host) return [];
  const reasons = disk.row.physicalDisk?.risk?.reasons ?? [];
  const stillWorks = reasons.length > 0 && reasons.every(({ code = "" }) => /^(wearout|nvme|temperature)_/.test(code));
  const hasLostIt = ({ row }: Resource): boolean | undefined =>
    row.storage?.zfsPool?.devices.some((member) => {
      const isLost = member.missing || !/^(online|avail|inuse|spare|unknown)$/i.test(member.state ?? "unknown");
      const hasErrors = Boolean(member.readErrors || member.writeErrors || member.checksumErrors);
      return (isLost || (hasErrors && !stillWorks)) && isMemberName(member.disk ?? member.name, disk.row);
    });
  // TrueNAS gives a disk its state in its pool, and that pool as its parent.
  const parentId = reasons.some(({ code }) => code === "truenas_disk_state") ? disk.links.parentId : undefined;
  return inventory.hostedBy(host).filter((store) => hasLostIt(store) || (store.links.pool && store.id === parentId));
}

/** The disk's host, if one of its software RAID arrays has marked this very disk faulty. */
export function hostWhoseRaidLost(disk: Resource, inventory: Inventory): Resource | undefined {
  const host = disk.row.physicalDisk && inventory.hostOf(disk);
  const members = host?.row.agent?.raid.flatMap(({ devices }) => devices) ?? [];
  return members.some(({ device, state }) => state?.includes("faulty") && isMemberName(device, disk.row))
    ? host
    : undefined;
}
