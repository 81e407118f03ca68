import { lowest } from "../../base/lists.ts";
import type { BackupFaults } from "../analysis/backups/examine.ts";
import { beyondPulseIn, findBackupFaults, isBeyondPulse, isInDoubt } from "../analysis/backups/examine.ts";
import { mergeBackups } from "../analysis/backups/merge.ts";
import { canHaveBackups } from "../analysis/backups/owners.ts";
import { type Protection, protectionOf } from "../analysis/backups/protection.ts";
import { type RunningBackup, runningBackups } from "../analysis/backups/running.ts";
import { isInScope } from "../analysis/backups/scope.ts";
import { type Backup, isGoodCopy } from "../model/backup.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import type { FailingSource } from "../model/sources.ts";
import { isGuest } from "../model/types.ts";
import { noticeOf, stamp } from "../present/figures.ts";
import { toModel } from "../present/redact.ts";
import {
  readFleetBackups,
  readGuestBackups,
  readPeriod,
  readPostures,
  readSomePostures,
  readStoredPostures,
} from "../read/backups.ts";
import type { Survey } from "../read/survey.ts";
import { noteSource } from "./unchecked.ts";

/** All that is known of the backups of a scope. */
export interface BackupExamination {
  /** Of any age, newest first. A task or a job has its `startedAt` and, unless it still runs, its `endedAt`. */
  backups: Backup[];
  /** Those of the period, if one was asked about. */
  recent: Backup[];
  running: RunningBackup[];
  /** The snapshots in Proxmox's own list, which alone says that a snapshot still exists. */
  snapshots: Backup[];
  /** Which of Pulse's accounts of the backups could be read. */
  read: { points: boolean; lists: boolean };
  protections: Protection[];
  /** The guests of platforms whose backups Pulse does not collect. */
  beyondPulse: Protection[];
  hasStoppedRecording: boolean;
  faults: BackupFaults;
}

/** Gives `undefined` if no period was asked about, and nothing in the scope can have backups. */
export async function examineBackups(
  survey: Survey,
  scope: Scope,
  sources: FailingSource[],
  since: number | undefined,
): Promise<BackupExamination | undefined> {
  const { now } = survey;
  const { inventory } = scope;
  if (since === undefined && inventory.whole && !scope.resources.some(canHaveBackups)) return undefined;
  const guest = scope.resource && isGuest(scope.resource) ? scope.resource : undefined;
  const [reads, stored] = await Promise.all([
    guest ? readGuestBackups(survey, guest) : readFleetBackups(survey),
    guest ? [] : readStoredPostures(survey),
  ]);
  const merged = mergeBackups(reads, inventory, now);
  const inScope = (backup: Backup): boolean => isInScope(backup, scope);
  const backups = merged.all.filter(inScope);

  const guests = guestsOf(scope, backups);
  const fresh = await readPostures(survey, leastBackedUpFirst(guests, backups));
  // Whether Pulse can see a cluster's backups at all shows only in the postures of its other guests.
  const needsOthers = guest?.links.proxmox.vmid && fresh.some(({ lastSuccessfulPointAt }) => !lastSuccessfulPointAt);
  const postures = [...(needsOthers ? await readSomePostures(survey) : stored), ...fresh];
  const protections = protectionOf(guests, { backups: merged, postures, listsRead: reads.listsRead, sources, now });

  const periodsReads = since === undefined ? reads : await readPeriod(survey, reads, since);
  const ofPeriod = periodsReads === reads ? merged : mergeBackups(periodsReads, inventory, now);
  const isRecent = (backup: Backup): boolean => since !== undefined && (backup.time ?? now) >= since && inScope(backup);
  const evidence = { all: merged.all, ofPeriod: ofPeriod.all, isRecent, protections, stored, sources, now };

  const unrecordedSince = lowest([merged, ...protections].map((each) => each.unrecordedSince));
  noteLimits(survey, scope, { sources, guests, doubts: protections.filter(isInDoubt), unrecordedSince });
  return {
    backups,
    recent: ofPeriod.all.filter(isRecent),
    running: runningBackups(merged.all, guests, scope, now),
    snapshots: reads.listed.filter(({ kind }) => kind === "snapshot"),
    read: { points: reads.points !== undefined, lists: reads.listsRead },
    protections,
    beyondPulse: beyondPulseIn(scope, protections),
    hasStoppedRecording: unrecordedSince !== undefined,
    faults: findBackupFaults(scope, evidence),
  };
}

/** The guests in the scope and, for a store or a PBS, those whose copies it keeps. */
function guestsOf(scope: Scope, backups: Backup[]): Resource[] {
  const withBackups = new Set(backups.map(({ resource }) => resource));
  return scope.inventory.all.filter((each) => isGuest(each) && (scope.includes(each) || withBackups.has(each)));
}

function leastBackedUpFirst(guests: Resource[], backups: Backup[]): Resource[] {
  const backedUp = new Set(backups.filter(isGoodCopy).map(({ resource }) => resource));
  return guests.toSorted((a, b) => Number(backedUp.has(a)) - Number(backedUp.has(b)));
}

interface Limits {
  sources: FailingSource[];
  guests: Resource[];
  doubts: Protection[];
  unrecordedSince: number | undefined;
}

function noteLimits(survey: Survey, scope: Scope, { sources, guests, doubts, unrecordedSince }: Limits): void {
  // Any of Proxmox's guests may have its copies on a PBS that Pulse cannot reach.
  if (guests.some(({ links }) => links.proxmox.vmid))
    for (const source of sources) if (source.type === "pbs") noteSource(survey, source, "backups", guests);

  const howMany = (some: Protection[]): string => (some.length === 1 ? "1 guest" : `${some.length} guests`);
  const about = (some: Protection[]) => ({ source: "backups", resources: some.map(({ guest }) => guest) }) as const;
  const beyond = doubts.filter(isBeyondPulse);
  const unseen = doubts.filter((each) => !isBeyondPulse(each));
  if (beyond.length > 0)
    survey.noteNotCovered(`Backups of ${howMany(beyond)} outside Proxmox: Pulse collects none.`, about(beyond));
  if (unseen.length > 0)
    survey.noteNotCovered(
      noticeOf(`Backups of ${howMany(unseen)}: Pulse cannot see them.`, toModel("get_backup_status says why.")),
      about(unseen),
    );

  if (unrecordedSince === undefined) return;
  const what = `recovery points since ${stamp(unrecordedSince)}`;
  // Proxmox's own lists fill in, but the other providers have none.
  if (scope.resources.some(({ type, row }) => type === "k8s-cluster" || row.truenas))
    survey.note({
      source: "backups",
      code: "stale",
      what,
      why: "Pulse has not recorded them, and only Proxmox's own lists fill in. Restart Pulse.",
    });
  else survey.noteNotCovered(`Pulse has recorded no ${what}. Proxmox's own lists fill in.`);
}
