import type { Subject } from "./inventory.ts";
import type { Severity } from "./severity.ts";

export const ALERT_STATES = [
  "open",
  "observing",
  "resolving",
  "stale",
  "unknown",
  "acknowledged",
  "suppressed",
  "resolved",
] as const;

export type AlertState = (typeof ALERT_STATES)[number];

export interface Alert {
  /** It holds the platforms' ids, and is never shown. */
  id: string;
  subject: Subject;
  /** Pulse's own word, such as `cpu` or `zfs-device`. */
  kind: string;
  severity: Severity;
  state: AlertState;
  message: string;
  since: number | undefined;
  /** Pulse has acknowledged it by itself, for its age. Nobody has seen it, so its `state` is open. */
  isAcknowledgedByPulse?: boolean;
}

/** Every alert that has not ended. */
export interface Alerts {
  open: Alert[];
  /** When Pulse last evaluated them. */
  evaluatedAt: number | undefined;
  /** Pulse's own word on whether it could evaluate everything. */
  coverage: string | undefined;
  /** Whether all were read, so that an alert which is not here has ended. */
  whole: boolean;
}

/** Something that Patrol, Pulse's own AI, has found. */
export interface Finding {
  id: string | undefined;
  subject: Subject;
  severity: Severity;
  title: string;
  /** Such as reliability or capacity. */
  category?: string | undefined;
  recommendation?: string | undefined;
  since: number | undefined;
  acknowledged: boolean;
}

/** An alert about Pulse itself, such as notifications that cannot be delivered. It has no resource, and cannot be changed. */
export interface OwnAlert extends Pick<Alert, "id" | "severity" | "state" | "message" | "since"> {}
