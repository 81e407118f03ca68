import { groupBy, highest } from "../../../base/lists.ts";
import { MINUTE } from "../../../base/time.ts";
import type { Posture } from "../../model/backup.ts";
import { type Backup, FRESH_FOR, isGoodCopy, PBS, shouldBeRecorded } from "../../model/backup.ts";
import type { Resource } from "../../model/resource.ts";
import { comesFrom, type FailingSource } from "../../model/sources.ts";
import { span } from "../../present/figures.ts";
import type { MergedBackups } from "./merge.ts";
import { fitsType } from "./owners.ts";
import { describeLapse, type Lapse, lapseOf } from "./rhythm.ts";

const PULSES_STATES = ["protected", "attention", "unprotected", "unknown"] as const;
export const PROTECTION_STATES = [...PULSES_STATES, "stale", "no_backup", "not_checked"] as const;
export type ProtectionState = (typeof PROTECTION_STATES)[number];

const NOT_LINKED = "A backup has the guest's VMID, but Pulse has not linked the two. It may have just restarted.";

/** How well one guest is backed up. */
export interface Protection {
  guest: Resource;
  state: ProtectionState;
  reason: string | undefined;
  lastSuccess: number | undefined;
  posture: Posture | undefined;
  /** Set if its backups were regular, and have stopped. */
  lapse?: Lapse | undefined;
  /** Its state is `unknown` because Pulse gave a verdict that has no known meaning. */
  isUnexplained?: boolean;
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
    const first = firstVerdict({ guest, backups, posture }, blindSpots, evidence);
    const correction =
      ifNewestIsCorrupt(first) ??
      ifPulseMissedNewest(first, evidence) ??
      ifNotLinkedYet(first, blindSpots, evidence.now) ??
      ifNeverBackedUp(first, blindSpots);
    const corrected = { ...first, ...correction };
    return { ...corrected, ...ifStopped(corrected, evidence) };
  });
}

/** Pulse's verdict where it has one that can be trusted. Otherwise the guest is judged by its copies. */
function firstVerdict(
  known: Pick<Protection, "guest" | "backups" | "posture">,
  blindSpots: BlindSpots,
  evidence: Evidence,
): Protection {
  const { guest, backups, posture } = known;
  const { now, listsRead } = evidence;
  const lastCopy = backups.find(isGoodCopy)?.time;
  const restsOnTasks = backups.some(({ passesForCopy, outcome }) => passesForCopy && outcome === "success");
  const overlooksCopy = posture?.state === "unprotected" && lastCopy !== undefined;
  if (posture && !restsOnTasks && !overlooksCopy && !blindSpots.isCreditedWrongly(guest)) {
    const lastSuccess = highest([lastCopy, posture.lastSuccessfulPointAt]);
    const isUnexplained = !PULSES_STATES.some((state) => state === posture.state);
    const reason = reasonOf(posture, lastSuccess, now);
    return { ...known, lastSuccess, state: stateOfPosture(posture), reason, isUnexplained };
  }
  if (lastCopy !== undefined) return { ...known, lastSuccess: lastCopy, ...verdictByAge(lastCopy, now) };
  return { ...known, lastSuccess: undefined, state: listsRead ? "unknown" : "not_checked", reason: undefined };
}

function verdictByAge(lastCopy: number, now: number): Pick<Protection, "state" | "reason"> {
  if (now - lastCopy <= FRESH_FOR) return { state: "protected", reason: undefined };
  return { state: "stale", reason: `Its last backup is ${span(now - lastCopy)} old.` };
}

/** Pulse's own explanations are in its jargon, so they are passed on only where nothing else says what is wrong. */
function reasonOf(posture: Posture, lastSuccess: number | undefined, now: number): string | undefined {
  const { state, verification, coverage, explanation = "" } = posture;
  const verdict = stateOfPosture(posture);
  if (verdict === "protected") return undefined;
  if (verdict === "stale") return `Its last backup is ${lastSuccess ? span(now - lastSuccess) : "over a week"} old.`;
  if (verdict === "unprotected")
    return /only snapshots/.test(explanation) ? "It has no backup, only snapshots." : "It has no backup.";
  if (state === "unknown") return "Pulse cannot know: it cannot list all of this guest's backups.";
  if (verdict === "unknown") return `Pulse calls its backups "${state}", which has no known meaning.`;
  if (/fail/.test(explanation)) return "Pulse says that its latest backup attempt failed.";
  if (coverage === "partial") return "Pulse can list only some of its backups.";
  if (verification === "unverified" || verification === "stale") return "Its backups have not been verified lately.";
  return `Pulse says that its backups need attention. ${explanation}`.trim();
}

type Correction = Partial<Protection> | undefined;

