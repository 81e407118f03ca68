import { groupBy, highest, lowest } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import { isHost, isStore } from "./types.ts";

export interface Amount {
  percent: number;
  /** In bytes. */
  total: number | undefined;
  free: number | undefined;
}

export interface Filesystem extends Amount {
  /** Shown only with `--reveal-addresses`. */
  mount: string | undefined;
  device: string | undefined;
}

export interface Readings {
  /** Percentages, each `undefined` where Pulse does not know. `disk` is the fullest filesystem. */
  usage: { cpu: number | undefined; memory: number | undefined; disk: number | undefined };
  memory: Amount | undefined;
  /** The last figure of a guest's memory, while Pulse cannot get a new one. */
  oldMemory: { percent: number; readAt: number | undefined } | undefined;
  /** The memory that it has or is configured with, which is known even if it is stopped or its use is unknown. */
  memoryBytes: number | undefined;
  /** What Pulse keeps a history of: the store, one filesystem of a host, or the sum of a VM's filesystems. */
  disk: Amount | undefined;
  /** Fullest first. */
  filesystems: Filesystem[];
  cores: number | undefined;
  /** In degrees Celsius. */
  temperature: number | undefined;
  /** In seconds. */
  uptime: number | undefined;
  /** When the readings were taken, if Pulse has had none since. */
  staleSince: number | undefined;
}

type Metric = NonNullable<ResourceRow["metrics"]>["disk"];

/** Images that cannot be written to, and are always full. */
const READ_ONLY = /erofs|squash-?fs|iso9660|cdfs|udf|cramfs|romfs/i;
const MIB = 2 ** 20;

/** Pulse's figure for a physical disk is its size, and for a container its writable layer's share of its image. */
export function hasDiskThatFills({ physicalDisk, type }: ResourceRow): boolean {
  return !physicalDisk && type !== "app-container";
}

/**
 * As the use of a libvirt or XCP-ng guest's memory, Pulse gives what is assigned to it. Since 6.9 it has the real use
 * of some libvirt guests, and does not say of which. Memory is assigned in whole MiB, and hardly ever used in them.
 */
export function hasOnlyAssignedMemory({ virtualMachine, metrics }: ResourceRow): boolean {
  if (!virtualMachine) return false;
  const { used = 0, total } = metrics?.memory ?? {};
  return virtualMachine.hypervisor !== "libvirt" || used === total || used % MIB === 0;
}

/** A pool that Ceph itself lists. Proxmox's store on such a pool has the type `rbd` or `cephfs`. */
export function isCephPool({ storage }: ResourceRow): boolean {
  return storage?.type === "ceph";
}

export function readingsOf(row: ResourceRow): Readings {
  const { metrics, proxmox, agent, docker, physicalDisk } = row;
  const staleSince = staleSinceOf(row);
  // Pulse keeps the last figures of what has stopped, or writes zeros.
  const live = row.status === "offline" ? undefined : row;
  const { state: memoryState, observedAt: readAt } = metrics?.memory?.observation ?? {};
  const hasMemoryUse = memoryState !== "unavailable" && !hasOnlyAssignedMemory(row);
  const lastMemory = hasMemoryUse ? amountOf(live?.metrics?.memory, false) : undefined;
  const oldMemory = lastMemory && memoryState === "last-known" ? { percent: lastMemory.percent, readAt } : undefined;
  const memory = oldMemory ? undefined : lastMemory;
  // Zero bytes in use means an empty store, unless the store cannot be reached.
  const mayBeEmpty = isStore(row) && live !== undefined && !staleSince;
  const disk = hasDiskThatFills(row) ? amountOf(diskMetricOf(row), mayBeEmpty) : undefined;
  const filesystems = filesystemsOf(row);
  // Pulse omits a load of zero, and also gives a silent host zero, so only a fresh row's zero counts.
  const cpu = live?.metrics?.cpu && (live.metrics.cpu.percent ?? (staleSince ? undefined : 0));
  return {
    usage: {
      cpu: cpu !== undefined && cpu >= 0 ? round(cpu) : undefined,
      memory: memory?.percent,
      disk: highest([disk?.percent, filesystems[0]?.percent]),
    },
    memory,
    oldMemory,
    memoryBytes: memoryBytesOf(row),
    disk,
    filesystems,
    cores:
      proxmox?.cpus ??
      agent?.cpuCount ??
      proxmox?.cpuInfo?.cores ??
      docker?.cpus ??
      row.vmware?.cpuCount ??
      row.truenas?.vm?.vcpus ??
      row.virtualMachine?.vcpus ??
      row.kubernetes?.capacityCpuCores,
    temperature: round(live?.temperature || physicalDisk?.temperature || undefined),
    uptime: live && uptimeOf(live),
    staleSince,
  };
}

