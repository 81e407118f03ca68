import type { JsonObject } from "../base/json.ts";
import { MINUTE } from "../base/time.ts";
import { OPERATOR_STATE } from "../pulse/monitoring/contexts.ts";
import { readAlerts } from "./alerts.ts";
import { alertConcerns, bySeverity, toTroubles } from "./concerns.ts";
import { abridge } from "./facts.ts";
import { isMuted } from "./findings.ts";
import { toItem } from "./items.ts";
import type { Survey } from "./survey.ts";

const MAX_SHOWN = 8;
const UNKNOWN = "Some of its alerts may stay open: they could not all be read. Check get_attention.";

/** Muting a host leaves its guests' alerts open, and no operator state closes one of a ZFS pool. */
export async function alertsLeftOpen(survey: Survey, id: string, state: JsonObject): Promise<JsonObject | undefined> {
  const { maintenanceStartAt = 0, maintenanceEndAt = 0, ...rest } = OPERATOR_STATE.parse(state);
  const now = survey.clock.now();
  if (!isMuted({ ...rest, maintenanceWindowActive: maintenanceStartAt <= now + MINUTE && now < maintenanceEndAt }))
    return undefined;
  const [read, inventory] = await Promise.all([readAlerts(survey), survey.inventory()]);
  const muted = inventory.get(id);
  if (!read || !muted) return { alertsNotice: UNKNOWN };
  const open = toTroubles(
    alertConcerns(
      read.alerts.filter(({ state }) => state !== "suppressed"),
      inventory,
    ),
    inventory,
  )
    .filter(({ concerns }) => concerns.some(({ resource }) => resource && inventory.isWithin(resource, muted)))
    .sort(bySeverity)
    .map((trouble) => {
      const { severity, resource, message, notice, alert, count } = toItem(trouble, survey.show);
      return { severity, on: resource.name, message: message ? survey.show.text(message, 100) : notice, alert, count };
    });
  const advice = open.length > 0 ? "Muting has not closed these. update_alert can suppress them." : undefined;
  const notice = read.whole && inventory.whole ? advice : UNKNOWN;
  return { alertsStillOpen: abridge(open, MAX_SHOWN) ?? [], ...(notice && { alertsNotice: notice }) };
}
