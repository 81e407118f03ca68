// Pulse gives one list for a PBS, which mixes its configured jobs, every task of the last 35 days, and the reads that
// failed. A configured job seldom has its last result, so each task is matched to its job here.
import { distinct, groupBy, highest } from "../../base/lists.ts";
import { DAY, SECOND } from "../../base/time.ts";
import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import type { Inventory } from "./inventory.ts";
import type { Resource } from "./resource.ts";

type Pbs = NonNullable<ResourceRow["pbs"]>;
type Entry = Pbs["jobHealthEvidence"][number];

export interface PbsJob {
  /** Tells it from the server's other jobs, such as "verify:v-1". */
  key: string;
  family: string;
  /** Such as "verify job v-1 of main". */
  name: string;
  store: string | undefined;
  isEnabled: boolean;
  isRunning: boolean;
  /** PBS's word on the last run that ended: OK, a count of warnings, "unknown", or else its error. */
  status: string | undefined;
  lastRun: number | undefined;
  /** When it should have run, if it has not. */
  missedAt: number | undefined;
}

/** An attempt of a guest or a host to back itself up to a PBS: the last that has ended, or one that still runs. */
export interface PbsBackupTask {
  store: string;
  /** `vm`, `ct` or `host`. */
  type: string;
  /** The guest's VMID, or the host's name. */
  id: string;
  status: string | undefined;
  startedAt: number | undefined;
  endedAt: number | undefined;
}

/** What a backup task works on, such as `main:vm/101`. */
const BACKUP_SUBJECT = /^([^:]+):(vm|ct|host)\/(.+)$/;
/** Pulse takes a task's family from any word in its subject, so to Pulse the backup of `host/syncthing` is a sync. */
const FAMILIES_OF_TASKS = new Map([
  ["backup", "backup"],
  ["syncjob", "sync"],
  ["verificationjob", "verify"],
  ["prunejob", "prune"],
  ["garbage_collection", "garbage"],
]);
/** How long a job may rest if its earlier runs show no longer gap. */
const USUAL_REST = DAY;

/** The jobs that still exist, those whose last run went wrong first. */
export function pbsJobsOf({ pbs, lastSeen }: ResourceRow): PbsJob[] {
  if (!pbs) return [];
  const entries = pbs.jobHealthEvidence.filter((entry) => !entry.error && !isBackup(entry));
  const configured = entries.filter((entry) => !isOnlyTask(entry));
  const byJob = groupBy(entries, (entry) => identify(configured.find((job) => isRunOf(entry, job)) ?? entry).key);
  const wentWell = ({ status }: PbsJob): number => Number(status === undefined || isSuccess(status));
  return [...byJob.values()]
    .filter((own) => !own.every(isOnlyTask) || !isDeleted(own, pbs, lastSeen))
    .map(toJob)
    .sort((a, b) => wentWell(a) - wentWell(b));
}

export function isSuccess(status: string): boolean {
  return /^(ok|success)/i.test(status);
}

function toJob(entries: [Entry, ...Entry[]]): PbsJob {
  const own = entries.find((entry) => !isOnlyTask(entry)) ?? entries[0];
  const { key, family, id, store } = identify(own);
  const last = lastEnded(entries);
  const where = store && id !== store ? ` of ${store}` : "";
  return {
    key,
    family,
    name: `${family} job ${id}${where}`,
    store,
    isEnabled: own.enabled !== false,
    isRunning: entries.some(isRunning),
    status: last && statusOf(last),
    lastRun: last && endOf(last),
    missedAt: own.postureReason === "job-overdue" ? own.freshness?.nextRun : undefined,
  };
}

/**
 * PBS names a task STORE:JOB for a verification, REMOTE:STORE:STORE:NAMESPACE:JOB for a sync, STORE:NAMESPACE for a
 * prune, and STORE for a garbage collection.
 */
function identify(entry: Entry): { key: string; family: string; id: string; store: string | undefined } {
  const family = familyOf(entry);
  const parts = (isOnlyTask(entry) ? subjectOf(entry) : (entry.id ?? "").replace(`${family}:`, "")).split(":");
  const store = entry.store ?? (isOnlyTask(entry) ? parts[family === "sync" ? 2 : 0] : undefined);
  const id = family === "sync" || family === "verify" ? (parts.at(-1) ?? "") : parts.join(":");
  return { key: `${family}:${id}`, family, id, store };
}

/** Only a prune's task lacks its job's id, so only that is matched by where it works. */
function isRunOf(task: Entry, job: Entry): boolean {
  const isPrune = isOnlyTask(task) && familyOf(task) === "prune" && familyOf(job) === "prune";
  return isPrune && subjectOf(task) === [job.store, job.namespace].filter(Boolean).join(":");
}

