// Which of all that is known about backups is wrong, and how badly.
import { groupBy } from "../../base/lists.ts";
import type { Symptom } from "../problems/symptom.ts";
import type { Inventory } from "../resources/inventory.ts";
import { hostKey } from "../resources/platform-ids.ts";
import { type Backup, chainOf, isFailure } from "./backup.ts";
import type { BackupProblem } from "./details.ts";
import { type Protection, stateOfPosture } from "./protection.ts";
import type { Posture } from "./read.ts";

/** `backups` are newest first. Failures of one thing for one reason are one symptom. */
export function failureSymptoms(backups: Backup[], since: number, inventory: Inventory): Symptom[] {
  // A task's success says only that it ended. The copy that it leaves is the proof.
  const successes = backups.filter(({ outcome, kind }) => outcome === "success" && kind !== "task");
  const successesByGoal = groupBy(successes, goalOf);
  const alike = groupBy(failuresToTell(backups, since), (each) => `${goalOf(each)} ${each.outcome} ${each.reason}`);
  return [...alike].map(([key, same]): Symptom => {
    const [newest] = same;
    const { kind, outcome, time, subjectId, name, vmid, instance, node } = newest;
    const lastSuccess = successesByGoal.get(goalOf(newest))?.[0].time ?? 0;
    const succeededSince = time !== undefined && lastSuccess > time;
    const isJob = kind === "job";
    const resource = isJob ? inventory.get(hostKey(instance, node)) : newest.resource;
    return {
      kind: "backup",
      cause: `backup ${key}`,
      severity: outcome === "warning" || succeededSince ? "warning" : "critical",
      message: newest.reason ?? "Pulse gives no reason.",
      resource,
      subject: isJob ? { id: undefined, name: node } : { id: subjectId, name: name ?? vmid },
      minor: succeededSince,
      backup: {
        problem: outcome as BackupProblem,
        kind: kind === "task" ? "backup" : kind,
        host: isJob ? (resource?.name ?? node) : undefined,
        at: time ?? null,
        succeededSince,
        count: same.length > 1 ? same.length : undefined,
      },
    };
  });
}

/** What an attempt was meant to achieve. A later success with the same goal makes up for a failure. */
function goalOf({ kind, resource, subjectId, name, instance, node }: Backup): string {
  if (kind === "job") return `job ${instance} ${node}`;
  return `${kind === "snapshot" ? "snapshot" : "copy"} ${resource?.id ?? subjectId ?? name}`;
}

/** The failures of the period, and a newest copy that has failed verification, however old it is. */
function failuresToTell(backups: Backup[], since: number): Backup[] {
  const copies = backups.filter(({ kind, outcome }) => kind === "backup" && outcome !== "running");
  const copiesByChain = groupBy(copies, chainOf);
  const isCorruptNewest = (backup: Backup): boolean =>
    backup.outcome === "verification_failed" && copiesByChain.get(chainOf(backup))?.[0] === backup;
  return backups.filter((backup) => isFailure(backup) && ((backup.time ?? since) >= since || isCorruptNewest(backup)));
}

/** A symptom for each guest that is not protected, unless one of `failures` says the same already. */
export function protectionSymptoms(protections: Protection[], failures: Symptom[]): Symptom[] {
  const corrupt = failures.filter(({ backup }) => backup?.problem === "verification_failed");
  const guestsWithCorruptCopy = new Set(corrupt.map(({ resource }) => resource));
  return protections.flatMap(({ guest, state, reason = "Pulse gives no reason.", lastSuccess }): Symptom[] => {
    if (state === "protected" || state === "not_checked") return [];
    if (state === "attention" && guestsWithCorruptCopy.has(guest)) return [];
    const backup = { problem: state, lastSuccessAt: lastSuccess ?? null };
    const cause = `${guest.id} protection`;
    return [{ kind: "backup", cause, severity: "warning", message: reason, resource: guest, backup }];
  });
}

/** A guest that has backups, but is not in the inventory. `lastBackup` says what it was called, and where it ran. */
export function deletedGuestSymptom(posture: Posture, lastBackup: Backup | undefined, inventory: Inventory): Symptom {
  const state = stateOfPosture(posture);
  const node = lastBackup && inventory.get(hostKey(lastBackup.instance, lastBackup.node));
  return {
    kind: "backup",
    cause: `${posture.subjectResourceId} protection`,
    severity: "warning",
    message: "It is not in the inventory: deleted, or a template.",
    resource: undefined,
    subject: { id: posture.subjectResourceId, name: lastBackup?.name },
    minor: true,
    backup: {
      problem: state === "protected" || state === "not_checked" ? "not_in_inventory" : state,
      host: node?.name ?? lastBackup?.node,
      lastSuccessAt: posture.lastSuccessfulPointAt ?? null,
    },
  };
}
