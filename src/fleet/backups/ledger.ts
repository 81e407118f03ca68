import { groupBy, highest, lowest } from "../../base/lists.ts";
import { DAY, MINUTE } from "../../base/time.ts";
import type { Inventory } from "../inventory.ts";
import { isNamed, vmidIn } from "../names.ts";
import type { Resource } from "../resource.ts";
import { guestKey } from "../source-ids.ts";
import { type BackupRecord, PBS } from "./records.ts";

export interface Entry extends BackupRecord {
  resource: Resource | undefined;
}

export interface Ledger {
  /** Of any age, newest first. */
  entries: Entry[];
  /** The time of the first backup that Proxmox lists and Pulse has not recorded. */
  unrecordedSince: number | undefined;
}

interface Reading {
  /** The points are those since this time, or of any age if they are one guest's. */
  from: number;
  now: number;
  guest: Resource | undefined;
}

/**
 * Joins recovery points to Proxmox's own lists. After a node changes, Pulse records no more points until it
 * restarts, while the lists stay current: so the lists have the last word.
 */
export function toLedger(
  points: BackupRecord[] | undefined,
  listed: BackupRecord[],
  inventory: Inventory,
  { from, now, guest }: Reading,
): Ledger {
  const recorded = points ?? [];
  const ownerOf = owners(inventory, recorded);
  const current = new Map(listed.map((record) => [record.id, record]));
  const updated = recorded.map((point): Entry => {
    const { outcome = point.outcome, reason = point.reason, verified = point.verified } = current.get(point.id) ?? {};
    return { ...point, outcome, reason, verified, resource: ownerOf(point) };
  });

  const ids = new Set(recorded.map(({ id }) => id));
  const newest = new Map(
    [...groupBy(recorded, ({ provider }) => provider)].map(([provider, own]) => [
      provider,
      highest(own.map(({ time }) => time)),
    ]),
  );
  const isNewer = ({ provider, time = 0 }: Entry): boolean => time > (newest.get(provider) ?? from);
  const wasAskedFor = ({ time = 0, resource }: Entry): boolean => (guest ? resource?.id === guest.id : time >= from);
  // Of those that were asked for, one that is older than a point is taken to be among the points.
  const extra = listed
    .filter(({ id }) => !ids.has(id))
    .map((record): Entry => ({ ...record, resource: ownerOf(record) }))
    .filter((entry) => !points || !wasAskedFor(entry) || isNewer(entry) || !newest.has(entry.provider));
  const unrecorded = extra.filter((entry) => points && wasAskedFor(entry) && isNewer(entry) && isDue(entry, now));
  return {
    entries: [...updated, ...extra].sort((a, b) => (b.time ?? 0) - (a.time ?? 0)),
    unrecordedSince: lowest(unrecorded.map(({ time }) => time)),
  };
}

/** Whether Pulse should have a point of it: it records on the poll that lists it, and forgets after 90 days. */
export function isDue({ time = 0 }: BackupRecord, now: number): boolean {
  return now - time > 2 * MINUTE && now - time < 89 * DAY;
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
