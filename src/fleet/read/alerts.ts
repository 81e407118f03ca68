import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { ACTIVE_ALERTS } from "../../pulse/monitoring/settings.ts";
import type { Alert, AlertState, Alerts } from "../model/alert.ts";
import { ALERT_STATES } from "../model/alert.ts";
import { severityOf } from "../model/severity.ts";
import type { Survey } from "./survey.ts";

export const MAX_ALERT_PAGES = 25;
/** Pulse acknowledges every alert under this name, once it has been open for a day by default. */
export const PULSE_ITSELF = "system-auto";

export async function readAlerts(survey: Survey): Promise<Alerts | undefined> {
  // Pulse's default filter leaves out the acknowledged and the suppressed.
  const listing = await survey.list("alerts", ATTENTION, { filter: "all" }, MAX_ALERT_PAGES);
  if (!listing) return undefined;
  const { summary } = ATTENTION_HEAD.parse(listing.head);
  const open = listing.rows.map(toAlert).filter(({ state }) => state !== "resolved");
  return { open, evaluatedAt: summary?.evaluatedAt, coverage: summary?.coverageState, whole: !listing.cut };
}

/** Like `readAlerts`, for an answer that goes by their states: only what a person has acknowledged counts as that. */
export async function readAlertsAndStates(survey: Survey): Promise<Alerts | undefined> {
  const alerts = await readAlerts(survey);
  // A young alert is in doubt too, since one that fires again keeps its acknowledgement.
  const isInDoubt = ({ state }: Alert): boolean => state === "acknowledged";
  if (!alerts?.open.some(isInDoubt)) return alerts;
  const what = "whether a person or Pulse itself acknowledged an alert";
  const active = await survey.attempt({ source: "alerts", what }, survey.get(ACTIVE_ALERTS));
  const unseen = new Set(active?.filter(({ ackUser }) => ackUser === PULSE_ITSELF).map(({ id }) => id));
  const open = alerts.open.map((alert): Alert => {
    return isInDoubt(alert) && unseen.has(alert.id) ? { ...alert, state: "open", isAcknowledgedByPulse: true } : alert;
  });
  return { ...alerts, open };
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
