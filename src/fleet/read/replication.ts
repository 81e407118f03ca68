import { HOUR, MINUTE, SECOND } from "../../base/time.ts";
import { REPLICATION } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { ReplicationJob } from "../model/backup.ts";
import { guestKey } from "../model/platform-ids.ts";
import { span } from "../present/figures.ts";
import type { Survey } from "./survey.ts";

type Row = Read<typeof REPLICATION>["data"][number];

export async function readReplication(survey: Survey): Promise<ReplicationJob[] | undefined> {
  const jobs = await survey.read("replication", REPLICATION);
  return jobs?.data.map((job) => ({
    guestKey: guestKey(job.instance, job.guestId),
    guestName: job.guestName,
    target: job.targetNode,
    enabled: job.enabled ?? false,
    lastSync: job.lastSyncTime,
    lastDuration: job.lastSyncDurationSeconds && job.lastSyncDurationSeconds * SECOND,
    isRunning: !!job.enabled && isUnderWay(job),
    isUnread: !!job.enabled && !(job.lastSyncTime ?? job.nextSyncTime ?? errorOf(job)),
    error: job.enabled ? (errorOf(job) ?? delayOf(job, survey.now)) : undefined,
  }));
}

function isUnderWay({ state = "", nextSyncTime = Infinity, lastPolled = 0 }: Row): boolean {
  return /^(syncing|running)$/i.test(state) || nextSyncTime <= lastPolled;
}

function errorOf({ failCount, error, state, lastSyncStatus }: Row): string | undefined {
  const hasFailed = failCount || error || /error|fail/i.test(`${state} ${lastSyncStatus}`);
  return hasFailed ? (error ?? "Pulse gives no reason") : undefined;
}

/** A job that has stalled has no error. Only its next run lies in the past. */
function delayOf({ schedule = "", lastSyncTime, nextSyncTime, lastPolled }: Row, now: number): string | undefined {
  const everyMinutes = /^\*\/(\d+)$/.exec(schedule)?.[1];
  const scheduled = everyMinutes ? Number(everyMinutes) * MINUTE : undefined;
  const dueAt = nextSyncTime ?? (lastSyncTime && scheduled && lastSyncTime + scheduled);
  if (!dueAt) return undefined;
  const interval = scheduled ?? dueAt - (lastSyncTime ?? dueAt);
  // What happened after Pulse last heard from the cluster is not known.
  const delay = (lastPolled ?? now) - dueAt;
  return delay >= Math.max(2 * interval, HOUR) ? `its next run is ${span(delay)} overdue` : undefined;
}
