// Pulse tells of backups twice: as recovery points, and in Proxmox's own lists. Both become a `Backup` here.
import type { PBS_BACKUPS, PVE_BACKUPS, RECOVERY_POINTS } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { type Backup, PBS, PVE } from "./backup.ts";

type Point = Read<typeof RECOVERY_POINTS>;
type Outcome = Pick<Backup, "outcome" | "reason">;

export function fromPoint(point: Point): Backup {
  const { details, display, repositoryRef, outcome = "unknown" } = point;
  const error = details?.error ?? details?.lastError ?? details?.failureReason;
  const kind = kindOf(point);
  const taskStatus = kind === "task" || kind === "job" ? details?.status : undefined;
  const verification = details?.verificationState ?? details?.verification;
  return {
    id: point.id,
    kind,
    provider: point.provider,
    reason: error ?? details?.phase,
    ...(taskStatus ? outcomeOfTask(taskStatus, error) : outcomeOfCopy(outcome, verification)),
    time: point.completedAt ?? point.startedAt,
    verified: point.verified,
    subjectId: subjectIdOf(point),
    name: nameOf(point),
    instance: details?.instance,
    node: details?.node ?? display?.nodeHostLabel,
    vmid: details?.vmid,
    place: { server: repositoryRef?.namespace, store: repositoryRef?.name, namespace: details?.namespace },
  };
}

/** Each of these gets the id that Pulse gives its recovery point, so that the two can be matched. */
export function fromPve({ data }: Read<typeof PVE_BACKUPS>): Backup[] {
  const tasks = data.backupTasks.map(({ id, status, error, startTime, endTime, ...guest }): Backup => {
    const kind = guest.vmid ? "task" : "job";
    const time = endTime ?? startTime;
    return { ...guest, id: `pve-task:${id}`, kind, provider: PVE, ...outcomeOfTask(status, error), time };
  });
  const copies = data.storageBackups.map(({ id, storage, notes, inProgress, verification, ...guest }): Backup => {
    return {
      ...guest,
      id: `pve-backup:${id}`,
      kind: "backup",
      provider: PVE,
      ...outcomeOfCopy(inProgress ? "running" : "success", verification),
      time: guest.time,
      name: guest.vmid && notes,
      place: { server: guest.instance, store: storage },
    };
  });
  const snapshots = data.guestSnapshots.map(({ id, time, ...snapshot }): Backup => {
    return { ...snapshot, id: `pve-snapshot:${id}`, kind: "snapshot", provider: PVE, outcome: "success", time };
  });
  return [...tasks, ...copies, ...snapshots];
}

export function fromPbs({ data }: Read<typeof PBS_BACKUPS>): Backup[] {
  return data.backups.map((copy) => {
    const { verificationRaw } = copy;
    const verification = typeof verificationRaw === "string" ? verificationRaw : verificationRaw?.state;
    return {
      id: `pbs-backup:${copy.id}`,
      kind: "backup",
      provider: PBS,
      ...outcomeOfCopy(copy.inProgress ? "running" : "success", verification),
      time: copy.backupTime,
      verified: copy.verified,
      // In a host's backup, the field for the VMID holds the host's name.
      name: copy.backupType === "host" ? copy.vmid : (copy.comment ?? copy.vmid),
      vmid: copy.vmid,
      place: { server: copy.instance, store: copy.datastore, namespace: copy.namespace },
    };
  });
}

function subjectIdOf(point: Point): string | undefined {
  return point.subjectResourceId ?? point.itemResourceId;
}

/** Pulse calls a task `other`. A task that names no guest is that of a whole job. */
function kindOf(point: Point): Backup["kind"] {
  if (point.kind !== "other") return point.kind === "snapshot" ? "snapshot" : "backup";
  return subjectIdOf(point) || point.subjectRef || point.details?.vmid ? "task" : "job";
}

function nameOf(point: Point): string | undefined {
  const { display, subjectRef, details, provider } = point;
  const label = display?.subjectLabel ?? subjectRef?.name;
  // Of a deleted guest, Pulse knows only the VMID. The notes of its backup usually have the name.
  if (label === details?.vmid) return details?.notes ?? details?.comment ?? label;
  // The label of a point with no subject is the point's own id.
  return subjectRef || subjectIdOf(point) || !provider ? label : undefined;
}

/** A finished task's status is OK, or else its error. Pulse takes an error for unknown unless it says "fail" or "error". */
function outcomeOfTask(status: string | undefined, error: string | undefined): Outcome {
  if (!status) return { outcome: error ? "failed" : "unknown", reason: error };
  if (/^(ok|success|completed)$/i.test(status)) return { outcome: "success" };
  if (/^(running|active)$/i.test(status)) return { outcome: "running" };
  return { outcome: /^warning/i.test(status) ? "warning" : "failed", reason: error ?? status };
}

/** Pulse calls a copy a success even if it has failed verification. */
function outcomeOfCopy(outcome: string, verification: string | undefined): Outcome {
  if (outcome !== "success" || !/fail|error|corrupt/i.test(verification ?? "")) return { outcome };
  return { outcome: "verification_failed", reason: `Its verification state is "${verification}"` };
}
