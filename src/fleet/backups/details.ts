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
