import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

/** The lock that Proxmox has on a guest. Mostly Pulse tells of it only as its reason to leave the guest agent alone. */
export function lockOf({ proxmox }: ResourceRow): string | undefined {
  return proxmox?.lock ?? (proxmox?.diskStatusReason?.endsWith("vm-locked") ? "reason unknown" : undefined);
}

/** The same, unless a running backup explains it. A hibernated guest's lock is no task's. */
export function taskLockOf(row: ResourceRow): string | undefined {
  const { lock = "backup", backupInProgress } = row.proxmox ?? {};
  return lock === "suspended" || (lock === "backup" && backupInProgress) ? undefined : lockOf(row);
}
