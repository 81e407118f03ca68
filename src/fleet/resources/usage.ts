import { highest, lowest } from "../../base/lists.ts";
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import { round } from "../figures.ts";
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
}

export interface Readings {
  /** Percentages, each `undefined` where Pulse does not know. `disk` is the fullest filesystem. */
  usage: { cpu: number | undefined; memory: number | undefined; disk: number | undefined };
  memory: Amount | undefined;
  /** The store, or the one filesystem that Pulse keeps a history of. */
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

export function readingsOf(row: ResourceRow): Readings {
  const { metrics, proxmox, agent, docker, physicalDisk } = row;
  const staleSince = staleSinceOf(row);
  // Pulse keeps the last figures of what has stopped, or writes zeros.
  const live = row.status === "offline" ? undefined : row;
  const memory = amountOf(live?.metrics?.memory, false);
  // Zero bytes in use means an empty store, unless the store cannot be reached.
  const mayBeEmpty = isStore(row) && live !== undefined && !staleSince;
  const disk = physicalDisk ? undefined : amountOf(metrics?.disk, mayBeEmpty);
  const filesystems = ([agent?.disks, proxmox?.disks, docker?.disks].find((disks) => disks?.length) ?? [])
    .flatMap(({ mountpoint, usage, used, total }): Filesystem[] => {
      const amount = amountOf({ percent: usage, used, total }, true);
      // A filesystem's own percentage is right, and counts its reserved blocks as `df` does.
      return amount ? [{ ...amount, percent: round(usage) || amount.percent, mount: mountpoint }] : [];
    })
    .sort((a, b) => b.percent - a.percent);
  // Pulse omits a load of zero, and also gives a silent host zero, so only a fresh row's zero counts.
  const cpu = live?.metrics?.cpu && (live.metrics.cpu.percent ?? (staleSince ? undefined : 0));
  return {
    usage: {
      cpu: cpu !== undefined && cpu >= 0 ? round(cpu) : undefined,
      memory: memory?.percent,
      disk: highest([disk?.percent, filesystems[0]?.percent]),
    },
    memory,
    disk,
    filesystems,
    cores:
      proxmox?.cpus ??
      agent?.cpuCount ??
      proxmox?.cpuInfo?.cores ??
      docker?.cpus ??
      row.vmware?.cpuCount ??
      row.truenas?.vm?.vcpus ??
      row.kubernetes?.capacityCpuCores,
    temperature: round(live?.temperature || physicalDisk?.temperature || undefined),
    uptime: live?.uptime,
    staleSince,
  };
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
function staleSinceOf({ type, status, sourceStatus, agent, lastSeen }: ResourceRow): number | undefined {
  const stale = Object.values(sourceStatus).filter((source) => source?.status === "stale");
  return lowest([
    ...stale.map((source) => source?.lastSeen ?? lastSeen),
    agent?.stale ? (agent.lastReportAt ?? lastSeen) : undefined,
    status === "offline" && isHost({ type }) ? lastSeen : undefined,
  ]);
}
