// Pulse tells of backups twice: as recovery points, and in Proxmox's own lists. Both become a `Backup` here.
import type { PBS_BACKUPS, PVE_BACKUPS, RECOVERY_POINTS, ROLLUPS } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { type Backup, PBS, PVE } from "./backup.ts";
import { pbsBackupTasksOf } from "./pbs-jobs.ts";
import { isShown } from "./privacy.ts";
import type { Resource } from "./resource.ts";

type Point = Read<typeof RECOVERY_POINTS>;
type Outcome = Pick<Backup, "outcome" | "reason" | "isUnconfirmed">;

const GUEST_TYPES = new Map<string | undefined, Backup["guestType"]>([
  ["vm", "vm"],
  ["qemu", "vm"],
  ["proxmox-vm", "vm"],
  ["ct", "system-container"],
  ["lxc", "system-container"],
  ["proxmox-lxc", "system-container"],
  ["host", "host"],
]);

/** The states of TrueNAS's tasks and Velero's backups that Pulse calls `unknown`, although their meaning is known. */
const OUTCOMES_OF_STATES: [state: RegExp, outcome: string][] = [
  [/^finished$/i, "success"],
  [/^failedvalidation$/i, "failed"],
  [/partiallyfailed$/i, "warning"],
  [/^(waitingforpluginoperations|finalizing)$/i, "running"],
  [/^(new|queued|readytostart|pending|waiting)$/i, "pending"],
  [/^deleting$/i, "deleting"],
];

export function fromPoint(point: Point): Backup {
  const { details, display, repositoryRef, startedAt, completedAt } = point;
  const kind = kindOf(point);
  return {
    id: point.id,
    kind,
    provider: point.provider,
    ...outcomeOfPoint(point, kind),
    time: completedAt ?? startedAt,
    startedAt,
    endedAt: completedAt,
    passesForCopy: kind === "task" && point.kind === "backup",
    verified: point.verified,
    subjectId: subjectIdOf(point),
    name: nameOf(point),
    guestType: GUEST_TYPES.get(details?.backupType ?? details?.type),
    foreign: foreignSubjectOf(point),
    // Velero names a scheduled backup after its schedule and its time.
    schedule: details?.taskName ?? /^(.+)-\d{14}$/.exec(details?.veleroName ?? "")?.[1],
    instance: details?.instance,
    node: details?.node ?? display?.nodeHostLabel,
    vmid: details?.vmid,
    place: { server: repositoryRef?.namespace, store: repositoryRef?.name, namespace: details?.namespace },
  };
}

/** The last good copy of a Proxmox guest or a PBS host, as far as a rollup of copies tells of it. */
export function fromRollup(rollup: Read<typeof ROLLUPS>): Backup {
  const { rollupId, subjectResourceId, subjectRef, display, lastSuccessAt, providers } = rollup;
  return {
    id: rollupId,
    kind: "backup",
    provider: providers[0],
    outcome: "success",
    time: lastSuccessAt,
    subjectId: subjectResourceId,
    name: display?.subjectLabel ?? subjectRef?.name,
    guestType: GUEST_TYPES.get(subjectRef?.type) ?? (subjectResourceId ? undefined : "host"),
    instance: subjectResourceId && subjectRef?.namespace,
    node: display?.nodeHostLabel,
    vmid: display?.entityIdLabel,
  };
}

/** Each of these gets the id that Pulse gives its recovery point, so that the two can be matched. */
export function fromPve({ data }: Read<typeof PVE_BACKUPS>): Backup[] {
  const tasks = data.backupTasks.map(({ id, status, error, startTime, endTime, ...guest }): Backup => {
    const kind = guest.vmid ? "task" : "job";
    const time = endTime ?? startTime;
    const times = { time, startedAt: startTime, endedAt: endTime };
    return { ...guest, id: `pve-task:${id}`, kind, provider: PVE, ...outcomeOfTask(status, error, endTime), ...times };
  });
  const copies = data.storageBackups.map(({ id, type, storage, notes, inProgress, verification, ...guest }): Backup => {
    return {
      ...guest,
      id: `pve-backup:${id}`,
      kind: "backup",
      provider: PVE,
      ...outcomeOfCopy(inProgress ? "running" : "success", verification),
      time: guest.time,
      name: guest.vmid && notes,
      guestType: GUEST_TYPES.get(type),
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
      guestType: GUEST_TYPES.get(copy.backupType),
      place: { server: copy.instance, store: copy.datastore, namespace: copy.namespace },
    };
  });
}

