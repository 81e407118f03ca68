// Backups, the jobs that make them, and replication.
import { groupBy } from "../../base/lists.ts";
import { HOUR } from "../../base/time.ts";
import { ranWithin } from "../analysis/backups/failures.ts";
import { type Protection, stateOfPosture } from "../analysis/backups/protection.ts";
import { describeLapse, type Lapse } from "../analysis/backups/rhythm.ts";
import { type Backup, type BackupProblem, FRESH_FOR, goalOf, isFailure } from "../model/backup.ts";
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
      const itsJobs = deadJobs.filter((job) => ranWithin(attempts[0], job));
      const sign = judgeFailure(attempts, context);
      return sign && { ...sign, explainedBy: itsJobs.map((job) => topicOfAttempt(job, context.inventory)) };
    });
  },
});

const none = defineCheck({
  id: "backup.none",
  title: "A guest has no backup",
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  findings: ["backup"],
  next: "Add it to a backup job, unless it needs none",
  rules: { none: warning("{reason}") },
  explainedBy: (guest) => [topicOf("backup.failed", guest, ANY_PART)],
  search: (context) =>
    context.backups.unprotected
      .filter(({ state }) => state === "no_backup" || state === "unprotected")
      .map((protection) => context.found.none(...describeProtection(protection))),
});

const stale = defineCheck({
  id: "backup.stale",
  title: "Backups have stopped, or are old",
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
    stoppedLongAgo: critical("{reason}"),
  },
  explainedBy: (resource) => ["backup.failed", "backup.none"].map((check) => topicOf(check, resource, ANY_PART)),
  search(context) {
    const { found, limits, backups, silencers, inventory, now } = context;
    const ruleFor = (lapse: Lapse | undefined, guest?: Resource): Found<"old">["old"] => {
      const criticalAfter = silencers?.criticalBackupAge(guest) ?? limits.criticalAfterHours * HOUR;
      return lapse && now - lapse.lastSuccess > criticalAfter ? found.stoppedLongAgo : found.old;
    };
    const deadJobs = backups.failures.filter(isDeadJob);
    const ofGuests = backups.unprotected
      .filter(({ state }) => state === "stale")
      .map((protection) => {
        const [facts, rest] = describeProtection(protection);
        const explainedBy = deadJobs
          .filter((job) => leftOut(protection, job))
          .map((job) => topicOfAttempt(job, inventory));
        return ruleFor(protection.lapse, protection.guest)(facts, { ...rest, explainedBy });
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
          since: lapse.overdueAt,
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
  kind: "backup",
  effects: ["no good copy"],
  needs: ["backups"],
  findings: ["backup"],
  next: "Open the guest's backups in Pulse, and verify its newest copy",
  rules: { attention: warning("{reason}") },
  search(context) {
    const { failures, unprotected } = context.backups;
    // Where an attempt has failed, this verdict only repeats that.
    const failing = new Set(failures.filter(({ kind }) => kind !== "snapshot").map(({ resource }) => resource?.id));
    return unprotected
      .filter(({ state, guest }) => state === "unknown" || (state === "attention" && !failing.has(guest.id)))
      .map((protection) => context.found.attention(...describeProtection(protection)));
  },
});

const pastFailure = defineCheck({
  id: "backup.past-failure",
  title: "A backup failed earlier in the period, and that is over",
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
  kind: "replication",
  effects: ["no good copy"],
  needs: ["replication"],
  next: "Read the job's log, and check the space on the node that it copies to",
  command: "pvesr status",
  rules: { failing: warning("Replication to {target} fails: {error}", { alikeBy: "error" }) },
  search: ({ found, replication, inventory }) =>
    replication.map(({ guestKey, guestName, target = "another node", error, lastSync }) => {
      const backup = { problem: "replication_failed", lastSuccessAt: lastSync ?? null } as const;
      const rest = { resource: inventory.get(guestKey), subject: { id: undefined, name: guestName }, backup };
      return error !== undefined && found.failing({ target, error }, rest);
    }),
});

function isJob({ kind }: Backup): boolean {
  return kind === "job";
}

/** A job that only warned has left nobody out. */
function isDeadJob(backup: Backup): boolean {
  return isJob(backup) && backup.outcome === "failed";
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
  return `its state is "${reason ?? outcome}"`;
}

function describeProtection(protection: Protection): [{ reason: string }, Partial<Sign>] {
  const { guest, state, reason = NO_REASON, lastSuccess, lapse } = protection;
  const backup = { problem: state as BackupProblem, lastSuccessAt: lastSuccess ?? null };
  return [{ reason }, { resource: guest, since: lapse?.overdueAt, vmid: guest.links.proxmox.vmid, backup }];
}

/** Whether the job failed on the guest's node when the guest's next backup was due. */
function leftOut({ guest, lastSuccess, lapse }: Protection, { instance, node, time = 0 }: Backup): boolean {
  if (lastSuccess === undefined) return false;
  const isOnItsNode = instance === guest.links.proxmox.instance && node === guest.links.proxmox.node;
  return isOnItsNode && time > lastSuccess && time <= (lapse?.overdueAt ?? lastSuccess + FRESH_FOR);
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
