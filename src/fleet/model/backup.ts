import { DAY, MINUTE } from "../../base/time.ts";
import type { POSTURES } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Resource } from "./resource.ts";

/** Pulse's names for the two providers whose own lists can be read as well. */
export const PVE = "proxmox-pve";
export const PBS = "proxmox-pbs";

/** Pulse calls a guest protected for this long after its last backup. */
export const FRESH_FOR = 7 * DAY;

/** Pulse forgets a recovery point after 90 days. */
export const RECORDED_FOR = 89 * DAY;

/** A copy, or an attempt to make one. */
export interface Backup {
  id: string | undefined;
  /**
   * Only a `backup` protects anything. A `snapshot` lives on the disk that it copies. A `task` is an attempt at one
   * guest's backup, and a `job` is an attempt at those of a whole node.
   */
  kind: "backup" | "snapshot" | "task" | "job";
  provider: string | undefined;
  /** One of Pulse's outcomes, or `verification_failed`. */
  outcome: string;
  /** When it ended or, failing that, when it began. */
  time: number | undefined;
  startedAt?: number | undefined;
  endedAt?: number | undefined;
  /** It is a task, which Pulse up to 6.1 takes for a copy. */
  passesForCopy?: boolean | undefined;
  /** It is a task whose result Pulse did not find in its job's log. */
  isUnconfirmed?: boolean | undefined;
  /** On a PBS, `vm/101` and `ct/101` are different guests. */
  guestType?: "vm" | "system-container" | "host" | undefined;
  /** Pulse's type for a subject outside Proxmox, such as `truenas-dataset`, and where that subject is. */
  foreign?: { type: string; host: string | undefined; namespace: string | undefined; isRemote: boolean } | undefined;
  /** The TrueNAS task or Velero schedule that made it. One subject can have several, which fail apart. */
  schedule?: string | undefined;
  verified?: boolean | undefined;
  reason?: string | undefined;
  /** Pulse's id of what was backed up, if Pulse could tell. */
  subjectId?: string | undefined;
  /** The name of what was backed up. For a snapshot from Proxmox's own list, it is the snapshot's name. */
  name?: string | undefined;
  instance?: string | undefined;
  node?: string | undefined;
  vmid?: string | undefined;
  /** Where the copy is: a PBS or a Proxmox cluster, one of its stores, and a namespace in that. */
  place?: { server: string | undefined; store: string | undefined; namespace?: string | undefined };
  /** What was backed up, once the backup has been matched to the inventory. */
  resource?: Resource | undefined;
}

export function isFailure({ outcome }: Backup): boolean {
  return outcome === "failed" || outcome === "warning" || outcome === "verification_failed";
}

export function isGoodCopy({ kind, outcome }: Backup): boolean {
  return kind === "backup" && outcome === "success";
}

export function startOf({ startedAt, time }: Backup): number | undefined {
  return startedAt ?? time;
}

export function isJobOfItsNode({ kind, instance, node }: Backup, { links: { proxmox } }: Resource): boolean {
  return kind === "job" && instance === proxmox.instance && node === proxmox.node;
}

/** Where a copy is kept: a store of Proxmox's, such as "nas", or a PBS and its datastore, such as "pbs1/main". */
export function destinationOf({ provider, place }: Backup): string | undefined {
  return provider === PBS && place?.server && place.store ? `${place.server}/${place.store}` : place?.store;
}

/** A key that all copies of one guest in one place share. */
export function chainOf({ place, guestType, vmid, subjectId, name }: Backup): string {
  return [place?.server, place?.store, place?.namespace, guestType, vmid ?? subjectId ?? name].join("\n");
}

/** A key that all attempts at copying one thing share. Its snapshots have another, since they are no copies. */
export function subjectOf(backup: Backup): string {
  const { kind, resource, subjectId, name, instance, node, vmid, guestType, foreign } = backup;
  if (kind === "job") return `job ${instance} ${node}`;
  const unlisted = [guestType, foreign?.host, foreign?.namespace, instance, vmid ?? name].join(" ");
  return `${kind === "snapshot" ? "snapshot" : "copy"} ${resource?.id ?? subjectId ?? unlisted}`;
}

/** What an attempt was meant to achieve. A later success with the same goal makes up for a failure. */
export function goalOf(backup: Backup): string {
  return backup.schedule ? `${subjectOf(backup)} ${backup.schedule}` : subjectOf(backup);
}

/**
 * Pulse records a recovery point on the poll that first lists a backup. One that still runs proves nothing, since its
 * point has no time of completion, and so is listed last, beyond the pages that are read.
 */
export function shouldBeRecorded({ time = 0, outcome }: Backup, now: number): boolean {
  return outcome !== "running" && now - time > 2 * MINUTE && now - time < RECORDED_FOR;
}

/** Pulse's own verdict on how well one guest is backed up. */
export type Posture = Read<typeof POSTURES>;

export interface BackupReads {
  /** Pulse's recovery points. Absent if they could not be read. */
  points: Backup[] | undefined;
  /** The time from which the points are complete: as far back as Pulse keeps them, unless there are too many. */
  pointsFrom: number;
  /** Set if the points are those of one guest. */
  pointsOf?: Resource;
  /** Proxmox's and PBS's own lists, of any age. */
  listed: Backup[];
  /** Whether both of those lists were read. */
  listsRead: boolean;
}

export interface ReplicationJob {
  guestKey: string | undefined;
  guestName: string | undefined;
  target: string | undefined;
  enabled: boolean;
  lastSync: number | undefined;
  /** How long that sync took, in milliseconds. */
  lastDuration: number | undefined;
  /** Proxmox seldom gives a state, so a run that is due and has not ended counts too. */
  isRunning: boolean;
  /** Pulse has the job's settings, but could not read how it fares. */
  isUnread: boolean;
  /** Why it fails, if it does. Pulse raises no alert for that. */
  error: string | undefined;
}

/** What can be wrong with backups, in the order in which problems of one severity are told. */
export const BACKUP_PROBLEMS = [
  "failed",
  "verification_failed",
  "warning",
  "no_backup",
  "unprotected",
  "replication_failed",
  "stale",
  "attention",
  "unknown",
  "not_in_inventory",
] as const;
export type BackupProblem = (typeof BACKUP_PROBLEMS)[number];

/** What a symptom about backups has beyond its message. A time is `null` where Pulse knows of none. */
export interface BackupDetails {
  problem: BackupProblem;
  /** The provider's own words for a failure, where the message has more than those. */
  reason?: string | undefined;
  /** What was attempted, if the symptom is a failed attempt. */
  kind?: "backup" | "snapshot" | "job" | undefined;
  /** Where a job ran, or where a deleted guest used to run. */
  host?: string | undefined;
  at?: number | null | undefined;
  lastSuccessAt?: number | null | undefined;
  succeededSince?: boolean | undefined;
  /** How many failures for the same reason it stands for, if several. `at` is the time of the newest. */
  count?: number | undefined;
}

export function keepsBackups({ type, row }: Resource): boolean {
  return type === "pbs" || !!row.storage?.content?.includes("backup");
}
