import { distinct, groupBy, highest } from "../../../base/lists.ts";
import { DAY, MINUTE } from "../../../base/time.ts";
import type { Posture } from "../../model/backup.ts";
import {
  type Backup,
  FRESH_FOR,
  isGoodCopy,
  isJobOfItsNode,
  PBS,
  shouldBeRecorded,
  startOf,
} from "../../model/backup.ts";
import type { Resource } from "../../model/resource.ts";
import { span } from "../../present/figures.ts";
import type { Records } from "./blind-spots.ts";
import { BlindSpots, NOT_LINKED, OUT_OF_SIGHT } from "./blind-spots.ts";
import { describeLapse, LEEWAY, overdueAt, type Rhythm, rhythmOf, rhythmsOfOtherStores } from "./rhythm.ts";
import { isRunning } from "./running.ts";

const PULSES_STATES = ["protected", "attention", "unprotected", "unknown"] as const;
export const PROTECTION_STATES = [...PULSES_STATES, "stale", "no_backup", "not_checked"] as const;
export type ProtectionState = (typeof PROTECTION_STATES)[number];

/** Pulse wants a verification every week, but many a verify job runs monthly. */
const VERIFIED_FOR = 35 * DAY;

/** How well one guest is backed up. */
export interface Protection {
  guest: Resource;
  state: ProtectionState;
  reason: string | undefined;
  lastSuccess: number | undefined;
  posture: Posture | undefined;
  /** Set if regular backups are overdue: all of them, or else those to one store. */
  lapse?: Rhythm | undefined;
  /** The regular backups whose usual time has passed, if only just: all of them, or those to some stores. */
  due: Rhythm[];
  /** Pulse could list only some of the stores that may have its copies. */
  isPartlySeen?: boolean;
  /** Its copies are current, but their verify job has long passed them over. */
  isOnlyUnverified?: boolean;
  /** Its state is `unknown` because Pulse gave a verdict that has no known meaning. */
  isUnexplained?: boolean;
  /** The time of a backup that Pulse has left out of its own posture. */
  unrecordedSince?: number | undefined;
  /** Its copies, tasks and snapshots, newest first. */
  backups: Backup[];
}

export interface Evidence extends Records {
  /** The names of the backup servers that have a job to verify their copies. */
  verifyingServers: string[];
  /** After how long the user wants to hear that a guest's last backup is old. */
  warnAfter(guest: Resource): number;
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
  const runningJobs = evidence.backups.all.filter((each) => each.kind === "job" && isRunning(each, evidence.now));
  return guests.map((guest) => {
    const backups = backupsByGuest.get(guest.id) ?? [];
    const posture = postureByGuest.get(guest.id);
    const first = firstVerdict({ guest, backups, posture, due: [] }, blindSpots, evidence);
    const correction =
      ifNewestIsCorrupt(first) ??
      ifPulseMissedNewest(first, evidence) ??
      ifNotLinkedYet(first, blindSpots, evidence.now) ??
      ifNeverBackedUp(first, blindSpots);
    const corrected = { ...first, ...correction };
    const isUnderWay = guest.row.proxmox?.backupInProgress || runningJobs.some((job) => mayStillReach(job, corrected));
    const timely = { ...corrected, ...(!isUnderWay && byRhythm(corrected, evidence)) };
    return { ...timely, ...byUsersLimit(timely, evidence) };
  });
}

/** Pulse's verdict where it has one that can be trusted. Otherwise the guest is judged by its copies. */
function firstVerdict(
  known: Pick<Protection, "guest" | "backups" | "posture" | "due">,
  blindSpots: BlindSpots,
  evidence: Evidence,
): Protection {
  const { guest, backups, posture } = known;
  const { now, listsRead } = evidence;
  const lastCopy = backups.find(isGoodCopy)?.time;
  const overlooksCopy = posture?.state === "unprotected" && lastCopy !== undefined;
  if (posture && !restsOnTask(posture, backups) && !overlooksCopy && !blindSpots.isCreditedWrongly(guest)) {
    const lastSuccess = highest([lastCopy, posture.lastSuccessfulPointAt]);
    const ownVerdict = lastSuccess && ifDoubtIsOnlyPulses(posture, lastSuccess, backups, evidence);
    if (ownVerdict) return { ...known, lastSuccess, ...ownVerdict };
    const isUnexplained = !PULSES_STATES.some((state) => state === posture.state);
    const reason = reasonOf(posture, lastSuccess, now);
    return { ...known, lastSuccess, state: stateOfPosture(posture), reason, isUnexplained };
  }
  if (lastCopy !== undefined) return { ...known, lastSuccess: lastCopy, ...verdictByAge(lastCopy, now) };
  return { ...known, lastSuccess: undefined, state: listsRead ? "unknown" : "not_checked", reason: undefined };
}

/** Up to 6.1, Pulse takes a task that succeeded for a copy. Its points say so, and else the time of its last success does. */
function restsOnTask({ lastSuccessfulPointAt }: Posture, backups: Backup[]): boolean {
  const successes = backups.filter(({ outcome }) => outcome === "success");
  const credited = successes.filter(({ time }) => time === lastSuccessfulPointAt);
  const isOnlyTask = credited.some(({ kind }) => kind === "task") && !credited.some(isGoodCopy);
  return isOnlyTask || successes.some(({ passesForCopy }) => passesForCopy);
}

