import * as z from "zod";
import { invalidArguments } from "../../base/failure.ts";
import { countBy, highest, lowest } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { DAY, isoSeconds } from "../../base/time.ts";
import { BRIEF, type Pattern, patternOf } from "../../fleet/analysis/episodes.ts";
import {
  counts,
  Head,
  headOf,
  identityOfScope,
  number,
  resourceId,
  severity,
  since,
  text,
} from "../../fleet/answers/fields.ts";
import { toListedItem } from "../../fleet/answers/item.ts";
import { collectUnchecked, pastProblemsOfAlerts } from "../../fleet/judge/judge.ts";
import type { Problem } from "../../fleet/judge/problem.ts";
import { ALERT_STATES } from "../../fleet/model/alert.ts";
import type { Scope } from "../../fleet/model/scope.ts";
import { bySeverity } from "../../fleet/model/severity.ts";
import { parseSince, parseWhen } from "../../fleet/model/when.ts";
import { exactSpan, stamp, timeOfDay } from "../../fleet/present/figures.ts";
import { Identity } from "../../fleet/present/identity.ts";
import { about } from "../../fleet/present/redact.ts";
import { readAlertsAndStates } from "../../fleet/read/alerts.ts";
import { Change, isDiscovery, readTimeline, removalsIn, toChanges } from "../../fleet/read/changes.ts";
import { alertsDuring, flapsOf, type PastAlert, pastAlerts, readAlertHistory } from "../../fleet/read/past-alerts.ts";
import { noteUnknownPast, readPredecessors, underPresentId, withPredecessors } from "../../fleet/read/replacements.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScope } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

const RANK = { grave: 0, flapping: 1, critical: 2, offline: 3, lasting: 4, brief: 5, noise: 6, change: 7 };

export const HistoryInput = z.object({
  since,
  until: text.describe("Gives a timeline, with its host's alerts."),
  resourceId: resourceId.optional(),
});

const AlertItem = z.object({
  what: z.literal("alert"),
  severity,
  resource: Identity,
  message: text,
  began: text.describe("When it first began."),
  ended: text.describe("When it last ended. Absent if it is open now, or has moved."),
  state: z
    .enum([...ALERT_STATES, "moved"])
    .optional()
    .describe("moved is no recovery. Absent where Pulse does not say."),
  count: number.describe("How many alerts it stands for, if several."),
  flaps: number.describe("How often it ended, if it also began again."),
  lasted: text.describe("How long it lasted, or has so far. For one that recurs, this is its longest episode."),
  episodes: number.describe("How many separate times it fired, if several. Firings minutes apart count as one."),
  usualLength: text.describe("The median length of its episodes."),
  timeOfDay: text.describe("When its episodes begin, if most do at one time of day."),
  value: number.describe("The last reading of an episode, or the median of those."),
  threshold: number,
  graceMinutes: number.describe("The grace period in Pulse that would have stopped its usual episodes."),
  noise: z.literal(true).optional().describe("It fired at least three times, and each time passed within 15 minutes."),
  advice: text.describe("What a grace period would have done. pulse-mcp never sets one."),
  notice: text.describe("Why its details are withheld."),
});
type AlertItem = z.output<typeof AlertItem>;

export const History = Head.extend({
  since: z.string(),
  until: text,
  recordsSince: text.describe("The period's oldest record, if it is over a day after since."),
  resource: Identity.optional(),
  alerts: z
    .object({ began: z.number(), ended: z.number(), flapping: z.number(), noise: number })
    .optional()
    .describe("Pulse's alerts before they are grouped. Absent if they could not be read."),
  changes: counts.optional().describe("The other items, by what they are."),
  discoveryIgnored: number.describe("Rows that say only that a resource was discovered or dropped."),
  total: z.number().describe("How many items there are."),
  items: z.array(z.union([AlertItem, Change])),
});
export type History = z.output<typeof History>;

export async function getHistory(survey: Survey, asked: z.output<typeof HistoryInput> = {}): Promise<History> {
  return (await readPast(survey, asked)).history;
}

export interface Past {
  history: History;
  /** The problem behind each of its items that is an alert. */
  problems: Map<History["items"][number], Problem>;
}