/** `tasks` are those of a job that is not among the configured ones. In doubt it exists. */
function isDeleted(tasks: [Entry, ...Entry[]], pbs: Pbs, lastSeen = 0): boolean {
  const { family, store } = identify(tasks[0]);
  if (tasks.some(isRunning) || unreadFamiliesOf({ pbs }).includes(family)) return false;
  if (family === "garbage") return pbs.datastores.length > 0 && !pbs.datastores.some(({ name }) => name === store);
  if (family === "verify" || family === "prune") return true;
  if (family === "sync" && pbs.jobHealthEvidence.some(({ remote }) => remote)) return true;
  // Pulse does not list jobs for tapes, and PBS hides the syncs with a remote from the Audit role that Pulse asks for.
  // Such a job exists for as long as it keeps running.
  const ends = distinct(tasks.map(endOf)).sort((a, b) => a - b);
  const longestRest = highest([USUAL_REST, ...ends.map((end, index) => end - (ends[index - 1] ?? end))]) ?? 0;
  return lastSeen - (ends.at(-1) ?? lastSeen) > 2 * longestRest;
}

/** The kinds of job, such as "verify", that PBS did not show to Pulse. A history that is only cut has the newest runs. */
export function unreadFamiliesOf({ pbs }: Pick<ResourceRow, "pbs">): string[] {
  const failedReads = pbs?.jobHealthEvidence.filter(({ error, id }) => error && !id?.endsWith(":truncated"));
  return distinct(failedReads?.map(familyOf) ?? []);
}

/** These are no jobs of the PBS's own, so they are judged along with the other backups of their guest or host. */
export function pbsBackupTasksOf({ pbs }: ResourceRow): PbsBackupTask[] {
  const bySubject = groupBy(pbs?.jobHealthEvidence.filter(isBackup) ?? [], subjectOf);
  return [...bySubject].flatMap(([subject, tasks]) => {
    const [, store = "", type = "", id = ""] = BACKUP_SUBJECT.exec(subject) ?? [];
    return distinct([lastEnded(tasks), ...tasks.filter(isRunning)]).map((task) => {
      const start = task["task-starttime"];
      return { store, type, id, status: statusOf(task), startedAt: start && start * SECOND, endedAt: endOf(task) };
    });
  });
}

function isBackup(entry: Entry): boolean {
  return familyOf(entry) === "backup" && BACKUP_SUBJECT.test(subjectOf(entry));
}

/** Pulse makes up the id of a task that it has matched to no job. */
function isOnlyTask({ id, family, confidence, "worker-id": workerId }: Entry): boolean {
  return confidence === "task-history-only" || (id === `${family}:${workerId}` && !confidence?.startsWith("direct"));
}

function isRunning(entry: Entry): boolean {
  const status = entry["task-status"];
  return status ? /^running$/i.test(status) : entry["task-starttime"] !== undefined && endOf(entry) === undefined;
}

function lastEnded(entries: Entry[]): Entry | undefined {
  const ended = entries.filter((entry) => statusOf(entry) !== undefined && !isRunning(entry));
  return ended.sort((a, b) => (endOf(b) ?? 0) - (endOf(a) ?? 0))[0];
}

function familyOf({ family = "", "worker-type": type = "" }: Entry): string {
  return FAMILIES_OF_TASKS.get(type) ?? family;
}

function subjectOf({ "worker-id": workerId, id = "", family }: Entry): string {
  return workerId ?? id.replace(`${family}:`, "");
}

function statusOf(entry: Entry): string | undefined {
  return entry["task-status"] ?? entry["last-run-state"];
}

function endOf({ freshness }: Entry): number | undefined {
  return freshness?.lastRunEndTime;
}

/** The key of the job that one of Pulse's `pbs_job_failed` incidents, or its alert, is about. */
export function jobNamedIn(message: string): string | undefined {
  const [, family = "garbage", id, store] =
    /^(?:(Sync|Verify|Prune) job (\S+)|Garbage collection) failed on datastore (\S+?)\.?(?: |$)/.exec(message) ?? [];
  return store && `${family.toLowerCase()}:${id?.split(":").at(-1) ?? store}`;
}

export function isDatastore({ row }: Resource): boolean {
  return row.storage?.type === "pbs-datastore";
}

export function datastoresOf(server: Resource, inventory: Inventory): Resource[] {
  return inventory.hostedBy(server).filter(isDatastore);
}
