import { ownsPool } from "../../resources/pools.ts";
import type { Resource } from "../../resources/resource.ts";
import { type RowSymptom, riskSymptoms } from "./row-symptom.ts";

const SOUND_STATE = /^(ONLINE|AVAIL|INUSE|SPARE|UNKNOWN)$/i;

/** Physical disks, ZFS pools and stores, whichever platform reports them. */
export function storageSymptoms(resource: Resource): RowSymptom[] {
  const { storage, physicalDisk } = resource.row;
  const symptoms = [
    ...poolSymptoms(resource),
    ...riskSymptoms(physicalDisk?.risk, () => "disk"),
    ...riskSymptoms(storage?.risk, (code) => (storage?.zfsPool && code.startsWith("zfs") ? "zfs" : "risk")),
  ];
  const hasFailed = physicalDisk?.health?.toUpperCase() === "FAILED";
  if (hasFailed && !symptoms.some(({ severity }) => severity === "critical"))
    symptoms.push({ kind: "disk", severity: "critical", message: "SMART health is FAILED" });
  return symptoms;
}

function poolSymptoms({ row }: Resource): RowSymptom[] {
  const { name, state = "UNKNOWN", devices = [] } = row.storage?.zfsPool ?? {};
  // A mirror is degraded only because of a disk in it, so that disk is the one to name.
  const broken = devices.filter(({ state = "UNKNOWN" }) => !SOUND_STATE.test(state) && !isDegraded(state));
  // A pool stays online without its cache or a spare.
  const isOnline = SOUND_STATE.test(state);
  if (isOnline && broken.length === 0) return [];

  const pool = `${ownsPool(row) ? "" : "Its host's "}ZFS pool ${name}`;
  const causes = broken.map((device) => `${device.name} ${device.state}`).join(", ");
  const isMild = isOnline || (isDegraded(state) && broken.length === 0);
  const message = `${pool} is ${state}${causes && `, with ${causes}`}`;
  return [{ kind: "zfs", severity: isMild ? "warning" : "critical", message, headline: true }];
}

function isDegraded(state: string): boolean {
  return state.toUpperCase() === "DEGRADED";
}
