import { REPLICATION } from "../../pulse/monitoring/backups.ts";
import type { Symptom } from "../problems/symptom.ts";
import type { Inventory } from "../resources/inventory.ts";
import { guestKey } from "../resources/platform-ids.ts";
import type { Survey } from "../survey.ts";

export interface ReplicationJob {
  guestKey: string | undefined;
  guestName: string | undefined;
  target: string | undefined;
  enabled: boolean;
  lastSync: number | undefined;
  /** Why it fails, if it does. Pulse raises no alert for that. */
  error: string | undefined;
}

export async function readReplication(survey: Survey): Promise<ReplicationJob[]> {
  const jobs = await survey.read("replication", REPLICATION);
  return (jobs?.data ?? []).map(({ enabled = false, failCount, error, state, lastSyncStatus, ...job }) => {
    const hasFailed = failCount || error || /error|fail/i.test(`${state} ${lastSyncStatus}`);
    return {
      guestKey: guestKey(job.instance, job.guestId),
      guestName: job.guestName,
      target: job.targetNode,
      enabled,
      lastSync: job.lastSyncTime,
      error: enabled && hasFailed ? (error ?? "Pulse gives no reason") : undefined,
    };
  });
}

export function replicationSymptoms(jobs: ReplicationJob[], inventory: Inventory): Symptom[] {
  return jobs
    .filter(({ error }) => error)
    .map(({ guestKey, guestName, target = "another node", error, lastSync }) => ({
      kind: "replication",
      cause: `${guestKey} replication`,
      severity: "warning",
      message: `Replication to ${target} fails: ${error}`,
      resource: inventory.get(guestKey),
      subject: { id: undefined, name: guestName },
      backup: { problem: "replication_failed", lastSuccessAt: lastSync ?? null },
    }));
}
