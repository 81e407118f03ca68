import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Alert, AlertState, Alerts } from "../model/alert.ts";
import { ALERT_STATES } from "../model/alert.ts";
import { severityOf } from "../model/severity.ts";
import type { Survey } from "./survey.ts";

export const MAX_ALERT_PAGES = 25;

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
