// Which of the attempts that did not succeed are still a problem.

import { distinct, groupBy } from "../../../base/lists.ts";
import { DAY, HOUR } from "../../../base/time.ts";
import {
  type Backup,
  destinationOf,
  goalOf,
  isFailure,
  isJobOfItsNode,
  PBS,
  startOf,
  subjectOf,
} from "../../model/backup.ts";
import type { Inventory } from "../../model/inventory.ts";
import { hostKey } from "../../model/platform-ids.ts";
import type { Resource } from "../../model/resource.ts";
import { isGone } from "./owners.ts";
import type { Protection } from "./protection.ts";
import { LEEWAY, type Rhythm } from "./rhythm.ts";
import { isRunning } from "./running.ts";

const HARMLESS_OUTCOMES = ["success", "pending", "deleting"];
/** A job that fails at once reaches each guest sooner than it does when it works. */
const SAME_TIME_OF_DAY = 2 * HOUR;
/** A job begins before the turn of each of its guests. */
const LONGEST_WAIT_IN_JOB = 8 * HOUR;
/** Where other backups succeed, a job that has not failed again for longer than a week is taken to be deleted. */
const LONGEST_REST = 7 * DAY + LEEWAY;

/** Each list is newest first. */
export interface Failures {
  /** No success of the same job has followed. */
  open: Backup[];
  madeUpFor: Backup[];
  /** No success has followed, but their subject is gone, or another failure says the same. */
  moot: Backup[];
}

/** `backups` are newest first. An outcome with no known meaning counts as a failure, since it shows no success. */
export function failuresIn(backups: Backup[], protections: Protection[], inventory: Inventory, now: number): Failures {
  const unsuccessful = backups.filter((each) => !HARMLESS_OUTCOMES.includes(each.outcome) && !isRunning(each, now));
  const bySubject = groupBy(backups, subjectOf);
  const waiting = protections.filter(({ due }) => due.length > 0);
  const [byGuest, byNode] = [
    groupBy(waiting, ({ guest }) => guest.id),
    groupBy(waiting, ({ guest }) => nodeKeyOf(guest)),
  ];
  const waitingFor = ({ kind, instance, node, resource }: Backup): Protection[] =>
    (kind === "job" ? byNode.get(hostKey(instance, node)) : byGuest.get(resource?.id ?? "")) ?? [];
  const lasting = new Set(
    [...groupBy(unsuccessful, goalOf).values()].flatMap((failures) => {
      const due = waitingFor(failures[0]).flatMap((each) => each.due);
      return lastingAmong(failures, bySubject.get(subjectOf(failures[0])) ?? [], due, now);
    }),
  );
  const failedTasks = unsuccessful.filter(({ kind }) => kind === "task");
  const isToldByItsGuests = (job: Backup): boolean =>
    job.kind === "job" && !isDeadJob(job) && failedTasks.some((task) => ranWithin(task, job));
  const isMoot = (failure: Backup): boolean => isGone(failure, inventory) || isToldByItsGuests(failure);
  const byStanding = groupBy(unsuccessful, (each) => {
    if (!lasting.has(each)) return "over";
    return isMoot(each) ? "moot" : "open";
  });
  return {
    open: byStanding.get("open") ?? [],
    madeUpFor: byStanding.get("over")?.filter(isFailure) ?? [],
    moot: byStanding.get("moot") ?? [],
  };
}

/**
 * `failures` have one goal, and `attempts` are all those at their subject. A guest may have several jobs, and Proxmox's
 * tasks name neither their job nor their store. So a later success ends a failure unless something shows that it is
 * another job's.
 */
function lastingAmong(failures: Backup[], attempts: Backup[], due: Rhythm[], now: number): Backup[] {
  const schedule = failures[0]?.schedule;
  const successes = attempts.filter((each) => each.outcome === "success" && (!schedule || each.schedule === schedule));
  // The proof of a task's success is the copy that it leaves. Only where Pulse lists no copies must its word do.
  const hasCopies = attempts.some(({ kind }) => kind === "backup");
  const proofs = successes.filter(({ kind }) => kind !== "task" || !hasCopies);
  const isFollowedBy = (failure: Backup, success: Backup): boolean => (success.time ?? 0) > (failure.time ?? Infinity);
  const isRecent = ({ time = 0 }: Backup): boolean => now - time <= LONGEST_REST;
  const hard = failures.filter(({ outcome }) => outcome === "failed");
  const ofOtherJobs = new Set([
    ...failures.filter((each) => isRecent(each) && lacksCopyInItsStore(each, proofs)),
    ...due.map((rhythm) => failuresInPlaceOf(rhythm, hard)).flatMap((own) => (own.some(isRecent) ? own : [])),
    ...nightlyFailures(hard, successes, now),
  ]);
  return failures.filter((each) => ofOtherJobs.has(each) || !proofs.some((proof) => isFollowedBy(each, proof)));
}

