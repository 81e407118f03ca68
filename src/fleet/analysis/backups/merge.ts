// After a node is added or changed, Pulse records no more recovery points until it restarts, while Proxmox's own
// lists stay current. So the two are merged, and the lists have the last word.

import { groupBy, highest, lowest } from "../../../base/lists.ts";
import { HOUR, MINUTE } from "../../../base/time.ts";
import type { BackupReads } from "../../model/backup.ts";
import { type Backup, isFailure, isGoodCopy, shouldBeRecorded, startOf } from "../../model/backup.ts";
import { fromPbsTasks } from "../../model/backup-records.ts";
import type { Inventory } from "../../model/inventory.ts";
import { Owners } from "./owners.ts";

const CLOCK_SKEW = 2 * MINUTE;

export interface MergedBackups {
  /** Of any age, newest first, each with its resource. */
  all: Backup[];
  /** The time of the first backup that Proxmox lists and Pulse has not recorded. */
  unrecordedSince: number | undefined;
}

export function mergeBackups(reads: BackupReads, inventory: Inventory, now: number): MergedBackups {
  const { points = [], pointsFrom, pointsOf: guest } = reads;
  const owners = new Owners(inventory, points);
  const withOwner = (backup: Backup): Backup => ({ ...backup, resource: owners.of(backup) });
  const recorded = updatedFromLists(points, reads.listed).map(withOwner);
  const recordedIds = new Set(points.map(({ id }) => id));
  const onlyListed = reads.listed.filter(({ id }) => !recordedIds.has(id)).map(withOwner);
  const onlyOnPbs = tasksOnlyOnPbs(inventory, [...points, ...reads.listed]).map(withOwner);
  if (!reads.points) return { all: settled([...onlyListed, ...onlyOnPbs]), unrecordedSince: undefined };

  const newestPoint = newestByProvider(points);
  const wasAskedFor = ({ time = 0, resource }: Backup): boolean =>
    time >= pointsFrom && (!guest || resource?.id === guest.id);
  const isAfterLastPoint = ({ provider, time = 0 }: Backup): boolean =>
    time > (newestPoint.get(provider) ?? pointsFrom);
  // A listed backup that is older than one of the points is taken to be among them under another id.
  const isAmongPoints = (backup: Backup): boolean =>
    wasAskedFor(backup) && newestPoint.has(backup.provider) && !isAfterLastPoint(backup);
  const extra = onlyListed.filter((backup) => !isAmongPoints(backup));
  const unrecorded = extra.filter((each) => wasAskedFor(each) && isAfterLastPoint(each) && shouldBeRecorded(each, now));
  const unrecordedSince = lowest(unrecorded.map(({ time }) => time));
  return { all: settled([...recorded, ...extra, ...onlyOnPbs]), unrecordedSince };
}

/** A guest's backup to a PBS is a task on both sides. Where Proxmox tells of the failure too, its account is enough. */
function tasksOnlyOnPbs(inventory: Inventory, others: Backup[]): Backup[] {
  const failedTasks = others.filter((each) => each.kind === "task" && isFailure(each));
  const ofProxmox = groupBy(failedTasks, ({ vmid }) => vmid);
  // Pulse gives a failed task of Proxmox's the end of its whole job.
  const isTold = ({ vmid, time = 0 }: Backup): boolean =>
    (ofProxmox.get(vmid) ?? []).some((task) => time > (startOf(task) ?? 0) - HOUR && time < (task.time ?? 0) + HOUR);
  const unsuccessful = inventory
    .ofType("pbs")
    .flatMap(fromPbsTasks)
    .filter(({ outcome }) => outcome !== "success");
  return unsuccessful.filter((task) => task.outcome === "running" || !isTold(task));
}

/** Since Pulse recorded it, a task may have ended, and a copy may have been verified or have failed verification. */
function updatedFromLists(points: Backup[], listed: Backup[]): Backup[] {
  const listedById = new Map(listed.map((backup) => [backup.id, backup]));
  return points.map((point) => {
    const current = listedById.get(point.id);
    if (!current) return point;
    const {
      outcome,
      isUnconfirmed,
      reason = point.reason,
      verified = point.verified,
      endedAt = point.endedAt,
    } = current;
    return { ...point, outcome, isUnconfirmed, reason, verified, endedAt, time: endedAt ?? point.time };
  });
}

function newestByProvider(points: Backup[]): Map<string | undefined, number | undefined> {
  const byProvider = [...groupBy(points, ({ provider }) => provider)];
  return new Map(byProvider.map(([provider, own]) => [provider, highest(own.map(({ time }) => time))]));
}

/** Sorts them newest first. A task whose result Pulse did not see has succeeded if it left a copy. */
function settled(backups: Backup[]): Backup[] {
  const copiesByOwner = groupBy(backups.filter(isGoodCopy), ({ resource }) => resource);
  const hasLeftCopy = (task: Backup): boolean => {
    const copies = (task.resource && copiesByOwner.get(task.resource)) ?? [];
    return copies.some(({ time = 0 }) => time >= (startOf(task) ?? 0) - CLOCK_SKEW && time <= (task.time ?? 0));
  };
  return backups
    .map((each) => (each.isUnconfirmed && hasLeftCopy(each) ? { ...each, outcome: "success" } : each))
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
}
