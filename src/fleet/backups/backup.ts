import { DAY, MINUTE } from "../../base/time.ts";
import type { Resource } from "../resources/resource.ts";

/** Pulse's names for the two providers whose own lists can be read as well. */
export const PVE = "proxmox-pve";
export const PBS = "proxmox-pbs";

/** Pulse calls a guest protected for this long after its last backup. */
export const FRESH_FOR = 7 * DAY;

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
  time: number | undefined;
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

/** A key that all copies of one guest in one place share. */
export function chainOf({ place, vmid, subjectId, name }: Backup): string {
  return [place?.server, place?.store, place?.namespace, vmid ?? subjectId ?? name].join("\n");
}

/** Pulse records a recovery point on the poll that first lists a backup, and forgets it after 90 days. */
export function shouldBeRecorded({ time = 0 }: Backup, now: number): boolean {
  return now - time > 2 * MINUTE && now - time < 89 * DAY;
}
