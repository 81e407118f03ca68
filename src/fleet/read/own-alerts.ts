import type { Read } from "../../pulse/monitoring/lenient.ts";
import { ACTIVE_ALERTS, STATE_SUMMARY } from "../../pulse/monitoring/settings.ts";
import type { Symptom } from "../checks/symptom.ts";
import { severityOf } from "../model/severity.ts";
import { readAlerts } from "./alerts.ts";
import type { Survey } from "./survey.ts";

const WHAT = "Pulse's alerts about itself";

/**
 * Pulse's alerts about itself, such as notifications that cannot be delivered. They never reach the attention route,
 * so they get no handle. The route that has them is large, and is read only if Pulse counts more alerts than are known.
 */
export async function readOwnAlerts(survey: Survey): Promise<Symptom[]> {
  const [summary, alerts] = await Promise.all([survey.read(WHAT, STATE_SUMMARY), readAlerts(survey)]);
  if (!summary || !alerts?.whole) return [];
  const known = alerts.open.filter(({ state }) => state !== "suppressed");
  if (summary.activeAlerts <= known.length) return [];
  const active = (await survey.read(WHAT, ACTIVE_ALERTS)) ?? [];
  const knownIds = new Set(alerts.open.map(({ id }) => id));
  return ownAlertSymptoms(active.filter(({ id = "" }) => !knownIds.has(id)));
}

export function ownAlertSymptoms(active: Read<typeof ACTIVE_ALERTS>): Symptom[] {
  return active
    .filter(({ resourceId }) => !resourceId)
    .map(({ id, level, message = "Pulse gives no message.", startTime, acknowledged }) => ({
      kind: "monitor",
      cause: `monitor ${id}`,
      severity: severityOf(level),
      state: acknowledged ? "acknowledged" : "open",
      message,
      resource: undefined,
      subject: { id: undefined, name: "Pulse" },
      since: startTime,
    }));
}
