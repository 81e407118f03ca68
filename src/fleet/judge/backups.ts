import { lowest } from "../../base/lists.ts";
import type { BackupFaults } from "../analysis/backups/examine.ts";
import { beyondPulseIn, findBackupFaults } from "../analysis/backups/examine.ts";
import { mergeBackups } from "../analysis/backups/merge.ts";
import { canHaveBackups } from "../analysis/backups/owners.ts";
import { type Protection, protectionOf } from "../analysis/backups/protection.ts";
import { type RunningBackup, runningBackups } from "../analysis/backups/running.ts";
import { isInScope } from "../analysis/backups/scope.ts";
import { type Backup, FRESH_FOR, isGoodCopy } from "../model/backup.ts";
import { isGroup } from "../model/groups.ts";
import type { Inventory } from "../model/inventory.ts";
import { pbsJobsOf } from "../model/pbs-jobs.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import type { Silencers } from "../model/silencers.ts";
import type { FailingSource } from "../model/sources.ts";
import { isGuest } from "../model/types.ts";
import {
  readFleetBackups,
  readGuestBackups,
  readPeriod,
  readPostures,
  readSomePostures,
  readStoredPostures,
} from "../read/backups.ts";
import type { Survey } from "../read/survey.ts";
import { noteLimitsOfBackups, noteServers, serversWithoutDatastores } from "./backup-gaps.ts";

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

/** Each guest's own backups cost five small requests, and those of a large fleet some thirty large ones. */
const MOST_READ_SINGLY = 5;
const FEWEST_GUESTS_OF_LARGE_FLEET = 100;

interface Inquiry {
  failing: FailingSource[];
  silencers: Silencers | undefined;
  /** The start of the period, if one is asked about. */
  since: number | undefined;
  /** If the answer tells only of these resources. */
  only?: Resource[] | undefined;
}

/** Gives `undefined` if no period was asked about, and nothing that the answer tells of can have backups. */
export async function examineBackups(
  survey: Survey,
  scope: Scope,
  inquiry: Inquiry,
): Promise<BackupExamination | undefined> {
  const { inventory } = scope;
  const { since, only } = inquiry;
  // A workload is as well as its claims are.
  const owners = only?.filter((each) => canHaveBackups(each) || isGroup(each));
  const hasNone = owners ? owners.length === 0 : inventory.whole && !scope.resources.some(canHaveBackups);
  if (since === undefined && hasNone) return undefined;
  const isLarge = inventory.all.filter(isGuest).length >= FEWEST_GUESTS_OF_LARGE_FLEET;
  if (!isLarge || !owners?.every(isGuest) || owners.length > MOST_READ_SINGLY) return examine(survey, scope, inquiry);
  const each = await Promise.all(owners.map((guest) => examine(survey, new Scope(inventory, guest), inquiry)));
  return each.reduce(joined);
}

/** The examinations of two guests as one. */
function joined(one: BackupExamination, other: BackupExamination): BackupExamination {
  const [a, b] = [one.faults, other.faults];
  return {
    ...one,
    backups: [...one.backups, ...other.backups],
    protections: [...one.protections, ...other.protections],
    faults: {
      ...a,
      failures: [...a.failures, ...b.failures],
      unprotected: [...a.unprotected, ...b.unprotected],
      doubts: [...a.doubts, ...b.doubts],
    },
  };
}

async function examine(survey: Survey, scope: Scope, inquiry: Inquiry): Promise<BackupExamination> {
  const { now } = survey;
  const { inventory } = scope;
  const { failing, silencers, since, only } = inquiry;
  const guest = scope.resource && isGuest(scope.resource) ? scope.resource : undefined;
  const [reads, stored] = await Promise.all([
    guest ? readGuestBackups(survey, guest) : readFleetBackups(survey),
    guest || only?.some(isGuest) === false ? [] : readStoredPostures(survey),
  ]);
  const merged = mergeBackups(reads, inventory, now);
  const sources = [...failing, ...serversWithoutDatastores(inventory, failing)];
  const inScope = (backup: Backup): boolean => isInScope(backup, scope);
  const backups = merged.all.filter(inScope);

  const guests = only ? only.filter((each) => isGuest(each) && scope.includes(each)) : guestsOf(scope, backups);
  const fresh = await readPostures(survey, leastBackedUpFirst(guests, backups));
  // Whether Pulse can see a cluster's backups at all shows only in the postures of its other guests.
  const needsOthers = guest?.links.proxmox.vmid && fresh.some(({ lastSuccessfulPointAt }) => !lastSuccessfulPointAt);
  const postures = [...(needsOthers ? await readSomePostures(survey) : stored), ...fresh];
  const protections = protectionOf(guests, {
    ...{ backups: merged, postures, listsRead: reads.listsRead, sources, now },
    verifyingServers: verifyingServersIn(inventory),
    warnAfter: (each) => silencers?.warningBackupAge(each) ?? FRESH_FOR,
  });

  const periodsReads = since === undefined ? reads : await readPeriod(survey, reads, since);
  const ofPeriod = periodsReads === reads ? merged : mergeBackups(periodsReads, inventory, now);
  const isRecent = (backup: Backup): boolean => since !== undefined && (backup.time ?? now) >= since && inScope(backup);
  const evidence = { all: merged.all, ofPeriod: ofPeriod.all, isRecent, protections, stored, sources, now };

  const unrecordedSince = lowest([merged, ...protections].map((each) => each.unrecordedSince));
  noteLimitsOfBackups(survey, scope, protections, unrecordedSince);
  noteServers(survey, scope, sources, guests);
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

function verifyingServersIn(inventory: Inventory): string[] {
  const verifies = ({ row }: Resource): boolean =>
    pbsJobsOf(row).some(({ family, isEnabled }) => family === "verify" && isEnabled);
  return inventory
    .ofType("pbs")
    .filter(verifies)
    .map(({ name }) => name);
}
