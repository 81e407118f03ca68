// Backups, the jobs that make them, and replication.

import { groupBy } from "../../base/lists.ts";
import { HOUR } from "../../base/time.ts";
import { failuresInPlaceOf, hasLeftWithout, isDeadJob, nodeKeyOf, ranWithin } from "../analysis/backups/failures.ts";
import { type Protection, stateOfPosture } from "../analysis/backups/protection.ts";
import { describeLapse, overdueAt, type Rhythm } from "../analysis/backups/rhythm.ts";
import {
  type Backup,
  type BackupProblem,
  FRESH_FOR,
  goalOf,
  isFailure,
  isJobOfItsNode,
  startOf,
} from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import { hostKey } from "../model/platform-ids.ts";
import type { Resource } from "../model/resource.ts";
import { type Check, defineCheck, type Found, type Reads } from "./check.ts";
import { critical, type Sign, warning } from "./rule.ts";
import { ANY_PART, type Topic, topicOf } from "./symptom.ts";

const NO_REASON = "Pulse gives no reason.";

/** The failures of one thing for one reason, newest first. */
type Attempts = [Backup, ...Backup[]];

const FAILURE_RULES = {
  failed: critical("{what} failed: {reason}", { alikeBy: "reason" }),
  warned: warning("{what} ended with warnings: {reason}"),
  noOutcome: warning("{what} has no known outcome: {reason}"),
  damaged: critical("{what} failed verification: {reason}", {
    next: "Make a new backup now, and check the disks of the store that holds the damaged one",
  }),
};

const jobFailed = defineCheck({
  id: "backup.job",
  title: "A node's backup job failed",
  evidence:
    "`monitoring/monitor_backups.go`: a vzdump task with no VMID is a job. Its status is OK, a count of warnings, `job errors` if some guests failed, or the error that it died of. It names neither its schedule nor its store.",
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  findings: ["backup"],
  affects: "not backed up since",
  next: "Read the job's log on that node, mend what it names, and run the job again",
  command: "pvenode task list --typefilter vzdump --errors 1",
  rules: { failed: FAILURE_RULES.failed, warned: FAILURE_RULES.warned, noOutcome: FAILURE_RULES.noOutcome },
  search: (context) => alike(context.backups.failures.filter(isJob)).map((attempts) => judgeFailure(attempts, context)),
});

const failed = defineCheck({
  id: "backup.failed",
  title: "A backup failed, or its copy is damaged",
  evidence:
    "`monitoring/monitor_backups.go`: a guest's task is read from its job's log, and names no store. `recovery/mapper`: a copy that failed verification is a success with `verificationState` failed.",
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  findings: ["backup"],
  next: "Read the task's log, mend what it names, and run the backup again",
  rules: FAILURE_RULES,
  search(context) {
    const { failures } = context.backups;
    const deadJobs = failures.filter(isDeadJob);
    return alike(failures.filter((backup) => !isJob(backup))).map((attempts) => {
      const [task] = attempts;
      // A question about a guest reads only the jobs of the node that it is on now, and must find the same problem.
      const itsJobs = deadJobs.filter(
        (job) => ranWithin(task, job) && (!task.resource || isJobOfItsNode(job, task.resource)),
      );
      const sign = judgeFailure(attempts, context);
      return sign && { ...sign, explainedBy: itsJobs.map((job) => topicOfAttempt(job, context.inventory)) };
    });
  },
});

const none = defineCheck({
  id: "backup.none",
  title: "A guest has no backup",
  evidence:
    "`recovery/posture.go`: `unprotected` is a guest with tasks or snapshots and no copy. A guest with no record at all is `unknown`, as is one whose backups Pulse cannot list.",
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  findings: ["backup"],
  next: "Add it to a backup job unless it needs none, or add the PBS that keeps its copies to Pulse",
  rules: { none: warning("{reason}") },
  explainedBy: (guest) => [topicOf("backup.failed", guest, ANY_PART)],
  search: (context) =>
    context.backups.unprotected
      .filter(({ state }) => state === "no_backup" || state === "unprotected")
      .map((protection) => context.found.none(...describeProtection(protection))),
});