export async function readPast(survey: Survey, asked: z.output<typeof HistoryInput>): Promise<Past> {
  const { now } = survey;
  const to = asked.until?.trim() ? parseWhen("until", asked.until, now).to : undefined;
  const from = asked.since === undefined ? (to ?? now) - DAY : parseSince(asked.since, now);
  if (to !== undefined && to <= from) throw invalidArguments("until must be later than since.");
  const [rows, timeline, present, scope] = await Promise.all([
    survey.attempt({ source: "past-alerts", what: "past alerts" }, readAlertHistory(survey, from)),
    readTimeline(survey, from),
    readAlertsAndStates(survey),
    readScope(survey, asked.resourceId),
  ]);
  await collectUnchecked(survey, scope);

  const predecessors = await readPredecessors(survey, scope.resources, timeline ?? [], from);
  if (scope.resource) noteUnknownPast(survey, scope.resource, predecessors, timeline ?? [], from);
  const records = {
    rows: (rows ?? []).map((row) => underPresentId(row, scope.inventory)),
    timeline: withPredecessors(timeline ?? [], predecessors, scope.inventory, from),
    present,
  };
  const ofPeriod = to === undefined ? pastAlerts(records, from, now) : alertsDuring(records, { from, to }, now);
  // What happened to its host is part of a resource's story, but what happened to the host's other guests is not.
  const host = to === undefined || !scope.resource ? undefined : scope.inventory.hostOf(scope.resource);
  const isTold = (record: Parameters<Scope["includesRecord"]>[0]): boolean =>
    scope.includesRecord(record) || (host !== undefined && record.resource?.id === host.id);
  const problems = pastProblemsOfAlerts(ofPeriod, scope.inventory).filter(({ symptoms }) => symptoms.some(isTold));
  const alerts = problems.flatMap(pastAlertsOf);
  const judged = problems.map((problem) => judge(problem, now));
  const logged = records.timeline.filter(({ observedAt = 0 }) => observedAt <= (to ?? Infinity));
  const changes = toChanges(logged, { inventory: scope.inventory, includesRecord: isTold }, now);
  const items = to === undefined ? mostTellingFirst(judged, changes) : oldestFirst(judged, changes);
  const oldest =
    rows &&
    timeline &&
    lowest([...rows.map(({ startTime }) => startTime), ...timeline.map(({ observedAt }) => observedAt)]);
  const discoveries = logged.filter(isDiscovery).length - removalsIn(logged, scope.inventory).size;
  const history = {
    // That some alerts are off is worth telling someone who asks what happened to one resource.
    ...headOf(survey, scope.resource ? {} : { limitsOf: ["resources"] }),
    since: isoSeconds(from),
    until: stamp(to),
    recordsSince: oldest !== undefined && oldest > from + DAY ? isoSeconds(oldest) : undefined,
    resource: identityOfScope(scope, survey.now),
    alerts: rows && {
      began: alerts.filter(({ starts }) => starts.some((time) => time >= from)).length,
      ended: alerts.filter(({ ends }) => ends.some((time) => time <= (to ?? Infinity))).length,
      flapping: alerts.filter(flapsOf).length,
      noise: judged.filter(({ pattern }) => pattern.isNoise).length || undefined,
    },
    changes: timeline && countBy(changes, ({ what }) => what),
    discoveryIgnored: scope.resource ? undefined : discoveries || undefined,
    total: items.length,
    items,
  };
  return { history, problems: new Map(judged.map(({ item, problem }) => [item, problem])) };
}

export function pastAlertsOf({ alerts }: Problem): PastAlert[] {
  return alerts as PastAlert[];
}

interface JudgedAlert {
  problem: Problem;
  item: AlertItem;
  pattern: Pattern;
}

function judge(problem: Problem, now: number): JudgedAlert {
  const pattern = patternOf(pastAlertsOf(problem).flatMap(({ episodes }) => episodes));
  const item = { ...toAlertItem(problem, now), ...fieldsOf(pattern) };
  if (item.state !== "moved") return { problem, item, pattern };
  const advice = "Pulse handed it to the resource's agent, and did not see it pass. Look at the agent's own alerts.";
  return { problem, item: { ...item, noise: undefined, advice }, pattern: { ...pattern, isNoise: false } };
}

