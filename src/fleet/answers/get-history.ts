import * as z from "zod";
import { countBy, highest, lowest } from "../../base/lists.ts";
import { isoSeconds } from "../../base/time.ts";
import { stamp } from "../figures.ts";
import { Change, isDiscovery, readTimeline, toChanges } from "../history/changes.ts";
import { flapsOf, type PastAlert, pastAlerts, readAlertHistory } from "../history/past-alerts.ts";
import { ALERT_STATES, readAlerts } from "../problems/alerts.ts";
import { collectUnchecked, pastProblemsOfAlerts } from "../problems/collect.ts";
import type { Problem } from "../problems/problem.ts";
import { bySeverity } from "../problems/severity.ts";
import { about } from "../redact.ts";
import { readScope } from "../resolve/scope.ts";
import { Identity } from "../resources/identity.ts";
import { startOf } from "../since.ts";
import type { Survey } from "../survey.ts";
import { counts, Head, headOf, identityOfScope, number, resourceId, severity, since, text } from "./fields.ts";
import { toItem } from "./item.ts";

export const HistoryInput = z.object({ since, resourceId: resourceId.optional() });

const AlertItem = z.object({
  what: z.literal("alert"),
  severity,
  resource: Identity,
  message: text,
  began: text.describe("When it first began in the period."),
  ended: text.describe("When it last ended. Absent if it is open now."),
  state: z.enum(ALERT_STATES).optional().describe("Absent where Pulse does not say."),
  count: number.describe("How many alerts it stands for, if several."),
  flaps: number.describe("How often it ended, if it also began again."),
  notice: text,
});
type AlertItem = z.output<typeof AlertItem>;

export const History = Head.extend({
  since: z.string(),
  resource: Identity.optional(),
  alerts: z
    .object({ began: z.number(), ended: z.number(), flapping: z.number() })
    .optional()
    .describe("Pulse's alerts before they are grouped. Absent if they could not be read."),
  changes: counts.optional().describe("The other items, by what they are."),
  discoveryIgnored: number.describe("Rows that say only that a resource was discovered or dropped."),
  total: z.number(),
  items: z.array(z.union([AlertItem, Change])),
});
export type History = z.output<typeof History>;

export async function getHistory(survey: Survey, asked: z.output<typeof HistoryInput> = {}): Promise<History> {
  const from = startOf(asked.since, survey.now);
  const [rows, timeline, present, scope] = await Promise.all([
    survey.attempt("past alerts", readAlertHistory(survey, from)),
    readTimeline(survey, from),
    readAlerts(survey),
    readScope(survey, asked.resourceId),
  ]);
  await collectUnchecked(survey, scope);

  const problems = pastProblemsOfAlerts(pastAlerts(rows ?? [], timeline ?? [], present, from), scope.inventory).filter(
    ({ symptoms }) => symptoms.some((symptom) => scope.includesRecord(symptom)),
  );
  const alerts = problems.flatMap(pastAlertsOf);
  const alertItems = problems.map((problem) => toAlertItem(problem, survey.now));
  const changes = toChanges(timeline ?? [], scope, survey.now);
  const items = mostTellingFirst(alertItems, changes);
  return {
    ...headOf(survey),
    since: isoSeconds(from),
    resource: identityOfScope(scope, survey.now),
    alerts: rows && {
      began: alerts.filter(({ starts }) => starts.length > 0).length,
      ended: alerts.filter(({ ends }) => ends.length > 0).length,
      flapping: alerts.filter(flapsOf).length,
    },
    changes: timeline && countBy(changes, ({ what }) => what),
    discoveryIgnored: scope.resource ? undefined : timeline?.filter(isDiscovery).length || undefined,
    total: items.length,
    items,
  };
}

function pastAlertsOf({ alerts }: Problem): PastAlert[] {
  return alerts as PastAlert[];
}

function toAlertItem(problem: Problem, now: number): AlertItem {
  const alerts = pastAlertsOf(problem);
  const { severity, resource, message, count } = toItem(problem, now);
  const knownStates = alerts.map(({ state }) => state).filter((state) => state !== "unknown");
  const openState = knownStates.find((state) => state !== "resolved");
  return {
    ...about(problem, (notice) => ({ notice })),
    what: "alert",
    severity,
    resource,
    message,
    began: stamp(lowest(alerts.flatMap(({ starts }) => starts))),
    ended: openState ? undefined : stamp(highest(alerts.flatMap(({ ends }) => ends))),
    state: openState ?? knownStates[0],
    count,
    flaps: highest(alerts.map(flapsOf)),
  };
}

/** What flaps or is critical comes first, then what went offline, and then the rest. */
function mostTellingFirst(alerts: AlertItem[], changes: Change[]): History["items"] {
  const byNewest = (a: AlertItem, b: AlertItem): number => `${b.began}`.localeCompare(`${a.began}`);
  alerts.sort((a, b) => (b.flaps ?? 0) - (a.flaps ?? 0) || bySeverity(a, b) || byNewest(a, b));
  const isUrgent = ({ flaps, severity }: AlertItem): boolean => flaps !== undefined || severity === "critical";
  const wentOffline = ({ to }: Change): boolean => to === "offline";
  return [
    ...alerts.filter(isUrgent),
    ...changes.filter(wentOffline),
    ...alerts.filter((alert) => !isUrgent(alert)),
    ...changes.filter((change) => !wentOffline(change)),
  ];
}