/** A PBS's own row is the only place that tells of a host's failed backup, since that leaves no copy. */
export function fromPbsTasks(pbs: Resource): Backup[] {
  const error = isShown(pbs) ? undefined : "the reason is withheld, since its PBS is local-only";
  return pbsBackupTasksOf(pbs.row).map(({ store, type, id, status, startedAt, endedAt }) => ({
    id: undefined,
    kind: "task",
    provider: PBS,
    ...outcomeOfTask(status, status && error, endedAt),
    time: endedAt ?? startedAt,
    startedAt,
    endedAt,
    name: id,
    vmid: id,
    guestType: GUEST_TYPES.get(type),
    place: { server: pbs.name, store },
  }));
}

function subjectIdOf(point: Point): string | undefined {
  return point.subjectResourceId ?? point.itemResourceId;
}

function foreignSubjectOf({ subjectRef, details }: Point): Backup["foreign"] {
  if (!subjectRef?.type || subjectRef.type.startsWith("proxmox-")) return undefined;
  const host = details?.hostname ?? details?.k8sClusterName;
  // A task that pulls copies a dataset of another machine.
  return { type: subjectRef.type, host, namespace: subjectRef.namespace, isRemote: details?.direction === "PULL" };
}

/** Pulse calls a task `other`, or up to 6.1 `backup`. A task that names no guest is that of a whole job. */
function kindOf(point: Point): Backup["kind"] {
  const isTask = point.kind === "other" || point.id?.startsWith("pve-task:");
  if (!isTask) return point.kind === "snapshot" ? "snapshot" : "backup";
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

function outcomeOfPoint({ details, outcome = "unknown", completedAt }: Point, kind: Backup["kind"]): Outcome {
  const error = details?.error ?? details?.lastError ?? details?.failureReason;
  const isTask = kind === "task" || kind === "job";
  if (isTask && (details?.status || outcome === "unknown")) return outcomeOfTask(details?.status, error, completedAt);
  const state = details?.phase ?? details?.lastState;
  const meaning = outcome === "unknown" ? OUTCOMES_OF_STATES.find(([known]) => known.test(state ?? "")) : undefined;
  const verification = details?.verificationState ?? details?.verification;
  return { reason: error ?? state, ...outcomeOfCopy(meaning?.[1] ?? outcome, verification) };
}

/** A finished task's status is OK, or else its error. Pulse takes an error for unknown unless it says "fail" or "error". */
function outcomeOfTask(status: string | undefined, error: string | undefined, end: number | undefined): Outcome {
  if (!status && error) return { outcome: "failed", reason: error };
  if (!status) return { outcome: end === undefined ? "running" : "unknown" };
  if (/^(ok|success|completed)$/i.test(status)) return { outcome: "success" };
  if (/^(running|active)$/i.test(status)) return { outcome: "running" };
  if (/^unknown$/i.test(status)) return { outcome: "unknown", reason: error, isUnconfirmed: true };
  // Before 6.7, Pulse calls a task failed if it finds no result, as in a log that is too long to be read whole.
  const isUnconfirmed = error === "backup job ended before guest backup completed";
  return { outcome: /^warning/i.test(status) ? "warning" : "failed", reason: error ?? status, isUnconfirmed };
}

/** Pulse calls a copy a success even if it has failed verification. */
function outcomeOfCopy(outcome: string, verification: string | undefined): Outcome {
  if (outcome !== "success" || !/fail|error|corrupt/i.test(verification ?? "")) return { outcome };
  return { outcome: "verification_failed", reason: "the copy is damaged, and may not restore" };
}