const stale = defineCheck({
  id: "backup.stale",
  title: "A regular backup was missed, or the last is old",
  evidence:
    "`recovery/posture.go`: Pulse reads no schedules, and calls any copy of the last 7 days current. The usual times come from when the tasks and each store's copies began.",
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  alerts: ["backup-age"],
  findings: ["backup"],
  next: "Check that a job still covers it and is enabled, and run a backup now",
  // The user's own `staleHours` in Pulse takes the place of this, whether or not Pulse's backup alerts are on.
  limits: { criticalAfterHours: 72 },
  rules: {
    old: warning("{reason}"),
    missed: warning("{reason}"),
    oneStore: warning("{reason}", { alikeBy: "destination" }),
    stoppedLongAgo: critical("{reason}"),
  },
  explainedBy: (resource) => ["backup.failed", "backup.none"].map((check) => topicOf(check, resource, ANY_PART)),
  search(context) {
    const { found, limits, backups, silencers, inventory, now } = context;
    const ruleFor = (lapse: Rhythm | undefined, guest?: Resource): Found<"old">["old"] => {
      if (!lapse) return found.old;
      if (lapse.destination !== undefined) return found.oneStore;
      const criticalAfter = silencers?.criticalBackupAge(guest) ?? limits.criticalAfterHours * HOUR;
      // One missed run is never critical, however long a weekend or a week came before it.
      const hasMissedTwo = now > overdueAt(lapse) + lapse.interval;
      return hasMissedTwo && now - lapse.lastSuccess > criticalAfter ? found.stoppedLongAgo : found.missed;
    };
    const failing = failingIds(backups.failures);
    const deadJobsByNode = groupBy(backups.failures.filter(isDeadJob), ({ instance, node }) => hostKey(instance, node));
    const hasOnlyFailed = ({ guest, lapse }: Protection): boolean =>
      lapse !== undefined && now - lapse.dueAt < lapse.interval && failing.has(guest.id);
    const ofGuests = backups.unprotected
      .filter((each) => (each.state === "stale" || each.lapse) && !hasOnlyFailed(each))
      .map((protection) => {
        const { guest, lapse } = protection;
        const [facts, rest] = describeProtection(protection);
        const explainedBy = (deadJobsByNode.get(nodeKeyOf(guest)) ?? [])
          .filter((job) => leftOut(protection, job))
          .map((job) => topicOfAttempt(job, inventory));
        const destination = lapse?.destination;
        // While one store goes without, another still has a good copy.
        return ruleFor(lapse, guest)(
          { ...facts, destination },
          { ...rest, explainedBy, ...(destination && { effects: [] }) },
        );
      });
    const ofOthers = backups.lapses.map(({ newest, lapse }) => {
      const reason = `${describeLapse(lapse, now)}${newest.schedule ? ` They came from "${newest.schedule}".` : ""}`;
      const failure = topicOfAttempt(newest, inventory);
      return ruleFor(lapse)(
        { reason },
        {
          ...whose(newest, context),
          topic: { ...failure, check: "backup.stale" },
          explainedBy: [failure],
          since: lapse.dueAt,
          backup: { problem: "stale", lastSuccessAt: lapse.lastSuccess },
        },
      );
    });
    return [ofGuests, ofOthers];
  },
});