/** Pulse counts a copy that has failed verification as a success. */
function ifNewestIsCorrupt({ backups }: Protection): Correction {
  const newest = backups.find((backup) => isGoodCopy(backup) || backup.outcome === "verification_failed");
  if (newest?.outcome !== "verification_failed") return undefined;
  const lastSuccess = backups.find(isGoodCopy)?.time;
  return { state: "attention", reason: "Its newest backup failed verification.", lastSuccess };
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
  return { ...verdictByAge(newest.time, now), unrecordedSince: newest.time };
}

/** For about 100 s after a restart, Pulse has the guests' tasks but not their copies, and calls them all unprotected. */
function ifNotLinkedYet({ guest, state, backups }: Protection, blindSpots: BlindSpots, now: number): Correction {
  if (state !== "unprotected") return undefined;
  if (blindSpots.hasUnlinkedCopy(guest, now - FRESH_FOR)) return { state: "unknown", reason: NOT_LINKED };
  const lastTask = backups.find(({ kind, outcome }) => kind === "task" && outcome === "success")?.time ?? 0;
  if (blindSpots.seesAnyCopy || now - lastTask > FRESH_FOR) return undefined;
  return { state: "unknown", reason: "Backup tasks succeed, but Pulse lists no copies. It may have just restarted." };
}

/** Pulse knows no schedules, and calls a guest protected for a week after its nightly backups have stopped. */
function ifStopped({ guest, backups, lastSuccess }: Protection, { sources, now }: Evidence): Correction {
  if (guest.row.proxmox?.backupInProgress) return undefined;
  const lapse = lapseOf(backups, sources, now, lastSuccess);
  return lapse && { state: "stale", reason: describeLapse(lapse, now), lapse };
}

/** Any guest may have its copies on a PBS. */
function isOutOfSight(guest: Resource, sources: FailingSource[]): boolean {
  return sources.some((source) => source.type === "pbs" || comesFrom(guest, source));
}

/** Pulse says `unknown` both of a guest that was never backed up, and of one whose backups it cannot see. */
function ifNeverBackedUp({ guest, state, lastSuccess }: Protection, blindSpots: BlindSpots): Correction {
  if (state !== "unknown" || lastSuccess) return undefined;
  const doubt = blindSpots.doubtAbout(guest);
  if (doubt) return { reason: doubt };
  return {
    state: "no_backup",
    reason: "It has no backup: Pulse lists its cluster's backups, and none is of this guest.",
  };
}

/** Knows where the lack of a backup in Pulse's data does not prove that there is none. */
class BlindSpots {
  private readonly clustersWithBackups: Set<string | undefined>;
  private readonly unlinkedCopiesByVmid: Map<string | undefined, Backup[]>;
  private readonly wronglyCreditedIds: Set<string | undefined>;
  readonly seesAnyCopy: boolean;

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
    this.unlinkedCopiesByVmid = groupBy(unmatched, ({ vmid }) => vmid);
    this.wronglyCreditedIds = new Set(copies.filter(({ resource }) => !resource).map(({ subjectId }) => subjectId));
    this.seesAnyCopy =
      copies.some(({ resource }) => resource?.links.proxmox.vmid) ||
      evidence.postures.some(({ lastSuccessfulPointAt }) => lastSuccessfulPointAt);
  }

  /** Pulse matches the copies on Proxmox's stores by VMID alone, and so may credit a VM with a container's. */
  isCreditedWrongly({ id }: Resource): boolean {
    return this.wronglyCreditedIds.has(id);
  }

  hasUnlinkedCopy(guest: Resource, since = 0): boolean {
    const copies = this.unlinkedCopiesByVmid.get(guest.links.proxmox.vmid) ?? [];
    return copies.some((copy) => fitsType(copy, guest) && (copy.time ?? since) >= since);
  }

  /** Why a guest may have a backup that Pulse does not show. */
  doubtAbout(guest: Resource): string | undefined {
    const { sources, listsRead, backups } = this.evidence;
    const { instance, vmid } = guest.links.proxmox;
    if (!vmid) return "Pulse cannot know: it collects no backups of this kind of guest.";
    if (guest.staleSince || isOutOfSight(guest, sources))
      return "Pulse cannot know: it cannot collect from the guest's host, or from a PBS.";
    const hasBackupTime = guest.row.proxmox?.lastBackup && !this.isCreditedWrongly(guest);
    if (hasBackupTime || this.hasUnlinkedCopy(guest)) return NOT_LINKED;
    if (!this.clustersWithBackups.has(instance))
      return "Pulse has seen no backup of any guest in its cluster: there is none, or Pulse cannot list them.";
    if (!listsRead && backups.all.length === 0) return "Pulse's lists of backups could not be read.";
    return undefined;
  }
}
