import { REPLICATION } from "../pulse/monitoring/backups.ts";
import { guestKey } from "./source-ids.ts";
import type { Survey } from "./survey.ts";

export interface ReplicationJob {
  guestKey: string | undefined;
  guestName: string | undefined;
  target: string | undefined;
  enabled: boolean;
  lastSync: number | undefined;
  /** Why it fails, if it does. No alert says so. */
  error: string | undefined;
}

export async function readReplication(survey: Survey): Promise<ReplicationJob[] | undefined> {
  const jobs = await survey.read("replication", REPLICATION);
  return jobs?.data.map(({ enabled = false, failCount, error, state, lastSyncStatus, ...job }) => {
    const fails = enabled && (failCount || error || /error|fail/i.test(`${state} ${lastSyncStatus}`));
    return {
      guestKey: guestKey(job.instance, job.guestId),
      guestName: job.guestName,
      target: job.targetNode,
      enabled,
      lastSync: job.lastSyncTime,
      error: fails ? (error ?? "Pulse gives no reason") : undefined,
    };
  });
}