const doubtful = defineCheck({
  id: "backup.doubtful",
  title: "Pulse says that a guest's backups need attention",
  evidence:
    "`recovery/posture.go`: Pulse expects every PBS to verify within a week, even one with no verify job, and also says `attention` where it could not list a store. Neither counts by itself.",
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  findings: ["backup"],
  next: "Open the guest's backups in Pulse, and verify its newest copy",
  rules: {
    attention: warning("{reason}"),
    unverified: warning("{reason}", { next: "Check that a verify job of its PBS covers it, and runs" }),
  },
  search(context) {
    const { failures, unprotected } = context.backups;
    // Where an attempt has failed, this verdict only repeats that.
    const failing = failingIds(failures);
    return unprotected
      .filter(
        ({ state, guest, lapse }) => state === "unknown" || (state === "attention" && !lapse && !failing.has(guest.id)),
      )
      .map((protection) => {
        const [facts, rest] = describeProtection(protection);
        // Nothing says that a copy is bad only because nobody has checked it.
        const { found } = context;
        return protection.isOnlyUnverified
          ? found.unverified(facts, { ...rest, effects: [] })
          : found.attention(facts, rest);
      });
  },
});

const pastFailure = defineCheck({
  id: "backup.past-failure",
  title: "A backup failed earlier in the period, and that is over",
  evidence: "`recovery/store/store.go`: Pulse keeps a task for 90 days, and a copy only while its store lists it.",
  kind: "backup",
  needs: ["backups"],
  remark: true,
  next: "Read the task's log if it happens again",
  rules: FAILURE_RULES,
  search: (context) =>
    Object.entries(context.backups.past).map(([standing, failures]) =>
      alike(failures).map((attempts) => {
        const sign = judgeFailure(attempts, context, standing === "madeUpFor");
        return sign && { ...sign, severity: "warning" };
      }),
    ),
});

const unseen = defineCheck({
  id: "backup.unseen",
  title: "Pulse cannot see a guest's backups",
  evidence:
    "`recovery/posture.go`: the posture is `unknown` where no provider's history is complete. Only Proxmox and PBS give one for guests.",
  kind: "backup",
  needs: ["backups"],
  remark: true,
  next: "Check the guest's backups in its own platform, and that Pulse may list them",
  rules: { unseen: warning("{reason}") },
  search: (context) => context.backups.doubts.map((each) => context.found.unseen(...describeProtection(each))),
});

const orphaned = defineCheck({
  id: "backup.orphaned",
  title: "A guest has backups, but is not in the inventory",
  evidence:
    "`recovery/mapper`: a copy on a Proxmox store keeps its guest's id, and so its posture, after that guest is deleted or made a template.",
  kind: "backup",
  needs: ["backups"],
  remark: true,
  next: "Delete its backups once you no longer need them",
  rules: { orphaned: warning("It is not in the inventory: deleted, or a template.") },
  search: ({ found, backups, inventory }) =>
    backups.unlisted.map(({ posture, lastBackup }) => {
      const state = stateOfPosture(posture);
      const node = lastBackup && inventory.get(hostKey(lastBackup.instance, lastBackup.node));
      return found.orphaned(
        {},
        {
          subject: { id: posture.subjectResourceId, name: lastBackup?.name },
          vmid: lastBackup?.vmid,
          backup: {
            problem: state === "protected" || state === "not_checked" ? "not_in_inventory" : state,
            host: node?.name ?? lastBackup?.node,
            lastSuccessAt: posture.lastSuccessfulPointAt ?? null,
          },
        },
      );
    }),
});

const replication = defineCheck({
  id: "replication.failing",
  title: "A guest's replication fails",
  evidence:
    "`pkg/proxmox/replication.go`: `failCount`, `error` and `nextSyncTime` come from a request for each job, and are all absent if that fails. Pulse raises no alert.",
  kind: "replication",
  effects: ["no good copy"],
  needs: ["replication"],
  next: "Read the job's log, and check the space on the node that it copies to",
  command: "pvesr status",
  rules: { failing: warning("Replication to {target} fails: {error}", { alikeBy: "error" }) },
  search: ({ found, replication, inventory }) =>
    replication.map(({ guestKey, guestName, target = "another node", error, lastSync }) => {
      const backup = { problem: "replication_failed", lastSuccessAt: lastSync ?? null } as const;
      const rest = {
        resource: inventory.get(guestKey),
        subject: { id: undefined, name: guestName },
        part: target,
        backup,
      };
      return error !== undefined && found.failing({ target, error }, rest);
    }),
});

function isJob({ kind }: Backup): boolean {
  return kind === "job";
}

