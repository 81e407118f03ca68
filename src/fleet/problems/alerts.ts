import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Subject } from "../resources/inventory.ts";
import type { Survey } from "../survey.ts";
import { type Severity, severityOf } from "./severity.ts";

export const MAX_ALERT_PAGES = 25;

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

export async function readAlerts(survey: Survey): Promise<Alerts | undefined> {
  // Pulse's default filter leaves out the acknowledged and the suppressed.
  const listing = await survey.list("alerts", ATTENTION, { filter: "all" }, MAX_ALERT_PAGES);
  if (!listing) return undefined;
  const { summary } = ATTENTION_HEAD.parse(listing.head);
  const open = listing.rows.map(toAlert).filter(({ state }) => state !== "resolved");
  return { open, evaluatedAt: summary?.evaluatedAt, coverage: summary?.coverageState, whole: !listing.cut };
}

export function toAlert(row: Read<typeof ATTENTION>): Alert {
  return {
    id: row.id ?? `${row.subjectResourceId}::${row.kind}`,
    subject: { id: row.subjectResourceId, name: row.subjectResourceName, type: row.subjectResourceType },
    kind: row.kind ?? "alert",
    severity: severityOf(row.severity),
    state: alertStateOf(row.state),
    message: row.plainLanguageSummary ?? row.title ?? "Pulse gives no message.",
    since: row.firstObservedAt,
  };
}

export function alertStateOf(word: string | undefined): AlertState {
  return ALERT_STATES.find((state) => state === word) ?? "unknown";
}
