import type { JsonObject } from "../../base/json.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { OPERATOR_STATE } from "../../pulse/monitoring/contexts.ts";
import { problemsOfAlerts, readBackupsBehind } from "../judge/judge.ts";
import type { Problem } from "../judge/problem.ts";
import { Scope } from "../model/scope.ts";
import { bySeverity } from "../model/severity.ts";
import { abridge } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import { readAlerts } from "../read/alerts.ts";
import { readInventory } from "../read/inventory.ts";
import { mutingOf } from "../read/overview.ts";
import type { Survey } from "../read/survey.ts";
import { aboutInMessage, toItem } from "./item.ts";

/** The write has taken some of the call's time already. */
export const TIME_AFTER_WRITE = 15 * SECOND;
const MAX_SHOWN = 8;
const UNKNOWN = "Some of its alerts may stay open: they could not all be read. Check get_attention.";

/** Muting a host leaves its guests' alerts open, and no operator state closes the alert of a ZFS pool. */
export async function alertsLeftOpen(survey: Survey, id: string, state: JsonObject): Promise<JsonObject | undefined> {
  const { maintenanceStartAt = 0, maintenanceEndAt = 0, ...rest } = OPERATOR_STATE.parse(state);
  const isBeginning = maintenanceStartAt <= survey.now + MINUTE && survey.now < maintenanceEndAt;
  const maintenanceWindowActive = rest.maintenanceWindowActive || isBeginning;
  if (!mutingOf({ ...rest, maintenanceWindowActive })) return undefined;

  const [alerts, inventory] = await Promise.all([readAlerts(survey), readInventory(survey)]);
  const muted = inventory.get(id);
  if (!alerts || !muted) return { alertsNotice: UNKNOWN };
  survey.disclosure.scopeId = id;
  const scope = new Scope(inventory, muted);
  const unsuppressed = alerts.open.filter((alert) => alert.state !== "suppressed");
  const inScope = unsuppressed.filter(({ subject }) => scope.includes(inventory.ownerOf(subject)));
  const backups = await readBackupsBehind(survey, inScope, inventory);
  const open = problemsOfAlerts(unsuppressed, inventory, survey.now, { backups })
    .filter(({ symptoms }) => symptoms.some(({ resource }) => scope.includes(resource)))
    .sort(bySeverity)
    .map((problem) => inBrief(problem, survey.now));
  const advice = open.length > 0 ? "Muting has not closed these. update_alert can suppress them." : undefined;
  return {
    alertsStillOpen: abridge(open, MAX_SHOWN) ?? [],
    alertsNotice: alerts.whole && inventory.whole ? advice : UNKNOWN,
  };
}

function inBrief(problem: Problem, now: number): JsonObject {
  const { severity, resource, message = "", alert, check, count } = toItem(problem, now);
  return {
    ...aboutInMessage(problem),
    severity,
    on: resource.name,
    message: shorten(message, 100),
    alert,
    check,
    count,
  };
}
