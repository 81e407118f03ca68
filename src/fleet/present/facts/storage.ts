// The facts of stores, pools, physical disks and Ceph.

import * as z from "zod";
import { cephOf } from "../../model/ceph.ts";
import { isFailureOverruled, lifeLeftOf, ownsPool } from "../../model/disks.ts";
import type { Resource } from "../../model/resource.ts";
import { ifDisclosed } from "../redact.ts";
import { brief, flag, lines, listed, number, text } from "./fields.ts";

const Pool = z.object({ pool: text, state: text, scan: text.describe("The last scrub or resilver."), devices: lines });

export const StorageFacts = z.object({
  storageType: text,
  array: text.describe("The state of an Unraid array."),
  shared: flag.describe("Several nodes use the store."),
  zfs: Pool.optional(),
  zfsOfHost: Pool.optional().describe("A pool of its node that Pulse has attached to this store."),
  device: text.describe("Such as /dev/sda."),
  serial: text.describe("Only with --reveal-addresses."),
  smartHealth: text,
  lifeLeftPercent: number,
  smart: z.record(z.string(), number).optional().describe("Its SMART counters."),
  ceph: z.object({ health: text, osds: number, osdsUp: number, osdsIn: number }).optional(),
});
type StorageFacts = z.output<typeof StorageFacts>;

export function storageFacts({ row }: Resource, most: number): StorageFacts {
  const { storage, physicalDisk: disk } = row;
  const ceph = cephOf(row);
  const pool = storage?.zfsPool;
  return {
    storageType: storage?.type ?? disk?.diskType,
    array: row.agent?.unraid?.arrayState ?? storage?.arrayState,
    shared: storage?.shared || undefined,
    [ownsPool(row) ? "zfs" : "zfsOfHost"]: pool && {
      pool: pool.name,
      state: pool.state,
      scan: pool.scan === "none" ? undefined : brief(pool.scan),
      devices: listed(devicesWorstFirst(pool), most, 120),
    },
    device: disk?.devPath,
    serial: ifDisclosed("addresses", brief(disk?.serial)),
    smartHealth: isFailureOverruled(row) ? `${disk?.health}, which Pulse has overruled` : disk?.health,
    lifeLeftPercent: lifeLeftOf(row),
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
