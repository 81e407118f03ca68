// Pulse tells of backups twice: as recovery points, and in Proxmox's own lists. Both become one kind of record.
import type { PBS_BACKUPS, PVE_BACKUPS, RECOVERY_POINTS } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";

export interface BackupRecord {
  id: string | undefined;
  /** A task is an attempt at one guest's backup, and a job at many. Neither protects anything. */
  kind: "backup" | "snapshot" | "task" | "job";
  provider: string | undefined;
  /** One of Pulse's outcomes, or `verification_failed`. */
  outcome: string;
  time: number | undefined;
  verified?: boolean | undefined;
  reason?: string | undefined;
  subjectId?: string | undefined;
  /** Of its subject. Of a snapshot in Proxmox's own list, the snapshot's. */
  name?: string | undefined;
  instance?: string | undefined;
  node?: string | undefined;
  vmid?: string | undefined;
  /** Where the copy is: a PBS or a Proxmox cluster, one of its stores, and a namespace in that. */
  place?: { server: string | undefined; store: string | undefined; namespace?: string | undefined };
}

export const PVE = "proxmox-pve";
export const PBS = "proxmox-pbs";

export function isFailure({ outcome }: BackupRecord): boolean {
  return outcome === "failed" || outcome === "warning" || outcome === "verification_failed";
}

export function isGoodBackup({ kind, outcome }: BackupRecord): boolean {
  return kind === "backup" && outcome === "success";
}

/** A finished task's status is OK or its error. Pulse takes an error for unknown unless it says "fail" or "error". */
function ofTask(status: string | undefined, error: string | undefined): Pick<BackupRecord, "outcome" | "reason"> {
  if (!status) return { outcome: error ? "failed" : "unknown", reason: error };
  if (/^(ok|success|completed)$/i.test(status)) return { outcome: "success" };
  if (/^(running|active)$/i.test(status)) return { outcome: "running" };
  return { outcome: /^warning/i.test(status) ? "warning" : "failed", reason: error ?? status };
}

/** Pulse calls a copy that failed verification a success. */
function ofCopy(outcome: string, verification: string | undefined): Pick<BackupRecord, "outcome" | "reason"> {
  if (outcome !== "success" || !/fail|error|corrupt/i.test(verification ?? "")) return { outcome };
  return { outcome: "verification_failed", reason: `Its verification state is "${verification}"` };
}

export function fromPoint(point: Read<typeof RECOVERY_POINTS>): BackupRecord {
  const { details, display, subjectRef, repositoryRef, outcome = "unknown" } = point;
  const { vmid, status, notes, comment } = details ?? {};
  const subjectId = point.subjectResourceId ?? point.itemResourceId;
  const error = details?.error ?? details?.lastError ?? details?.failureReason;
  const label = display?.subjectLabel ?? subjectRef?.name;
  const isTask = point.kind === "other";
  return {
    id: point.id,
    kind: isTask
      ? subjectId || subjectRef || vmid
        ? "task"
        : "job"
      : point.kind === "snapshot"
        ? "snapshot"
        : "backup",
    provider: point.provider,
    reason: error ?? details?.phase,
    ...(isTask && status
      ? ofTask(status, error)
      : ofCopy(outcome, details?.verificationState ?? details?.verification)),
    time: point.completedAt ?? point.startedAt,
    verified: point.verified,
    subjectId,
    // Of a guest that has gone, Pulse knows the VMID alone. Its backup's notes usually have the name.
    name: label === vmid ? (notes ?? comment ?? label) : subjectRef || subjectId || !point.provider ? label : undefined,
    instance: details?.instance,
    node: details?.node ?? display?.nodeHostLabel,
    vmid,
    place: { server: repositoryRef?.namespace, store: repositoryRef?.name, namespace: details?.namespace },
  };
}

export function fromPve({ data }: Read<typeof PVE_BACKUPS>): BackupRecord[] {
  const common = (
    row: Pick<BackupRecord, "instance" | "node" | "vmid">,
  ): Pick<BackupRecord, "provider" | "instance" | "node" | "vmid"> => {
    return { provider: PVE, instance: row.instance, node: row.node, vmid: row.vmid };
  };
  return [
    ...data.backupTasks.map(
      (task): BackupRecord => ({
        ...common(task),
        id: `pve-task:${task.id}`,
        kind: task.vmid ? "task" : "job",
        ...ofTask(task.status, task.error),
        time: task.endTime ?? task.startTime,
      }),
    ),
    ...data.storageBackups.map(
      (copy): BackupRecord => ({
        ...common(copy),
        id: `pve-backup:${copy.id}`,
        kind: "backup",
        ...ofCopy(copy.inProgress ? "running" : "success", copy.verification),
        time: copy.time,
        name: copy.vmid && copy.notes,
        place: { server: copy.instance, store: copy.storage },
      }),
    ),
    ...data.guestSnapshots.map(
      (snapshot): BackupRecord => ({
        ...common(snapshot),
        id: `pve-snapshot:${snapshot.id}`,
        kind: "snapshot",
        outcome: "success",
        time: snapshot.time,
        name: snapshot.name,
      }),
    ),
  ];
}

export function fromPbs({ data }: Read<typeof PBS_BACKUPS>): BackupRecord[] {
  return data.backups.map(({ verificationRaw: verification, ...copy }) => ({
    id: `pbs-backup:${copy.id}`,
    kind: "backup",
    provider: PBS,
    ...ofCopy(
      copy.inProgress ? "running" : "success",
      typeof verification === "string" ? verification : verification?.state,
    ),
    time: copy.backupTime,
    verified: copy.verified,
    name: copy.backupType === "host" ? copy.vmid : (copy.comment ?? copy.vmid),
    vmid: copy.vmid,
    place: { server: copy.instance, store: copy.datastore, namespace: copy.namespace },
  }));
}
