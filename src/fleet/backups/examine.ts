import { distinct, groupBy, lowest } from "../../base/lists.ts";
import { stamp } from "../figures.ts";
import type { Symptom } from "../problems/symptom.ts";
import { noteSource } from "../problems/unchecked.ts";
import type { Scope } from "../resolve/scope.ts";
import type { Resource } from "../resources/resource.ts";
import type { FailingSource } from "../resources/sources.ts";
import { isGuest } from "../resources/types.ts";
import type { Survey } from "../survey.ts";
import { type Backup, isGoodCopy } from "./backup.ts";
import { mergeBackups } from "./merge.ts";
import { type Protection, protectionOf } from "./protection.ts";
import {
  type Posture,
  readFleetBackups,
  readGuestBackups,
  readLastBackups,
  readPostures,
  readSomePostures,
  readStoredPostures,
} from "./read.ts";
import { isInScope } from "./scope.ts";
import { deletedGuestSymptom, failureSymptoms, protectionSymptoms } from "./symptoms.ts";

/** All that is known of the backups of a scope. */
export interface BackupExamination {
  /** Of any age, newest first. */
  backups: Backup[];
  /** Those of the period. */
  recent: Backup[];
  /** The snapshots in Proxmox's own list, which alone says that a snapshot still exists. */
  snapshots: Backup[];
  /** Which of Pulse's accounts of the backups could be read. */
  read: { points: boolean; lists: boolean };
  protections: Protection[];
  /** The guests of platforms whose backups Pulse does not collect. */
  beyondPulse: Protection[];
  hasStoppedRecording: boolean;
  symptoms: Symptom[];
}

export async function examineBackups(
  survey: Survey,
  scope: Scope,
  sources: FailingSource[],
  since: number,
): Promise<BackupExamination> {
  const { now } = survey;
  const { inventory } = scope;
  const guest = scope.resource && isGuest(scope.resource) ? scope.resource : undefined;
  const [reads, stored] = await Promise.all([
    guest ? readGuestBackups(survey, guest, since) : readFleetBackups(survey, since),
    guest ? [] : readStoredPostures(survey),
  ]);
  const merged = mergeBackups(reads, inventory, now);
  const backups = merged.all.filter((backup) => isInScope(backup, scope));
  const recent = backups.filter(({ time = now }) => time >= since);

  const guests = guestsOf(scope, backups);
  const fresh = await readPostures(survey, leastBackedUpFirst(guests, recent));
  // Whether Pulse can see a cluster's backups at all shows only in the postures of its other guests.
  const needsOthers = guest?.links.proxmox.vmid && fresh.some(({ state }) => state === "unknown");
  const postures = [...(needsOthers ? await readSomePostures(survey) : stored), ...fresh];
  const protections = protectionOf(guests, { backups: merged, postures, listsRead: reads.listsRead, sources, now });
  // Someone who asks about one such guest is told that Pulse cannot know. For many, it is said once.
  const isAboutOne = scope.resource !== undefined && protections.length === 1;
  const beyondPulse = new Set(isAboutOne ? [] : protections.filter(isBeyondPulse));

  const failures = failureSymptoms(backups, since, inventory);
  const judged = protections.filter((protection) => !beyondPulse.has(protection));
  const ofDeletedGuests = await deletedGuestSymptoms(survey, scope, stored);

  // Any guest may have its copies on a PBS that Pulse cannot reach.
  for (const source of sources) if (source.type === "pbs") noteSource(survey, source);
  const unrecordedSince = lowest([merged, ...protections].map((each) => each.unrecordedSince));
  if (unrecordedSince) {
    const what = `recovery points since ${stamp(unrecordedSince)}`;
    survey.note(what, "Pulse has not recorded them. Proxmox's own lists fill in.");
  }
  return {
    backups,
    recent,
    snapshots: reads.listed.filter(({ kind }) => kind === "snapshot"),
    read: { points: reads.points !== undefined, lists: reads.listsRead },
    protections,
    beyondPulse: [...beyondPulse],
    hasStoppedRecording: unrecordedSince !== undefined,
    symptoms: [...failures, ...protectionSymptoms(judged, failures), ...ofDeletedGuests],
  };
}

/** The guests in the scope and, for a store or a PBS, those whose copies it keeps. */
function guestsOf(scope: Scope, backups: Backup[]): Resource[] {
  const withBackups = new Set(backups.map(({ resource }) => resource));
  return scope.inventory.all.filter((each) => isGuest(each) && (scope.includes(each) || withBackups.has(each)));
}

function leastBackedUpFirst(guests: Resource[], recent: Backup[]): Resource[] {
  const backedUp = new Set(recent.filter(isGoodCopy).map(({ resource }) => resource));
  return guests.toSorted((a, b) => Number(backedUp.has(a)) - Number(backedUp.has(b)));
}

function isBeyondPulse({ state, guest }: Protection): boolean {
  return state === "unknown" && !guest.links.proxmox.vmid;
}

async function deletedGuestSymptoms(survey: Survey, scope: Scope, stored: Posture[]): Promise<Symptom[]> {
  const { inventory } = scope;
  const unlisted = stored.filter(({ subjectResourceId }) => !inventory.get(subjectResourceId));
  if (!inventory.whole) {
    // These may be guests that were not read. Their place is unknown, but one that is not protected must be told.
    const unprotected = scope.resource ? [] : unlisted.filter(({ state }) => state !== "protected");
    return unprotected.map((posture) => deletedGuestSymptom(posture, undefined, inventory));
  }
  const lastBackups = await readLastBackups(survey, distinct(unlisted.map((each) => each.subjectResourceId)));
  const byGuest = groupBy(lastBackups, ({ subjectId }) => subjectId);
  return unlisted.flatMap((posture) => {
    const own = byGuest.get(posture.subjectResourceId) ?? [];
    if (scope.resource && !own.some((backup) => isInScope(backup, scope))) return [];
    const withName = own.find(({ name, vmid }) => name && name !== vmid);
    return [deletedGuestSymptom(posture, withName ?? own[0], inventory)];
  });
}