/** A damaged copy names its store, and so does a PBS that tells of a failed attempt. */
function lacksCopyInItsStore(failure: Backup, copies: Backup[]): boolean {
  const destination = failure.provider === PBS || failure.kind === "backup" ? destinationOf(failure) : undefined;
  if (destination === undefined || failure.foreign) return false;
  const later = copies.filter(({ time = 0 }) => time > (failure.time ?? 0));
  return later.every((copy) => (destinationOf(copy) ?? destination) !== destination);
}

/** The failures at the time of day when some backups should have run, if they began with the first two that were missed. */
export function failuresInPlaceOf({ dueAt }: Rhythm, failures: Backup[]): Backup[] {
  const earliest = dueAt - (failures[0]?.kind === "job" ? LONGEST_WAIT_IN_JOB : SAME_TIME_OF_DAY);
  const offsetOf = (failure: Backup): number => (startOf(failure) ?? 0) - earliest;
  const atItsTime = failures.filter(
    (each) => offsetOf(each) >= 0 && earliest + (offsetOf(each) % DAY) <= dueAt + SAME_TIME_OF_DAY,
  );
  return atItsTime.some((each) => offsetOf(each) < 2 * DAY) ? atItsTime : [];
}

/** Failures on the last three nights or more. Once their job is mended, the night has one success more than before. */
function nightlyFailures(failures: Backup[], successes: Backup[], now: number): Backup[] {
  const series = failures.slice(0, 1);
  const start = (failure: Backup | undefined): number => (failure && startOf(failure)) ?? 0;
  for (const failure of failures)
    if (Math.abs(start(series.at(-1)) - start(failure) - DAY) <= SAME_TIME_OF_DAY) series.push(failure);
  const [last, previous] = [start(series[0]), start(series[1])];
  if (series.length < 3 || now > last + DAY + LEEWAY) return [];
  const countRuns = (from: number, to: number): number => {
    const within = successes.filter((each) => start(each) > from && start(each) <= to);
    const byKind = [...groupBy(within, ({ kind }) => kind).values()];
    return Math.max(0, ...byKind.map((same) => distinct(same.map(start)).length));
  };
  return countRuns(last, now) <= countRuns(previous, last) ? series : [];
}

export function nodeKeyOf({ links: { proxmox } }: Resource): string {
  return hostKey(proxmox.instance, proxmox.node);
}

/** A job that did not run to its end. Of one that did, although some of its guests failed, Proxmox says "job errors". */
export function isDeadJob({ kind, outcome, reason }: Backup): boolean {
  return kind === "job" && outcome === "failed" && reason !== "job errors";
}

/** Whether a guest's task was a part of a node's job. */
export function ranWithin(task: Backup, job: Backup): boolean {
  const start = startOf(task) ?? 0;
  const isOnSameNode = task.instance === job.instance && task.node === job.node;
  return isOnSameNode && start >= (startOf(job) ?? Infinity) && start <= (job.time ?? 0);
}

/** Whether a job died on the guest's node, and one of the guest's stores has had no copy since. */
export function hasLeftWithout(job: Backup, { guest, lastSuccess, due, backups }: Protection): boolean {
  if (!isDeadJob(job) || !isJobOfItsNode(job, guest)) return false;
  const start = startOf(job) ?? 0;
  if (backups.some((task) => task.kind === "task" && isFailure(task) && ranWithin(task, job))) return true;
  const lastCopy = backups.find(({ kind }) => kind === "backup")?.time ?? lastSuccess;
  return (lastCopy ?? Infinity) < start || due.some(({ dueAt }) => dueAt - LONGEST_WAIT_IN_JOB <= start);
}
