/** A subject is `in-doubt` when Pulse's rule for it could not be read. It is then treated as local-only. */
export type Privacy = "shown" | "local-only" | "in-doubt";

/** A part that is about several subjects is withheld if any one of them is. */
export function strictestOf(subjects: { privacy: Privacy }[]): Privacy {
  return subjects.find((subject) => !isShown(subject))?.privacy ?? "shown";
}

/** For what `redact` cannot see: a ranking, a filter or a sum would give away the figures that went into it. */
export function isShown({ privacy }: { privacy: Privacy }): boolean {
  return privacy === "shown";
}

/**
 * Pulse makes a resource local-only for a tag, or for being a mail gateway or a secret. These subjects have no tags that
 * a user sets: Docker's containers, connections, Patrol itself, and the backups of what Pulse does not monitor.
 */
const UNTAGGED_IDS = [
  /^docker:[^/]+\/[^/]+$/,
  /^app-container-[\da-f]{16}$/,
  /^(pve|pbs|vmware|truenas|availability):[^:/]+$/,
  /^ai-service$/,
  /^backup-subject:/,
  /\/zfs-pool:|:disk:/,
];
const UNTAGGED_TYPES = ["app-container", "storage", "proxmox-disk"];

/** Whether the subject of a record is public by its very kind, which is all that can be known of one that is not listed. */
export function isPublicKind({ id, type = "" }: { id: string | undefined; type?: string | undefined }): boolean {
  if (id === undefined) return true;
  // A part of a host is as private as that host, and a store with an id of Pulse's own may have VMware's tags.
  if (/^(agent:|storage-[\da-f]{16})/.test(id)) return false;
  return UNTAGGED_TYPES.includes(type.toLowerCase()) || UNTAGGED_IDS.some((form) => form.test(id));
}