/** Pulse also asks for attention where it could not list a store, and where a PBS is not meant to verify its copies. */
function ifDoubtIsOnlyPulses(
  posture: Posture,
  lastSuccess: number,
  backups: Backup[],
  { verifyingServers, now }: Evidence,
): (Verdict & Pick<Protection, "isPartlySeen" | "isOnlyUnverified">) | undefined {
  const { coverage, explanation = "", lastVerifiedAt } = posture;
  if (stateOfPosture(posture) !== "attention") return undefined;
  if (coverage === "partial" || coverage === "unknown")
    return { ...verdictByAge(lastSuccess, now), isPartlySeen: true };
  if (/fail/.test(explanation) || !lacksVerification(posture)) return undefined;
  const toVerify = backups.filter((each) => isGoodCopy(each) && verifyingServers.includes(each.place?.server ?? ""));
  const waitingSince = toVerify.length > 0 ? (lastVerifiedAt ?? toVerify.at(-1)?.time) : undefined;
  const wait = now - (waitingSince ?? now);
  if (wait <= VERIFIED_FOR) return verdictByAge(lastSuccess, now);
  return {
    state: "attention",
    reason: `None of its backups of the last ${span(wait)} has been verified.`,
    isOnlyUnverified: true,
  };
}

export function lacksVerification(posture: Posture | undefined): boolean {
  return posture?.verification === "unverified" || posture?.verification === "stale";
}

type Verdict = Pick<Protection, "state" | "reason">;

function verdictByAge(lastCopy: number, now: number, limit = FRESH_FOR): Verdict {
  if (now - lastCopy <= limit) return { state: "protected", reason: undefined };
  return { state: "stale", reason: `Its last backup is ${span(now - lastCopy)} old.` };
}

/** Pulse's own explanations are in its jargon, so they are passed on only where nothing else says what is wrong. */
function reasonOf(posture: Posture, lastSuccess: number | undefined, now: number): string | undefined {
  const { state, explanation = "" } = posture;
  const verdict = stateOfPosture(posture);
  if (verdict === "protected") return undefined;
  if (verdict === "stale") return `Its last backup is ${lastSuccess ? span(now - lastSuccess) : "over a week"} old.`;
  if (verdict === "unprotected")
    return /only snapshots/.test(explanation) ? "It has no backup, only snapshots." : "It has no backup.";
  if (state === "unknown") return "Pulse cannot know: it cannot list all of this guest's backups.";
  if (verdict === "unknown") return `Pulse calls its backups "${state}", which has no known meaning.`;
  if (/fail/.test(explanation)) return "Pulse says that its latest backup attempt failed.";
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
  if (now - lastTask > FRESH_FOR) return undefined;
  if (blindSpots.isOutOfSight(guest)) return { state: "unknown", reason: OUT_OF_SIGHT };
  // Once Pulse watches one PBS, it drops what Proxmox lists of every other.
  if (blindSpots.seesAnyCopy)
    return {
      reason: "Its tasks left no listed copy.",
    };
  return { state: "unknown", reason: "Backup tasks succeed, but Pulse lists no copies. It may have just restarted." };
}

/** A guest waits for its turn in its node's job. */
function mayStillReach(job: Backup, { guest, lastSuccess = 0 }: Protection): boolean {
  const start = startOf(job) ?? 0;
  return isJobOfItsNode(job, guest) && start > lastSuccess && start - lastSuccess <= FRESH_FOR + LEEWAY;
}

/** Pulse knows no schedules, and calls a guest protected for a week after its nightly backups have stopped. */
function byRhythm(protection: Protection, { sources, now }: Evidence): Correction {
  const { backups, lastSuccess, state, isPartlySeen } = protection;
  const otherStores = isPartlySeen ? [] : rhythmsOfOtherStores(backups, sources, now);
  const rhythm = rhythmOf(backups, sources, now, lastSuccess);
  // A task that succeeded may have left its copy in a store that Pulse could not list.
  const lastTask = backups.find(({ kind, outcome }) => kind === "task" && outcome === "success")?.time ?? 0;
  const mayBeUnlisted = isPartlySeen && lastTask > (rhythm?.dueAt ?? 0) - LEEWAY;
  const due = distinct([mayBeUnlisted ? undefined : rhythm, ...otherStores]).filter(({ dueAt }) => now > dueAt);
  const lapse = due.find((each) => now > overdueAt(each));
  if (lapse) return { due, lapse, state: lapse === rhythm ? "stale" : "attention", reason: describeLapse(lapse, now) };
  // A weekly backup is just over a week old until the next one has ended.
  const isOnTime = state === "stale" && rhythm && now - rhythm.lastSuccess <= FRESH_FOR + LEEWAY;
  return isOnTime ? { due, state: "protected", reason: undefined } : { due };
}

/** Pulse's verdict goes by a week, whatever the user has set. */
function byUsersLimit({ guest, state, lastSuccess, lapse }: Protection, { warnAfter, now }: Evidence): Correction {
  const limit = warnAfter(guest);
  const isJudgedByAge = !lapse && (state === "protected" || state === "stale");
  return isJudgedByAge && lastSuccess && limit !== FRESH_FOR ? verdictByAge(lastSuccess, now, limit) : undefined;
}

/** Pulse says `unknown` both of a guest that was never backed up, and of one whose backups it cannot see. */
function ifNeverBackedUp({ guest, state, lastSuccess }: Protection, blindSpots: BlindSpots): Correction {
  if (state !== "unknown" || lastSuccess) return undefined;
  const doubt = blindSpots.doubtAbout(guest);
  if (doubt) return { reason: doubt };
  return {
    state: "no_backup",
    reason: "It has no backup in any listed store.",
  };
}