function failingIds(failures: Backup[]): Set<string | undefined> {
  return new Set(failures.filter(({ kind }) => kind !== "snapshot").map(({ resource }) => resource?.id));
}

function alike(failures: Backup[]): Attempts[] {
  return [...groupBy(failures, (each) => `${goalOf(each)} ${each.outcome} ${each.reason}`).values()];
}

function judgeFailure(
  attempts: Attempts,
  context: Reads & { found: Partial<Found<keyof typeof FAILURE_RULES>> },
  succeededSince = false,
): Sign | undefined {
  const [newest] = attempts;
  const { found, inventory } = context;
  const { kind, outcome, time, node } = newest;
  const rules = { failed: found.failed, warning: found.warned, verification_failed: found.damaged };
  const rule = isFailure(newest) ? rules[outcome as keyof typeof rules] : found.noOutcome;
  const reason = reasonOf(newest);
  const rest = whose(newest, context);
  return rule?.(
    { what: titleOf(newest), reason },
    {
      ...rest,
      // Proxmox only warns of a backup that it has finished. Velero's may lack some objects.
      ...(outcome === "warning" && !newest.foreign && { effects: [] }),
      topic: topicOfAttempt(newest, inventory),
      since: attempts.at(-1)?.time,
      backup: {
        problem: isFailure(newest) ? (outcome as BackupProblem) : "unknown",
        reason,
        kind: kind === "task" ? "backup" : kind,
        host: isJob(newest) ? (rest.resource?.name ?? node) : undefined,
        at: time ?? null,
        succeededSince,
        count: attempts.length > 1 ? attempts.length : undefined,
      },
    },
  );
}

function topicOfAttempt(backup: Backup, inventory: Inventory): Topic {
  const { kind, resource, name, vmid, instance, node, schedule } = backup;
  if (isJob(backup))
    return { check: "backup.job", about: inventory.get(hostKey(instance, node))?.id ?? goalOf(backup) };
  if (resource)
    return topicOf("backup.failed", resource, kind === "snapshot" ? `snapshot ${schedule ?? ""}` : schedule);
  // Pulse's alert about the old backups of something unlisted gives only its name.
  return { check: "backup.failed", about: name ?? vmid ?? "", part: goalOf(backup) };
}

/** A job is told under the node where it ran. */
function whose(backup: Backup, { inventory }: Reads): Pick<Sign, "resource" | "subject" | "vmid"> {
  const { subjectId, name, vmid, instance, node } = backup;
  const resource = isJob(backup) ? inventory.get(hostKey(instance, node)) : backup.resource;
  const subject = isJob(backup) ? { id: undefined, name: node } : { id: subjectId, name: name ?? vmid };
  return { resource, subject, vmid };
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
  if (backup.isUnconfirmed) return "Pulse has seen neither its result nor a copy";
  return `its state is "${reason ?? outcome}"`;
}

function describeProtection(protection: Protection): [{ reason: string }, Partial<Sign>] {
  const { guest, state, reason = NO_REASON, lastSuccess, lapse } = protection;
  const backup = {
    problem: lapse ? "stale" : (state as BackupProblem),
    lastSuccessAt: lapse?.lastSuccess ?? lastSuccess ?? null,
  };
  return [{ reason }, { resource: guest, since: lapse?.dueAt, vmid: guest.links.proxmox.vmid, backup }];
}

/** Whether a job died on the guest's node when the guest's next backup was due. */
function leftOut(protection: Protection, job: Backup): boolean {
  const { lapse, lastSuccess = 0 } = protection;
  if (!hasLeftWithout(job, protection)) return false;
  return lapse ? failuresInPlaceOf(lapse, [job]).length > 0 : (startOf(job) ?? 0) <= lastSuccess + FRESH_FOR;
}

export const BACKUP_CHECKS: Check[] = [
  replication,
  jobFailed,
  failed,
  none,
  stale,
  doubtful,
  pastFailure,
  unseen,
  orphaned,
];
