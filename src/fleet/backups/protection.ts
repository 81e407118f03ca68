import { groupBy, highest } from "../../base/lists.ts";
import { MINUTE } from "../../base/time.ts";
import type { Resource } from "../resources/resource.ts";
import { comesFrom, type FailingSource } from "../resources/sources.ts";
import { type Backup, FRESH_FOR, isGoodCopy, PBS, shouldBeRecorded } from "./backup.ts";
import type { MergedBackups } from "./merge.ts";
import type { Posture } from "./read.ts";

const PULSES_STATES = ["protected", "attention", "unprotected", "unknown"] as const;
export const PROTECTION_STATES = [...PULSES_STATES, "stale", "no_backup", "not_checked"] as const;
export type ProtectionState = (typeof PROTECTION_STATES)[number];

/** How well one guest is backed up. */
export interface Protection {
  guest: Resource;
  state: ProtectionState;
  reason: string | undefined;
  lastSuccess: number | undefined;
  posture: Posture | undefined;
  /** The time of a backup that Pulse has left out of its own posture. */
  unrecordedSince?: number | undefined;
  /** Its copies, tasks and snapshots, newest first. */
  backups: Backup[];
}

export interface Evidence {
  backups: MergedBackups;
  /** Those from Pulse's last poll first, and then those that it has judged afresh, which take their place. */
  postures: Posture[];
  listsRead: boolean;
  sources: FailingSource[];
  now: number;
}

export function stateOfPosture({ state, freshness }: Posture): ProtectionState {
  if (state === "attention" && freshness === "stale") return "stale";
  return PULSES_STATES.find((known) => known === state) ?? "unknown";
}

export function protectionOf(guests: Resource[], evidence: Evidence): Protection[] {
  const backupsByGuest = groupBy(evidence.backups.all, ({ resource }) => resource?.id);
  const postureByGuest = new Map(evidence.postures.map((posture) => [posture.subjectResourceId, posture]));
  const blindSpots = new BlindSpots(evidence);
  return guests.map((guest) => {
    const backups = backupsByGuest.get(guest.id) ?? [];
    const posture = postureByGuest.get(guest.id);
    const lastSuccess = highest([backups.find(isGoodCopy)?.time, posture?.lastSuccessfulPointAt]);
    const state = posture ? stateOfPosture(posture) : "not_checked";
    const pulsesView: Protection = { guest, backups, posture, lastSuccess, state, reason: posture?.explanation };
    const correction =
      ifNewestIsCorrupt(pulsesView) ??
      ifPulseMissedNewest(pulsesView, evidence) ??
      ifNeverBackedUp(pulsesView, blindSpots);
    return { ...pulsesView, ...correction };
  });
}

type Correction = Partial<Protection> | undefined;

/** Pulse counts a copy that has failed verification as a success. */
function ifNewestIsCorrupt({ backups }: Protection): Correction {
  const newest = backups.find(
    ({ kind, outcome }) => kind === "backup" && outcome !== "running" && outcome !== "failed",
  );
  if (newest?.outcome !== "verification_failed") return undefined;
  const lastSuccess = backups.find(isGoodCopy)?.time;
  return { state: "attention", reason: "Its newest copy failed verification.", lastSuccess };
}

/** Pulse judges by its recovery points, which lack whatever came after it stopped recording them. */
function ifPulseMissedNewest({ backups, posture }: Protection, { backups: merged, now }: Evidence): Correction {
  const newest = backups.find(isGoodCopy);
  if (!newest?.time || !posture || !shouldBeRecorded(newest, now)) return undefined;
  const isNewerThanPosture = newest.time - (posture.lastSuccessfulPointAt ?? 0) > MINUTE;
  const isOnlyListed = newest.subjectId === undefined;
  // A copy on a PBS is matched to its guest by a guess, so it overrules Pulse only if recording is known to have stopped.
  const isTrusted = newest.provider !== PBS || merged.unrecordedSince !== undefined;
  if (!isNewerThanPosture || !isOnlyListed || !isTrusted) return undefined;
  const state = now - newest.time > FRESH_FOR ? "stale" : "protected";
  return { state, reason: "Judged by Proxmox's own list.", unrecordedSince: newest.time };
}

/** Pulse says `unknown` both of a guest that was never backed up, and of one whose backups it cannot see. */
function ifNeverBackedUp({ guest, state, lastSuccess }: Protection, blindSpots: BlindSpots): Correction {
  if (state !== "unknown" || lastSuccess) return undefined;
  const doubt = blindSpots.doubtAbout(guest);
  if (doubt) return { reason: doubt };
  return { state: "no_backup", reason: "Pulse lists its cluster's backups, and none is of this guest." };
}

/** Knows where the lack of a backup in Pulse's data does not prove that there is none. */
class BlindSpots {
  private readonly clustersWithBackups: Set<string | undefined>;
  private readonly vmidsOfUnmatchedCopies: Set<string | undefined>;

  constructor(private readonly evidence: Evidence) {
    const copies = evidence.backups.all.filter(({ kind }) => kind === "backup");
    const completeHistories = evidence.postures
      .flatMap(({ providerStates }) => providerStates)
      .filter(({ historyCompleteness }) => historyCompleteness === "complete");
    this.clustersWithBackups = new Set([
      ...completeHistories.map(({ scope }) => scope),
      ...copies.map(({ instance, resource }) => instance ?? resource?.links.proxmox.instance),
    ]);
    const unmatched = copies.filter(({ provider, resource }) => provider === PBS && !resource);
    this.vmidsOfUnmatchedCopies = new Set(unmatched.map(({ vmid }) => vmid));
  }

  /** Why a guest may have a backup that Pulse does not show. */
  doubtAbout(guest: Resource): string | undefined {
    const { sources, listsRead, backups } = this.evidence;
    const { instance, vmid } = guest.links.proxmox;
    if (!vmid) return "Pulse cannot know: it collects no backups of this kind of guest.";
    if (guest.staleSince || sources.some((source) => source.type === "pbs" || comesFrom(guest, source)))
      return "Pulse cannot know: it cannot collect from the guest's host, or from a PBS.";
    if (guest.row.proxmox?.lastBackup || this.vmidsOfUnmatchedCopies.has(vmid))
      return "A backup has its VMID, but Pulse has not linked the two.";
    if (!this.clustersWithBackups.has(instance))
      return "Pulse has seen no backup of any guest in its cluster: there is none, or Pulse cannot list them.";
    if (!listsRead && backups.all.length === 0) return "Pulse's lists of backups could not be read.";
    return undefined;
  }
}
