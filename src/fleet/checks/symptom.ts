import type { BackupDetails } from "../backups/details.ts";
import type { Alert, AlertState, Finding } from "../model/alert.ts";
import type { Subject } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Severity } from "../model/severity.ts";

/** What can be read from a resource's own row. */
export const ROW_KINDS = [
  "availability",
  "stopped",
  "status",
  "health",
  "crash",
  "replicas",
  "engine",
  "pod",
  "job",
  "volume",
  "endpoints",
  "limit",
  "event",
  "disk",
  "zfs",
  "raid",
  "ceph",
  "risk",
  "incident",
  "pbs-job",
  "lock",
  "service",
  "sensor",
  "device",
  "identity",
  "updates",
  "mail-queue",
  "certificate",
] as const;
export const KINDS = [
  ...ROW_KINDS,
  "alert",
  "finding",
  "source",
  "replication",
  "backup",
  "capacity",
  "usage",
  "monitor",
] as const;
export type Kind = (typeof KINDS)[number];

/** One piece of evidence that something is wrong: an alert, a finding, a bad field, a failing job or source. */
export interface Symptom {
  kind: Kind;
  /** Symptoms with the same cause are one problem. */
  cause: string;
  /** Its cause before it was put down to something else, such as its host's outage. */
  ownCause?: string | undefined;
  severity: Severity;
  message: string;
  /** Absent if it is about something that Pulse does not list. `subject` then says what is known of that. */
  resource: Resource | undefined;
  subject?: Subject | undefined;
  since?: number | undefined;
  /** It may well be meant, or asks for nothing but watching. By itself it is no item for the fleet as a whole. */
  minor?: boolean | undefined;
  /** It only repeats what another resource says, so it is told only to someone who asks about this one. */
  echo?: boolean | undefined;
  /** It is the gist of its problem, and is said before the words of any alert. */
  headline?: boolean | undefined;
  /** The user has muted its resource, or a `threshold` of theirs keeps Pulse from alerting on this reading. */
  silencedBy?: "user" | "threshold" | undefined;
  /** For an alert that is in no list of alerts that could be changed, and so is no `alert` here. */
  state?: AlertState | undefined;
  /** The host whose outage explains it. */
  downWith?: Resource | undefined;
  alert?: Alert | undefined;
  finding?: Finding | undefined;
  /** What `get_backup_status` says of it, if it is about a backup, a backup job or a replication. */
  backup?: BackupDetails | undefined;
}

/** Whether a symptom alone is enough to make an item of its problem. */
export function isNotable({ minor, echo }: Symptom): boolean {
  return !minor && !echo;
}

/** Puts a symptom down to another cause, and remembers its own, whose handle must keep working. */
export function withCause(symptom: Symptom, cause: string): Symptom {
  return { ...symptom, cause, ownCause: symptom.ownCause ?? symptom.cause };
}