function fieldsOf(pattern: Pattern): Partial<AlertItem> {
  const { count, longest, usualLength, typicalStart, value, threshold, grace, isNoise } = pattern;
  const ofAny = { lasted: longest === undefined ? undefined : exactSpan(longest), value: round(value), threshold };
  if (count < 2) return ofAny;
  return {
    ...ofAny,
    episodes: count,
    usualLength: usualLength === undefined ? undefined : exactSpan(usualLength),
    timeOfDay: typicalStart === undefined ? undefined : timeOfDay(typicalStart),
    graceMinutes: grace?.minutes,
    noise: isNoise || undefined,
    advice: adviceOn(pattern),
  };
}

function adviceOn({ count, grace, isNoise }: Pattern): string | undefined {
  if (!grace) return undefined;
  const effect = `A grace period of ${grace.minutes} minutes, set in Pulse, would have stopped`;
  if (isNoise) return `Likely noise: it passed by itself each time. ${effect} all ${count}.`;
  return `${effect} ${grace.stops} of ${count}. Find the cause before you set one.`;
}

function toAlertItem(problem: Problem, now: number): AlertItem {
  const alerts = pastAlertsOf(problem);
  const { severity, resource, message, count } = toListedItem(problem, now);
  const knownStates = alerts.map(({ state }) => state).filter((state) => state !== "unknown");
  const openState = knownStates.find((state) => state !== "resolved");
  const wasMoved = !openState && alerts.some((alert) => alert.wasMoved);
  return {
    ...about(problem, (notice) => ({ notice })),
    what: "alert",
    severity,
    resource,
    message,
    began: stamp(lowest(alerts.flatMap(({ starts }) => starts))),
    ended: openState || wasMoved ? undefined : stamp(highest(alerts.flatMap(({ ends }) => ends))),
    state: wasMoved ? "moved" : (openState ?? knownStates[0]),
    count,
    flaps: highest(alerts.map(flapsOf)),
  };
}

/** An alert with no `began` was already open when the period began. */
function oldestFirst(alerts: JudgedAlert[], changes: Change[]): History["items"] {
  const timeOf = (item: History["items"][number]): string => (item.what === "alert" ? item.began : item.at) ?? "";
  return [...alerts.map(({ item }) => item), ...changes].sort((a, b) => timeOf(a).localeCompare(timeOf(b)));
}

/**
 * What is critical and lasted comes first, then what flaps or is critical, then what went offline. The other alerts
 * follow, with noise last, and then the other changes.
 */
function mostTellingFirst(alerts: JudgedAlert[], changes: Change[]): History["items"] {
  const hasLasted = ({ item, pattern }: JudgedAlert): boolean => !item.ended || (pattern.longest ?? 0) > BRIEF;
  const isCritical = ({ item }: JudgedAlert): boolean => item.severity === "critical";
  const rankOf = (alert: JudgedAlert): number => {
    if (alert.pattern.isNoise) return RANK.noise;
    if (isCritical(alert) && hasLasted(alert)) return RANK.grave;
    if (alert.item.flaps !== undefined) return RANK.flapping;
    if (isCritical(alert)) return RANK.critical;
    return hasLasted(alert) ? RANK.lasting : RANK.brief;
  };
  const inOrder = alerts.toSorted(
    ({ item: a }, { item: b }) =>
      (b.flaps ?? 0) - (a.flaps ?? 0) || bySeverity(a, b) || `${b.began}`.localeCompare(`${a.began}`),
  );
  const ranked = [
    ...inOrder.map((alert) => ({ item: alert.item, rank: rankOf(alert) })),
    ...changes.map((item) => ({ item, rank: item.to === "offline" ? RANK.offline : RANK.change })),
  ];
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

export const getHistoryTool = defineTool({
  ...INSIGHT,
  name: "get_history",
  description: "What happened or changed overnight or last week, and which past alerts mattered, recur or are noise.",
  input: HistoryInput,
  output: History,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getHistory(survey, args)) };
  },
});
