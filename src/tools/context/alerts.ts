// The manifest's routes know Patrol's findings and nothing of alerts, so their zeros could pass for an all-clear.
import { messageOf } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import type { AlertCounts, Tally } from "../../fleet/answers/alert-counts.ts";
import type { Call } from "../../runtime/tool.ts";

/** The rest of the answer waits for the alerts. */
const TIME_FOR_ALERTS = 5 * SECOND;

export const COUNTS_ALERTS = "alerts counts Pulse's unresolved alerts, acknowledged and suppressed ones too.";

/** There are no counts if the alerts could not be read. */
export type AlertReading = Partial<AlertCounts>;

/** This never throws, because the rest of the answer stands without the alerts. */
export function readAlertCounts({ pulse, signal }: Call, overview?: Promise<JsonObject[]>): Promise<AlertReading> {
  return pulse.fleet.countAlerts({ signal, timeLimit: TIME_FOR_ALERTS }, overview).catch((error) => ({
    unchecked: `Alerts could not be read, so this does not show that all is well. ${messageOf(error)}`,
  }));
}

/** The `alerts` of an answer. It has no zero that a failure to read may be behind. */
export function describeAlerts(tally: Tally | undefined, { unchecked }: AlertReading, call: Call): JsonObject {
  if (!tally?.total) return unchecked ? { unchecked } : { total: 0 };
  return { ...tally, ...(unchecked && { unchecked }), notice: `Counts only. ${whereAlertsAre(call)}` };
}

export function whereAlertsAre({ runtime: { settings, catalogue } }: Call): string {
  if (!settings.insights) return "To read alerts, restart pulse-mcp with --insights, which adds get_attention.";
  const hidden = catalogue.hidden.get("get_attention");
  return hidden ? `The tool for alerts is not available: ${hidden.reason}.` : "Call get_attention to read alerts.";
}
