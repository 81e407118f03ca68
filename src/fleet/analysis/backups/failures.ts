// Which of the attempts that did not succeed are still a problem.
import { groupBy } from "../../../base/lists.ts";
import { type Backup, goalOf, isFailure, isGoodCopy, startOf, subjectOf } from "../../model/backup.ts";
import type { Scope } from "../../model/scope.ts";
import { isGuest } from "../../model/types.ts";
import { isGone } from "./owners.ts";
import { isRunning } from "./running.ts";

const HARMLESS_OUTCOMES = ["success", "pending", "deleting"];

/** Each list is newest first. */
export interface Failures {
  /** No success has followed, however long ago they were. */
  open: Backup[];
  madeUpFor: Backup[];
  /** No success has followed, but their subject is gone, or another failure says the same. */
  moot: Backup[];
}

/** `backups` are newest first. An outcome with no known meaning counts as a failure, since it shows no success. */
export function failuresIn(backups: Backup[], scope: Scope, now: number): Failures {
  // The proof of a task's success is the copy that it leaves. Only where Pulse lists no copies must its word do.
  const withCopies = new Set(backups.filter(({ kind }) => kind === "backup").map(subjectOf));
  const successes = backups.filter(
    (each) => each.outcome === "success" && (each.kind !== "task" || !withCopies.has(subjectOf(each))),
  );
  const [byGoal, bySubject] = [groupBy(successes, goalOf), groupBy(successes, subjectOf)];
  const hasSucceededSince = (failure: Backup): boolean => {
    const own = failure.schedule ? byGoal.get(goalOf(failure)) : bySubject.get(subjectOf(failure));
    return (own?.[0].time ?? 0) > (failure.time ?? Infinity);
  };
  const unsuccessful = backups.filter((each) => !HARMLESS_OUTCOMES.includes(each.outcome) && !isRunning(each, now));
  const failedTasks = unsuccessful.filter(({ kind }) => kind === "task");
  const isMoot = (failure: Backup): boolean =>
    isGone(failure, scope.inventory) || (failure.kind === "job" && isJobMoot(failure, failedTasks, backups, scope));

  const failures: Failures = { open: [], madeUpFor: [], moot: [] };
  for (const backup of unsuccessful) {
    if (hasSucceededSince(backup)) {
      if (isFailure(backup)) failures.madeUpFor.push(backup);
    } else failures[isMoot(backup) ? "moot" : "open"].push(backup);
  }
  return failures;
}

/** Whether a guest's task was a part of a node's job. */
export function ranWithin(task: Backup, job: Backup): boolean {
  const start = startOf(task) ?? 0;
  const isOnSameNode = task.instance === job.instance && task.node === job.node;
  return isOnSameNode && start >= (startOf(job) ?? Infinity) && start <= (job.time ?? 0);
}

function isJobMoot(job: Backup, failedTasks: Backup[], backups: Backup[], { resource: asked }: Scope): boolean {
  // Proxmox says this of a job that ran to its end, although some of its guests failed.
  const ranToEnd = job.reason === "job errors";
  if (!asked || !isGuest(asked)) return ranToEnd && failedTasks.some((task) => ranWithin(task, job));
  // To one guest, its node's job matters only if that left it without its backup.
  const lastCopy = backups.find((each) => each.resource?.id === asked.id && isGoodCopy(each))?.time;
  return ranToEnd || lastCopy === undefined || lastCopy >= (startOf(job) ?? 0);
}
