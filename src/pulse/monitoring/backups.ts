import * as z from "zod";
import { flag, list, number, part, rows, text, time, vmid } from "./lenient.ts";

const reference = part({ type: text, namespace: text, name: text });

export const RECOVERY_POINTS = {
  path: "/api/recovery/points",
  pageSize: 500,
  schema: z.object({
    id: text,
    provider: text,
    kind: text,
    outcome: text,
    startedAt: time,
    completedAt: time,
    verified: flag,
    subjectResourceId: text,
    itemResourceId: text,
    subjectRef: reference,
    repositoryRef: reference,
    display: part({ subjectLabel: text, nodeHostLabel: text, clusterLabel: text }),
    details: part({
      instance: text,
      node: text,
      vmid,
      status: text,
      error: text,
      lastError: text,
      failureReason: text,
      phase: text,
      notes: text,
      comment: text,
      namespace: text,
      verificationState: text,
      verification: text,
      type: text,
      backupType: text,
      hostname: text,
      taskName: text,
      direction: text,
      lastState: text,
      veleroName: text,
      k8sClusterName: text,
    }),
  }),
};

/** One row for each subject that has recovery points, however old they are. */
export const ROLLUPS = {
  path: "/api/recovery/rollups",
  pageSize: 500,
  schema: z.object({
    rollupId: z.string(),
    subjectResourceId: text,
    subjectRef: reference,
    display: part({ subjectLabel: text, nodeHostLabel: text, entityIdLabel: text }),
    lastSuccessAt: time,
    providers: list(text),
  }),
};

export const POSTURES = {
  path: "/api/recovery/postures",
  pageSize: 200,
  schema: z.object({
    subjectResourceId: z.string(),
    state: text,
    freshness: text,
    verification: text,
    coverage: text,
    explanation: text,
    lastSuccessfulPointAt: time,
    lastVerifiedAt: time,
    providerStates: list(part({ scope: text, historyCompleteness: text })),
  }),
};

const ofGuest = { id: text, instance: text, node: text, vmid };

export const PVE_BACKUPS = {
  path: "/api/backups/pve",
  schema: z.object({
    data: z.object({
      backupTasks: list(part({ ...ofGuest, status: text, error: text, startTime: time, endTime: time })),
      storageBackups: rows(
        z.object({ ...ofGuest, type: text, storage: text, time, notes: text, inProgress: flag, verification: text }),
      ),
      guestSnapshots: list(part({ ...ofGuest, name: text, time })),
    }),
  }),
};

export const PBS_BACKUPS = {
  path: "/api/backups/pbs",
  schema: z.object({
    data: z.object({
      backups: rows(
        z.object({
          id: text,
          instance: text,
          datastore: text,
          namespace: text,
          backupType: text,
          vmid,
          backupTime: time,
          comment: text,
          inProgress: flag,
          verified: flag,
          verificationRaw: z.union([z.string(), part({ state: text })]),
        }),
      ),
    }),
  }),
};

export const REPLICATION = {
  path: "/api/replication/jobs",
  schema: z.object({
    data: rows(
      z.object({
        instance: text,
        guestId: vmid,
        guestName: text,
        targetNode: text,
        enabled: flag,
        state: text,
        lastSyncStatus: text,
        lastSyncTime: time,
        lastSyncDurationSeconds: number,
        nextSyncTime: time,
        schedule: text,
        lastPolled: time,
        failCount: number,
        error: text,
      }),
    ),
  }),
};
