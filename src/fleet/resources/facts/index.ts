// The facts that matter for each type of resource. This is the allowlist: nothing else of a row is shown.
import * as z from "zod";
import { distinct } from "../../../base/lists.ts";
import { abridge, stamp } from "../../figures.ts";
import { ifDisclosed } from "../../redact.ts";
import { pbsJobsOf } from "../pbs-jobs.ts";
import { ownsPool } from "../pools.ts";
import type { Resource } from "../resource.ts";
import { hasDiskThatFills } from "../usage.ts";
import { brief, flag, lines, listed, number, text } from "./fields.ts";
import { WorkloadFacts, workloadFacts } from "./workloads.ts";

const Pool = z.object({ pool: text, state: text, scan: text, devices: lines });

export const Facts = z.object({
  cores: number,
  memoryBytes: number,
  memoryFreeBytes: number,
  diskBytes: number,
  diskFreeBytes: number,
  diskUse: text.describe('"unknown", with the reason if Pulse has one, where there is no figure.'),
  filesystems: z.array(z.union([z.object({ percent: z.number(), bytes: number, mount: text }), z.string()])).optional(),
  temperature: number.describe("In degrees Celsius."),
  uptimeSeconds: number,
  os: text,
  version: text,
  updates: text,
  lastBackupAt: text,
  lock: text,
  tags: lines,
  raid: lines,
  storageType: text,
  shared: flag,
  zfs: Pool.optional(),
  zfsOfHost: Pool.optional().describe("A pool of its node that Pulse has attached to this store."),
  device: text,
  smartHealth: text,
  lifeLeftPercent: number,
  smart: z.record(z.string(), number).optional(),
  ceph: z.object({ health: text, osds: number, osdsUp: number, osdsIn: number }).optional(),
  jobs: lines,
  ...WorkloadFacts.shape,
  reachable: flag,
});
export type Facts = z.output<typeof Facts>;

export function updatesOf({ row }: Resource): string | undefined {
  const { proxmox, agent, docker, truenas } = row;
  const packages = Math.max(proxmox?.pendingUpdates ?? 0, agent?.packageUpdates?.pendingCount ?? 0);
  const updates = distinct([
    packages > 0 ? `${packages} packages` : undefined,
    agent?.packageUpdates?.rebootRequired ? "a reboot is due" : undefined,
    docker?.updateStatus?.updateAvailable ? "a newer image" : undefined,
    truenas?.app?.upgradeAvailable || truenas?.app?.imageUpdatesAvailable ? "a newer TrueNAS app" : undefined,
  ]);
  return updates.join(", ") || undefined;
}

/** Whether it has a disk that could fill up, of which Pulse has no figure. */
export function isDiskUseUnknown({ row, usage }: Resource): boolean {
  return row.metrics?.disk !== undefined && hasDiskThatFills(row) && usage.disk === undefined;
}

/** No list is longer than `most`, and each has its worst first. */
export function factsOf(resource: Resource, most: number): Facts {
  return {
    ...sizeFacts(resource, most),
    ...systemFacts(resource, most),
    ...storageFacts(resource, most),
    ...workloadFacts(resource),
  };
}

function sizeFacts(resource: Resource, most: number): Facts {
  const { row, memory, disk, filesystems, cores } = resource;
  const reason = brief(row.proxmox?.diskStatusReason);
  const eachFilesystem = filesystems.map(({ percent, total, mount }) => {
    return { percent, bytes: total, mount: ifDisclosed("paths", brief(mount)) };
  });
  return {
    cores,
    memoryBytes: resource.memoryBytes,
    memoryFreeBytes: memory?.free,
    ...(filesystems.length === 0 && {
      diskBytes: disk?.total ?? row.physicalDisk?.sizeBytes ?? row.metrics?.disk?.total,
      diskFreeBytes: disk?.free,
    }),
    diskUse: isDiskUseUnknown(resource) ? distinct(["unknown", reason]).join(": ") : undefined,
    filesystems: abridge(eachFilesystem, most),
  };
}

function systemFacts(resource: Resource, most: number): Facts {
  const { row, temperature, uptime } = resource;
  const { proxmox, agent, pbs } = row;
  const arrays = (agent?.raid ?? []).map(({ device, level, state }) => `${device} ${level}: ${state}`);
  const jobs = pbsJobsOf(row).map(({ name, state }) => `${name}: ${state}`);
  return {
    temperature,
    uptimeSeconds: uptime,
    os: brief(agent?.osName ?? proxmox?.osName),
    version: brief(proxmox?.pveVersion ?? pbs?.version),
    updates: updatesOf(resource),
    lastBackupAt: stamp(proxmox?.lastBackup),
    lock: brief(proxmox?.lock),
    tags: listed(row.tags, most, 40),
    raid: listed(arrays, most),
    jobs: listed(jobs, most),
    reachable: row.availability?.available,
  };
}

function storageFacts({ row }: Resource, most: number): Facts {
  const { storage, physicalDisk: disk, ceph } = row;
  const pool = storage?.zfsPool;
  return {
    storageType: storage?.type ?? disk?.diskType,
    shared: storage?.shared || undefined,
    [ownsPool(row) ? "zfs" : "zfsOfHost"]: pool && {
      pool: pool.name,
      state: pool.state,
      scan: pool.scan === "none" ? undefined : brief(pool.scan),
      devices: listed(devicesWorstFirst(pool), most, 120),
    },
    device: disk?.devPath,
    smartHealth: disk?.health,
    // Pulse's `wearout` is the life that is left, and -1 if that is unknown.
    lifeLeftPercent: (disk?.wearout ?? -1) >= 0 ? disk?.wearout : undefined,
    smart: Object.keys(disk?.smart ?? {}).length > 0 ? disk?.smart : undefined,
    ceph: ceph && {
      health: ceph.healthStatus,
      osds: ceph.numOsds,
      osdsUp: ceph.numOsdsUp ?? 0,
      osdsIn: ceph.numOsdsIn ?? 0,
    },
  };
}

type ZfsPool = NonNullable<NonNullable<Resource["row"]["storage"]>["zfsPool"]>;

/** A broken disk comes before one with errors, and that before a mirror which is only degraded because of them. */
function devicesWorstFirst({ devices }: ZfsPool): string[] {
  const described = devices.map(({ name, state, readErrors = 0, writeErrors = 0, checksumErrors = 0 }) => {
    const hasErrors = readErrors + writeErrors + checksumErrors > 0;
    const errors = `, with ${readErrors} read, ${writeErrors} write and ${checksumErrors} checksum errors`;
    const weightOfState = { ONLINE: 0, DEGRADED: 1 }[state ?? ""] ?? 4;
    return { weight: weightOfState + (hasErrors ? 2 : 0), line: `${name} ${state}${hasErrors ? errors : ""}` };
  });
  return described.sort((a, b) => b.weight - a.weight).map(({ line }) => line);
}
