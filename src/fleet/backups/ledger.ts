import { groupBy, highest } from "../../base/lists.ts";
import { MINUTE } from "../../base/time.ts";
import type { Inventory } from "../inventory.ts";
import { isNamed, vmidIn } from "../names.ts";
import type { Resource } from "../resource.ts";
import { guestKey } from "../source-ids.ts";
import { type BackupRecord, PBS } from "./records.ts";

/** Pulse records a backup on the poll that lists it. */
const RECORDING_LAG = 2 * MINUTE;

export interface Entry extends BackupRecord {
  resource: Resource | undefined;
}

export interface Ledger {
  /** Of any age, newest first. */
  entries: Entry[];
  /** The time of the first backup that Proxmox lists and Pulse has not recorded. */
  unrecordedSince: number | undefined;
}

/**
 * Joins recovery points to Proxmox's own lists. After a node changes, Pulse records no more points until it
 * restarts, while the lists stay current: so the lists have the last word. `points` are those since `from`.
 */
export function toLedger(
  points: BackupRecord[] | undefined,
  listed: BackupRecord[],
  inventory: Inventory,
  { from, now }: { from: number; now: number },
): Ledger {
  const recorded = points ?? [];
  const current = new Map(listed.map((record) => [record.id, record]));
  const ids = new Set(recorded.map(({ id }) => id));
  const newest = new Map(
    [...groupBy(recorded, ({ provider }) => provider)].map(([provider, own]) => [
      provider,
      highest(own.map(({ time }) => time)),
    ]),
  );
  const isNewer = ({ provider, time = 0 }: BackupRecord): boolean => time > (newest.get(provider) ?? from);
  // In the period, a listed record that is older than a point is one of the points, whatever its id.
  const extra = listed.filter((record) => !ids.has(record.id) && (isNewer(record) || (record.time ?? 0) < from));
  const updated = recorded.map((point) => {
    const { outcome = point.outcome, reason = point.reason, verified = point.verified } = current.get(point.id) ?? {};
    return { ...point, outcome, reason, verified };
  });
  const ownerOf = owners(inventory, recorded);
  const entries = [...updated, ...extra].map((record) => ({ ...record, resource: ownerOf(record) }));
  const unrecorded = extra.filter((record) => points && isNewer(record) && now - (record.time ?? now) > RECORDING_LAG);
  return {
    entries: entries.sort((a, b) => (b.time ?? 0) - (a.time ?? 0)),
    unrecordedSince: unrecorded.map(({ time }) => time).sort((a = 0, b = 0) => a - b)[0],
  };
}

/** What the copies of one guest in one place have in common. */
export function seriesOf({ place, vmid, subjectId, name }: BackupRecord): string {
  return `${place?.server}\n${place?.store}\n${place?.namespace}\n${vmid ?? subjectId ?? name}`;
}

function owners(inventory: Inventory, points: BackupRecord[]): (record: BackupRecord) => Resource | undefined {
  const byVmid = groupBy(inventory.all, ({ links }) => links.proxmox.vmid);
  const linked = new Map(points.filter(({ provider }) => provider === PBS).map((point) => [seriesOf(point), point]));
  return (record) => {
    const { subjectId, instance, vmid, name, kind } = record;
    if (kind === "job") return undefined;
    const found = inventory.get(subjectId) ?? inventory.get(guestKey(instance, vmid));
    if (found || subjectId || (instance && vmid)) return found;
    if (!vmid || !vmidIn(vmid)) {
      const namesakes = inventory.named(name);
      return namesakes.length === 1 ? namesakes[0] : undefined;
    }
    // A PBS knows a VMID but not its cluster. Pulse's own link counts first, even where it found none.
    const point = linked.get(seriesOf(record));
    if (point) return inventory.get(point.subjectId);
    const guests = byVmid.get(vmid) ?? [];
    const named = guests.filter((guest) => isNamed(guest.name, name ?? ""));
    const likely = inventory.whole && guests.length === 1 ? guests : named;
    return likely.length === 1 ? likely[0] : undefined;
  };
}
