// How badly each thing that is wrong with backups is wrong, and the words for it.
import { groupBy } from "../../base/lists.ts";
import { isGone } from "../analysis/backups/owners.ts";
import { type Protection, stateOfPosture } from "../analysis/backups/protection.ts";
import { describeLapse, type Lapse, lapseOf } from "../analysis/backups/rhythm.ts";
import { isInScope } from "../analysis/backups/scope.ts";
import type { Symptom } from "../checks/symptom.ts";
import type { Posture } from "../model/backup.ts";
import { type Backup, goalOf, isFailure, RECORDED_FOR } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import { hostKey } from "../model/platform-ids.ts";
import type { Scope } from "../model/scope.ts";
import type { Severity } from "../model/severity.ts";
import type { FailingSource } from "../model/sources.ts";
import { isGuest } from "../model/types.ts";
import type { BackupProblem } from "./details.ts";
import type { Wishes } from "./wishes.ts";

const NO_REASON = "Pulse gives no reason.";

const WHAT_HAPPENED = new Map([
  ["failed", "failed"],
  ["warning", "ended with warnings"],
  ["verification_failed", "failed verification"],
]);

/** Failures of one thing for one reason, newest first, and the one symptom that they are. */
export interface FailureSymptom {
  attempts: [Backup, ...Backup[]];
  symptom: Symptom;
}

/** `failures` are newest first. */
export function failureSymptoms(
  failures: Backup[],
  inventory: Inventory,
  wishes: Wishes,
  standing: "open" | "made up for" | "moot",
): FailureSymptom[] {
  const alike = groupBy(failures, (each) => `${goalOf(each)} ${each.outcome} ${each.reason}`);
  return [...alike.values()].map((attempts) => {
    const [newest] = attempts;
    const { kind, outcome, time, subjectId, name, vmid, instance, node } = newest;
    const isJob = kind === "job";
    const resource = isJob ? inventory.get(hostKey(instance, node)) : newest.resource;
    const isCritical = standing === "open" && isFailure(newest) && outcome !== "warning";
    const reason = reasonOf(newest);
    const symptom: Symptom = {
      kind: "backup",
      cause: `backup ${goalOf(newest)}`,
      severity: isCritical ? "critical" : "warning",
      message: `${titleOf(newest)} ${WHAT_HAPPENED.get(outcome) ?? "has no known outcome"}: ${reason}`,
      resource,
      subject: isJob ? { id: undefined, name: node } : { id: subjectId, name: name ?? vmid },
      since: attempts.at(-1)?.time,
      silencedBy: wishes.silenceOf(vmid, resource !== undefined),
      backup: {
        problem: isFailure(newest) ? (outcome as BackupProblem) : "unknown",
        reason,
        kind: kind === "task" ? "backup" : kind,
        host: isJob ? (resource?.name ?? node) : undefined,
        at: time ?? null,
        succeededSince: standing === "made up for",
        count: attempts.length > 1 ? attempts.length : undefined,
      },
    };
    return { attempts, symptom };
  });
}

function titleOf({ kind, provider, schedule }: Backup): string {
  if (kind === "job") return "Backup job";
  if (kind === "snapshot") return "Snapshot";
  const title = provider === "truenas" ? "Replication" : "Backup";
  return schedule ? `${title} "${schedule}"` : title;
}

function reasonOf(backup: Backup): string {
  const { outcome, reason } = backup;
  if (isFailure(backup)) return reason ?? NO_REASON;
  if (outcome === "running") return "it began over two days ago, and Pulse has not seen it end";
  return `its state is "${reason ?? outcome}"`;
}

/** For a guest that is not protected. */
export function protectionSymptom(protection: Protection, wishes: Wishes, now: number): Symptom {
  const { guest, state, reason = NO_REASON, lastSuccess, lapse } = protection;
  return {
    kind: "backup",
    cause: `${guest.id} protection`,
    severity: lapse ? severityOfLapse(lapse, wishes, now) : "warning",
    message: reason,
    resource: guest,
    since: lapse?.overdueAt,
    silencedBy: wishes.silenceOf(guest.links.proxmox.vmid, true),
    backup: { problem: state as BackupProblem, lastSuccessAt: lastSuccess ?? null },
  };
}

/** Regular backups that have stopped, of what is no guest: a host on a PBS, a dataset or a Kubernetes cluster. */
export function lapseSymptoms(
  backups: Backup[],
  scope: Scope,
  sources: FailingSource[],
  wishes: Wishes,
  now: number,
): Symptom[] {
  const ofOthers = backups.filter(({ kind, resource, foreign, guestType }) => {
    return kind === "backup" && (foreign || guestType === "host") && !(resource && isGuest(resource));
  });
  return [...groupBy(ofOthers, goalOf)].flatMap(([goal, own]): Symptom[] => {
    const [newest] = own;
    const { resource, subjectId, name, vmid, schedule } = newest;
    const lapse = lapseOf(own, sources, now);
    if (!lapse || isGone(newest, scope.inventory) || !own.some((each) => isInScope(each, scope))) return [];
    // Nothing says whether an unlisted host still exists, so it is given up when Pulse forgets its backups.
    if (now - lapse.lastSuccess > RECORDED_FOR) return [];
    return [
      {
        kind: "backup",
        cause: `backup ${goal}`,
        severity: severityOfLapse(lapse, wishes, now),
        message: `${describeLapse(lapse, now)}${schedule ? ` They came from "${schedule}".` : ""}`,
        resource,
        subject: { id: subjectId, name: name ?? vmid },
        since: lapse.overdueAt,
        silencedBy: wishes.silenceOf(vmid, resource !== undefined),
        backup: { problem: "stale", lastSuccessAt: lapse.lastSuccess },
      },
    ];
  });
}

function severityOfLapse({ lastSuccess }: Lapse, wishes: Wishes, now: number): Severity {
  return now - lastSuccess > wishes.staleAfter ? "critical" : "warning";
}

/** A guest that has backups, but is not in the inventory. `lastBackup` says what it was called, and where it ran. */
export function deletedGuestSymptom(
  posture: Posture,
  lastBackup: Backup | undefined,
  inventory: Inventory,
  wishes: Wishes,
): Symptom {
  const state = stateOfPosture(posture);
  const node = lastBackup && inventory.get(hostKey(lastBackup.instance, lastBackup.node));
  return {
    kind: "backup",
    cause: `${posture.subjectResourceId} protection`,
    severity: "warning",
    message: "It is not in the inventory: deleted, or a template.",
    resource: undefined,
    subject: { id: posture.subjectResourceId, name: lastBackup?.name },
    silencedBy: wishes.silenceOf(lastBackup?.vmid, false),
    backup: {
      problem: state === "protected" || state === "not_checked" ? "not_in_inventory" : state,
      host: node?.name ?? lastBackup?.node,
      lastSuccessAt: posture.lastSuccessfulPointAt ?? null,
    },
  };
}
