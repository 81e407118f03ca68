// The facts that matter for each type of resource. This is the allowlist: nothing else of a row is shown.
import type { JsonObject } from "../base/json.ts";
import { distinct, unlessEmpty } from "../base/lists.ts";
import { ownsPool, replicasOf } from "./faults.ts";
import { stamp } from "./figures.ts";
import { pbsJobsOf } from "./pbs-jobs.ts";
import type { Presenter } from "./presenter.ts";
import type { Resource } from "./resource.ts";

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

export function restartsOf({ row }: Resource): number | undefined {
  return row.docker?.restartCount || row.kubernetes?.restarts || undefined;
}

/** The first `most` of a list, and a word on the rest. */
export function abridge<Item>(items: Item[], most: number): (Item | string)[] | undefined {
  return unlessEmpty(items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items);
}

/** No list is longer than `most`, and each has its worst first. */
export function factsOf(resource: Resource, show: Presenter, most: number): JsonObject {
  const { row, memory, disk, filesystems, cores, temperature, uptime } = resource;
  const { proxmox, agent, docker, kubernetes, pbs, availability } = row;
  const text = (value: string | undefined): string | undefined => value && show.text(value, 100);
  const [ready, wanted] = replicasOf(row) ?? [];
  const diskIsUnknown = row.metrics?.disk && !row.physicalDisk && resource.usage.disk === undefined;
  return {
    cores,
    memoryBytes: memory?.total ?? row.metrics?.memory?.total,
    memoryFreeBytes: memory?.free,
    ...(filesystems.length === 0 && {
      diskBytes: disk?.total ?? row.physicalDisk?.sizeBytes ?? row.metrics?.disk?.total,
      diskFreeBytes: disk?.free,
    }),
    diskUse: diskIsUnknown ? distinct(["unknown", text(proxmox?.diskStatusReason)]).join(": ") : undefined,
    filesystems: abridge(
      filesystems.map(({ percent, total, mount }) => ({
        percent,
        bytes: total,
        mount: show.reveals ? text(mount) : undefined,
      })),
      most,
    ),
    temperature,
    uptimeSeconds: uptime,
    os: text(agent?.osName ?? proxmox?.osName),
    version: text(proxmox?.pveVersion ?? pbs?.version),
    updates: updatesOf(resource),
    lastBackupAt: stamp(proxmox?.lastBackup),
    lock: text(proxmox?.lock),
    tags: abridge(
      row.tags.map((tag) => show.text(tag, 40)),
      most,
    ),
    raid: abridge(
      (agent?.raid ?? []).map(({ device, level, state }) => text(`${device} ${level}: ${state}`)),
      most,
    ),
    ...storageFacts(resource, show, most),
    jobs: abridge(
      pbsJobsOf(row).map(({ name, state }) => text(`${name}: ${state}`)),
      most,
    ),
    containerState: docker?.containerState,
    health: docker?.health,
    exitCode: docker?.exitCode,
    image: text(docker?.image ?? kubernetes?.image),
    restarts: restartsOf(resource),
    replicas: wanted === undefined ? undefined : `${ready} of ${wanted}`,
    rollout: docker?.serviceUpdate?.state,
    namespace: text(kubernetes?.namespace),
    ready: kubernetes?.nodeUid && !kubernetes.podPhase ? kubernetes.ready === true : undefined,
    cordoned: kubernetes?.unschedulable,
    phase: kubernetes?.podPhase ?? kubernetes?.phase,
    phaseReason: text(distinct([kubernetes?.podReason, kubernetes?.podMessage]).join(": ")) || undefined,
    reachable: availability?.available,
  };
}

function storageFacts({ row }: Resource, show: Presenter, most: number): JsonObject {
  const { storage, physicalDisk: disk, ceph } = row;
  const pool = storage?.zfsPool;
  const devices = (pool?.devices ?? [])
    .map(({ name, state, readErrors: read = 0, writeErrors: write = 0, checksumErrors: checksum = 0 }) => {
      const errors =
        read + write + checksum > 0 ? `, with ${read} read, ${write} write and ${checksum} checksum errors` : "";
      const rank = (errors ? 2 : 0) + (state === "ONLINE" ? 0 : state === "DEGRADED" ? 1 : 4);
      return { rank, line: show.text(`${name} ${state}${errors}`, 120) };
    })
    .sort((a, b) => b.rank - a.rank);
  return {
    storageType: storage?.type ?? disk?.diskType,
    shared: storage?.shared || undefined,
    [ownsPool(row) ? "zfs" : "zfsOfHost"]: pool && {
      pool: pool.name,
      state: pool.state,
      scan: pool.scan && pool.scan !== "none" ? show.text(pool.scan, 100) : undefined,
      devices: abridge(
        devices.map(({ line }) => line),
        most,
      ),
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
