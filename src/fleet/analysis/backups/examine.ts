// Sorts what is known of the backups of a scope into what the checks judge.

import { groupBy } from "../../../base/lists.ts";
import type { Backup, Posture } from "../../model/backup.ts";
import { goalOf, RECORDED_FOR } from "../../model/backup.ts";
import type { Scope } from "../../model/scope.ts";
import type { FailingSource } from "../../model/sources.ts";
import { isGuest } from "../../model/types.ts";
import type { Failures } from "./failures.ts";
import { failuresIn, hasLeftWithout, isDeadJob } from "./failures.ts";
import { isGone } from "./owners.ts";
import type { Protection } from "./protection.ts";
import { overdueAt, type Rhythm, rhythmOf } from "./rhythm.ts";
import { isInScope } from "./scope.ts";

/** What is, or was, wrong with the backups of a scope. Each list of backups is newest first. */
export interface BackupFaults {
  /** The failures that no success has followed. This and the next two do not depend on the period. */
  failures: Backup[];
  unprotected: Protection[];
  /** Regular backups that have stopped, of what is no guest: a host on a PBS, a dataset or a Kubernetes cluster. */
  lapses: { newest: Backup; lapse: Rhythm }[];
  /** The period's failures that are over. */
  past: Pick<Failures, "madeUpFor" | "moot">;
  /** The guests whose backups Pulse cannot see. */
  doubts: Protection[];
  /** The guests that have backups, but are not in the inventory. `lastBackup` has the name, and where it ran. */
  unlisted: { posture: Posture; lastBackup: Backup | undefined }[];
}

export interface BackupEvidence {
  /** All backups that were read, and those with the rest of the period's. */
  all: Backup[];
  ofPeriod: Backup[];
  isRecent(backup: Backup): boolean;
  protections: Protection[];
  /** The postures from Pulse's last poll. */
  stored: Posture[];
  sources: FailingSource[];
  now: number;
}

export function findBackupFaults(scope: Scope, evidence: BackupEvidence): BackupFaults {
  const { all, ofPeriod, isRecent, protections, stored, now } = evidence;
  // A success makes up for a failure wherever its copy is kept, so the scope is applied only afterwards.
  const present = failuresIn(all, protections, scope.inventory, now);
  const past = ofPeriod === all ? present : failuresIn(ofPeriod, protections, scope.inventory, now);
  // A node's job matters to someone who asks about the node, or about a guest that it left without its backup.
  const isAboutGuest = scope.resource !== undefined && isGuest(scope.resource);
  const matters = (failure: Backup): boolean =>
    (isInScope(failure, scope) && !(isAboutGuest && failure.kind === "job")) ||
    (isDeadJob(failure) && protections.some((each) => hasLeftWithout(failure, each)));
  const beyond = new Set(beyondPulseIn(scope, protections));
  return {
    failures: present.open.filter(matters),
    unprotected: protections.filter((each) => !["protected", "not_checked"].includes(each.state) && !isInDoubt(each)),
    lapses: findLapses(scope, evidence),
    past: { madeUpFor: past.madeUpFor.filter(isRecent), moot: past.moot.filter(isRecent) },
    doubts: protections.filter((each) => isInDoubt(each) && !beyond.has(each)),
    unlisted: findUnlistedGuests(scope, stored, all),
  };
}

/** That Pulse cannot see a guest's backups says nothing against the guest. */
export function isInDoubt({ state, isUnexplained }: Protection): boolean {
  return state === "unknown" && !isUnexplained;
}

export function isBeyondPulse(protection: Protection): boolean {
  return isInDoubt(protection) && !protection.guest.links.proxmox.vmid;
}

/** Someone who asks about one such guest is told that Pulse cannot know. For many, it is said once. */
export function beyondPulseIn(scope: Scope, protections: Protection[]): Protection[] {
  const isAboutOne = scope.resource !== undefined && protections.length === 1;
  return isAboutOne ? [] : protections.filter(isBeyondPulse);
}

function findLapses(scope: Scope, { all, sources, now }: BackupEvidence): BackupFaults["lapses"] {
  const ofOthers = all.filter(({ kind, resource, foreign, guestType }) => {
    return kind === "backup" && (foreign || guestType === "host") && !(resource && isGuest(resource));
  });
  return [...groupBy(ofOthers, goalOf).values()].flatMap((own) => {
    const [newest] = own;
    const lapse = rhythmOf(own, sources, now);
    if (
      !lapse ||
      now <= overdueAt(lapse) ||
      isGone(newest, scope.inventory) ||
      !own.some((each) => isInScope(each, scope))
    )
      return [];
    // Nothing says whether an unlisted host still exists, so it is given up when Pulse forgets its backups.
    return now - lapse.lastSuccess > RECORDED_FOR ? [] : [{ newest, lapse }];
  });
}

function findUnlistedGuests(scope: Scope, stored: Posture[], backups: Backup[]): BackupFaults["unlisted"] {
  const { inventory } = scope;
  const byGuest = groupBy(backups, ({ subjectId }) => subjectId);
  return stored.flatMap((posture) => {
    if (inventory.get(posture.subjectResourceId)) return [];
    // In only part of the fleet, it may be a guest that was not read. It is told of only if it is not protected.
    if (!inventory.whole && posture.state === "protected") return [];
    const own = byGuest.get(posture.subjectResourceId) ?? [];
    if (!own.some((backup) => isInScope(backup, scope)) && scope.resource) return [];
    const withName = own.find(({ name, vmid }) => name && name !== vmid);
    return [{ posture, lastBackup: inventory.whole ? (withName ?? own[0]) : undefined }];
  });
}
