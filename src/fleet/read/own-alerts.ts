import type { Read } from "../../pulse/monitoring/lenient.ts";
import { ACTIVE_ALERTS, STATE_SUMMARY } from "../../pulse/monitoring/settings.ts";
import type { OwnAlert } from "../model/alert.ts";
import { severityOf } from "../model/severity.ts";
import { PULSE_ITSELF, readAlerts } from "./alerts.ts";
import type { Survey } from "./survey.ts";

const WHAT = "Pulse's alerts about itself";

/**
 * Pulse's alerts about itself, such as notifications that cannot be delivered. They never reach the attention route.
 * The route that has them is large, and is read only if Pulse counts more alerts than are known.
 */
export async function readOwnAlerts(survey: Survey): Promise<OwnAlert[] | undefined> {
  const [summary, alerts] = await Promise.all([survey.read(WHAT, STATE_SUMMARY), readAlerts(survey)]);
  if (!summary || !alerts?.whole) return undefined;
  const known = alerts.open.filter(({ state }) => state !== "suppressed");
  if (summary.activeAlerts <= known.length) return [];
  const active = await survey.read(WHAT, ACTIVE_ALERTS);
  const knownIds = new Set(alerts.open.map(({ id }) => id));
  return active && toOwnAlerts(active.filter(({ id = "" }) => !knownIds.has(id)));
}

export function toOwnAlerts(active: Read<typeof ACTIVE_ALERTS>): OwnAlert[] {
  return active
    .filter(({ resourceId }) => !resourceId)
    .map(({ id = "", level, message = "Pulse gives no message.", startTime, acknowledged, ackUser }) => ({
      id,
      severity: severityOf(level),
      state: acknowledged && ackUser !== PULSE_ITSELF ? "acknowledged" : "open",
      message,
      since: startTime,
    }));
}
