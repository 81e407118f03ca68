// The reasons to wait that come from backups and replication: what would be cut short, and what could not be restored.

import { distinct, groupBy, lowest } from "../../base/lists.ts";
import type { Protection } from "../analysis/backups/protection.ts";
import { hasEffect, isNotable, sentenceOf } from "../checks/symptom.ts";
import { isGoodCopy, keepsBackups } from "../model/backup.ts";
import { pbsJobsOf } from "../model/pbs-jobs.ts";
import { hostKey } from "../model/platform-ids.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest } from "../model/types.ts";
import { ageOf } from "../present/figures.ts";
import type { Blocker, Downtime } from "./blocker.ts";

export function backupBlockers(downtime: Downtime): Blocker[] {
  return [
    ...runningBackupBlockers(downtime),
    ...pbsJobBlockers(downtime),
    ...protectionBlockers(downtime),
    ...replicationBlockers(downtime),
  ];
}

/** What is in order about the backups, or what depends on those that the target keeps. */
export function describeBackups(downtime: Downtime): string | undefined {
  const { target, judgement, survey } = downtime;
  if (keepsBackups(target)) {
    const copies = judgement.backups?.backups.filter(isGoodCopy) ?? [];
    const isKeptHere = ({ place }: (typeof copies)[number]): boolean =>
      [place?.server, place?.store].includes(target.name);
    const owners = distinct(copies.filter(isKeptHere).map(({ resource }) => resource));
    if (owners.length > 0) return `It keeps backups of ${guestsIn(owners)}. Those copies are out of reach without it.`;
  }
  const protections = protectionsOf(downtime).filter((each) => isShown(each.guest) && !isInDoubt(each));
  if (protections.length === 0) return undefined;
  const backedUp = protections.filter(({ lastSuccess }) => lastSuccess !== undefined);
  const age = ageOf(lowest(backedUp.map(({ lastSuccess }) => lastSuccess)), survey.now);
  if (isGuest(target) && protections.length === 1) return age && `Its last backup is ${age} old.`;
  const oldest = age ? ` The oldest last backup is ${age} old.` : "";
  return `Pulse shows a backup for ${backedUp.length} of ${guestsIn(protections)}.${oldest}`;
}

function isInDoubt({ state }: Protection): boolean {
  return state === "unknown" || state === "not_checked";
}

function guestsIn({ length }: unknown[]): string {
  return length === 1 ? "1 guest" : `${length} guests`;
}

function protectionsOf({ affected, mayStop, judgement }: Downtime): Protection[] {
  const ids = new Set([...affected, ...mayStop].map(({ id }) => id));
  return judgement.backups?.protections.filter(({ guest }) => ids.has(guest.id)) ?? [];
}

function runningBackupBlockers(downtime: Downtime): Blocker[] {
  const { target, affected, mayStop, judgement, survey } = downtime;
  const ids = new Set([...affected, ...mayStop].map(({ id }) => id));
  // For a place that keeps backups, the examination has those that are written to it, and those of its usual guests.
  const running = (judgement.backups?.running ?? []).filter(
    ({ resource, isJob }) => ids.has(resource?.id ?? "") || (keepsBackups(target) && !isJob),
  );
  const namesGuest = running.some(({ isJob }) => !isJob);
  const known = running
    .filter(({ isJob }) => !isJob || !namesGuest)
    .map(({ resource, name, isJob, startedAt }): Blocker => {
      const duration = startedAt === undefined ? "" : `, for ${ageOf(startedAt, survey.now)} so far`;
      const message = `${isJob ? "A backup job" : "Its backup"} is running${duration}.`;
      return { kind: "backup_running", resource: resource ?? target, name: resource ? undefined : name, message };
    });
  const message = "Its backup is running, and may be writing to a store that would go down.";
  const knownIds = new Set(known.map(({ resource }) => resource.id));
  const possible = possibleWriters(downtime)
    .filter((guest) => !knownIds.has(guest.id))
    .map((resource): Blocker => ({ kind: "backup_running", resource, message }));
  return [...known, ...possible];
}

/** Proxmox does not say where a running backup goes, so any store for backups that its node reaches may be the one. */
function possibleWriters({ target, affected, inventory, disks }: Downtime): Resource[] {
  const hasPbsInside = affected.some((each) => each.type === "pbs" && each !== target);
  const isBackupStore = keepsBackups(target) && target.row.proxmox !== undefined;
  return inventory.all.filter((guest) => {
    const host = guest.row.proxmox?.backupInProgress ? inventory.hostOf(guest) : undefined;
    if (!host) return false;
    return hasPbsInside || (isBackupStore && disks.storesOf(host).some(({ id }) => id === target.id));
  });
}

function pbsJobBlockers({ target, affected, inventory }: Downtime): Blocker[] {
  const serverOfDatastore = target.type === "storage" ? inventory.hostOf(target) : undefined;
  return distinct([...affected, serverOfDatastore]).flatMap((resource) =>
    pbsJobsOf(resource.row)
      .filter(({ isRunning, store }) => isRunning && (!serverOfDatastore || store === target.name))
      .map(({ name }): Blocker => ({ kind: "job_running", resource, message: `Its ${name} is running.` })),
  );
}

function protectionBlockers(downtime: Downtime): Blocker[] {
  const { judgement, noteBlindSpot } = downtime;
  const protections = protectionsOf(downtime);
  if (protections.some(isInDoubt)) noteBlindSpot("Pulse cannot tell whether every guest here has a backup.");
  const faults = judgement.symptoms.filter(
    (symptom) => hasEffect(symptom, "no good copy") && symptom.kind === "backup" && isNotable(symptom),
  );
  const faultsById = groupBy(faults, ({ resource }) => resource?.id);
  return protections.flatMap(({ guest: resource, state, reason }): Blocker[] => {
    if (state === "no_backup" || state === "unprotected")
      return [{ kind: "no_backup", resource, message: "It has no backup." }];
    const fault = faultsById.get(resource.id)?.find(({ severity }) => severity !== "info");
    const message = fault ? sentenceOf(fault) : state === "stale" && reason;
    return message ? [{ kind: "backup_failing", resource, message }] : [];
  });
}

function replicationBlockers({ affected, judgement, inventory }: Downtime): Blocker[] {
  const ids = new Set(affected.map(({ id }) => id));
  return judgement.replication.flatMap(({ guestKey, target, isRunning, error }): Blocker[] => {
    const guest = inventory.get(guestKey);
    if (!guest) return [];
    const isSource = ids.has(guest.id);
    const isDestination = ids.has(inventory.get(hostKey(guest.links.proxmox.instance, target))?.id ?? "");
    if (error && isSource)
      return [{ kind: "replication_failing", resource: guest, message: `Its replica is out of date: ${error}` }];
    if (error || !isRunning || !(isSource || isDestination)) return [];
    return [{ kind: "replication_running", resource: guest, message: "Its replication is running, or is due now." }];
  });
}