/** A Ceph pool's `used` counts every replica, and its free space does not. Its size follows from Ceph's percentage. */
function diskMetricOf(row: ResourceRow): Metric {
  const metric = row.metrics?.disk;
  const { percent = 0, used = 0, total = 0 } = metric ?? {};
  if (!isCephPool(row) || percent <= 0 || used <= 0) return metric;
  // Replicas only add to the share of the bytes, so a percentage far above that share was multiplied by 100.
  const share = percent / 100 > (2 * used) / total ? percent / 10_000 : percent / 100;
  const free = total - used;
  if (share >= 1 || free <= 0) return metric;
  const size = Math.round(free / (1 - share));
  return { percent, used: size - free, total: size };
}

/** Fullest first. */
function filesystemsOf({ agent, proxmox, docker }: ResourceRow): Filesystem[] {
  const mounted = ([agent?.disks, proxmox?.disks, docker?.disks].find((disks) => disks?.length) ?? [])
    .filter(({ filesystem = "" }) => !READ_ONLY.test(filesystem))
    .flatMap(({ mountpoint, device, usage, used, total }): Filesystem[] => {
      const amount = amountOf({ percent: usage, used, total }, true);
      // A filesystem's own percentage is right, and counts its reserved blocks as `df` does.
      return amount ? [{ ...amount, percent: round(usage) || amount.percent, mount: mountpoint, device }] : [];
    });
  // Bind mounts and btrfs subvolumes show one filesystem at several paths. The shortest path stands for them all.
  const shortestFirst = mounted.sort((a, b) => (a.mount?.length ?? 0) - (b.mount?.length ?? 0));
  const byDevice = groupBy(shortestFirst, (each) => (each.device ? `${each.device} ${each.total} ${each.free}` : each));
  return [...byDevice.values()].map(([first]) => first).sort((a, b) => b.percent - a.percent);
}

/** `metrics.memory` is absent where Pulse cannot tell how much is in use. */
function memoryBytesOf({ metrics, proxmox, agent, docker, vmware, truenas }: ResourceRow): number | undefined {
  return [
    metrics?.memory?.total,
    proxmox?.memory?.total,
    agent?.memory?.total,
    docker?.memory?.total,
    (vmware?.memorySizeMib ?? 0) * MIB,
    truenas?.vm?.memoryBytes,
  ].find((bytes) => bytes !== undefined && bytes > 0);
}

/** Only some types have it at the top of their row. Zero means that Pulse does not know. */
function uptimeOf(row: ResourceRow): number | undefined {
  const { uptime, proxmox, agent, docker, kubernetes, pbs, pmg, truenas } = row;
  // For a pod that has ended or not yet started, Pulse gives its age.
  if (kubernetes?.podPhase && kubernetes.podPhase.toLowerCase() !== "running") return undefined;
  const ofPlatforms = [agent, docker, kubernetes, pbs, pmg, truenas].map((platform) => platform?.uptimeSeconds);
  return [uptime, proxmox?.uptime, ...ofPlatforms].find((seconds) => seconds !== undefined && seconds > 0);
}

/** Pulse multiplies a percentage of 1 or less by 100, so the bytes outrank it. A negative one is unknown. */
function amountOf(metric: Metric, mayBeEmpty: boolean): Amount | undefined {
  const { percent, used = 0, total } = metric ?? {};
  if ((percent ?? 0) < 0 || used < 0) return undefined;
  if (total && (used > 0 || (mayBeEmpty && !percent)))
    return { percent: round((100 * used) / total) ?? 0, total, free: Math.max(0, total - used) };
  return percent ? { percent: round(percent) ?? 0, total, free: undefined } : undefined;
}

/** One source may be stale while `lastSeen`, the newest of them all, is fresh. */
function staleSinceOf({ type, status, sourceStatus, agent, availability, lastSeen }: ResourceRow): number | undefined {
  // The age of a check says nothing about what it is attached to, and one that is switched off is meant to be old.
  const { availability: ofCheck, ...ofOthers } = sourceStatus;
  const isActiveCheck = type === "network-endpoint" && availability?.enabled !== false;
  const sources = [...Object.values(ofOthers), isActiveCheck ? ofCheck : undefined];
  const stale = sources.filter((source) => source?.status === "stale");
  return lowest([
    ...stale.map((source) => source?.lastSeen ?? lastSeen),
    agent?.stale ? (agent.lastReportAt ?? lastSeen) : undefined,
    status === "offline" && isHost({ type }) ? lastSeen : undefined,
  ]);
}
