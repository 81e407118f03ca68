import * as z from "zod";
import { countBy, groupBy } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { FORECASTS, MIN_FORECAST_DAYS, PATTERNS } from "../../fleet/analysis/forecast/predict.ts";
import { type Line, toLine } from "../../fleet/answers/chart.ts";
import { explainedEnum, Head, headOf, number, resourceId, severity, text } from "../../fleet/answers/fields.ts";
import type { Symptom, Topic } from "../../fleet/checks/symptom.ts";
import { spaceTopic } from "../../fleet/checks/topics.ts";
import type { Judgement } from "../../fleet/judge/judge.ts";
import { judge } from "../../fleet/judge/judge.ts";
import { keyOf } from "../../fleet/judge/problem.ts";
import { isGroup } from "../../fleet/model/groups.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import { Scope } from "../../fleet/model/scope.ts";
import { bySeverity, type Severity } from "../../fleet/model/severity.ts";
import { ALL_FILESYSTEMS, canFill, storesOf } from "../../fleet/model/stores.ts";
import { noticeOf } from "../../fleet/present/figures.ts";
import { Identity, identityOf } from "../../fleet/present/identity.ts";
import { about, ifDisclosed, NOTICES, toModel } from "../../fleet/present/redact.ts";
import { requireInventory } from "../../fleet/read/inventory.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScope } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, MAX_VIEW_ROWS } from "./insight.ts";

const FULLEST = 3;

type JudgedStore = Judgement["forecasts"][number];
type ListedStore = JudgedStore & { topic: Topic; row: ChartedForecast["stores"][number] };

export const ForecastInput = z.object({ resourceId: resourceId.optional() });

const Outcome = explainedEnum("Forecast", [...FORECASTS, "unavailable", "not_examined", "local_only"], {
  full: "It is full now",
  filling: "It is full in `daysUntilFull`",
  cycle: "It fills and is pruned, and its peaks are level",
  not_growing: "It grows by under 0.01 points a day, or within the noise",
  too_little_history: "It has under 3 days of history, or none from the last 2 days",
  no_data: "Pulse keeps no history of it",
  unavailable: "Its history could not be read",
  not_examined: "Its history did not fit into this call's time or requests",
  local_only: "Its details are withheld",
});

const Pattern = explainedEnum("Pattern", PATTERNS, {
  surge: "The last 6 to 48 hours rose faster than the same hours of earlier days. The forecast follows the surge",
  steps: "Sudden rises that repeat. They are added to the steady growth",
  jump: "One sudden rise. It is left out of the growth, but counts as `filling` if a second would fill the store",
  cycle: "It fills and is pruned every `cycleDays`. The forecast follows the peaks",
  prune_overdue: "A cycle that has passed its usual peak. The forecast follows the climb between two prunes",
  unlike_history: "The present level is far from all of its history, so no growth is measured",
});
type Outcome = z.output<typeof Outcome>;

const StoreRow = z.object({
  ...Identity.pick({ id: true, name: true, type: true, status: true, host: true, staleFor: true }).shape,
  filesystem: text.describe(
    "Which of several: /, its size, or all for their sum. With --reveal-addresses, its mount path.",
  ),
  usedPercent: number,
  severity: severity
    .optional()
    .describe(
      "That of its worst problem of space: an alert, being full within 7 days (critical) or within 30 (warning).",
    ),
  forecast: Outcome.optional().describe("Absent for a local-only resource."),
  daysUntilFull: number.describe("The room above its peak, divided by its growth."),
  growthPercentPerDay: number.describe("In percentage points of its size."),
  peakPercent: number.describe("The level that the forecast starts from, where that is above the present one."),
  pattern: Pattern.optional().describe("Absent for a line, perhaps under a nightly prune or with one clean-up."),
  jumpPercent: number.describe("The size of a jump, in percentage points."),
  cycleDays: number.describe("The time between two prunes."),
  prunesSeen: number.describe("With 1, the prune may have been a clean-up by hand."),
  daysUntilFullIfNotPruned: number.describe("How long it lasts if the prune fails."),
});
export type StoreRow = z.output<typeof StoreRow>;

export const StorageForecast = Head.extend({
  counts: z.partialRecord(Outcome, z.number()).describe("How many stores have each forecast."),
  fullest: z
    .array(StoreRow.pick({ name: true, host: true, filesystem: true, usedPercent: true }))
    .optional()
    .describe("The three fullest, since a store with no date may be nearly full and far down the list."),
  stores: z
    .array(StoreRow)
    .describe("Those with a severity come first, then what is filling, then what has no date, fullest first."),
});
export type StorageForecast = z.output<typeof StorageForecast>;

/** The same with each store's last week, which only a chart has a use for. */
export interface ChartedForecast extends StorageForecast {
  stores: (StoreRow & { history?: Line | undefined })[];
}

const NEEDS_HISTORY = `a forecast needs ${MIN_FORECAST_DAYS} days of recent history, near the present level.`;
const ONE_HISTORY = "Pulse has no history of these; it keeps only one for each host or guest.";
const PRUNED = "these fill and are pruned, and their peaks do not rise.";
const FAILED = "Pulse answered with an error for the history of these.";
const SPARED = "those likeliest to run out came first, to spare Pulse.";

const EXPLANATIONS: Partial<Record<Outcome, string>> = {
  too_little_history: toModel(`too_little_history: ${NEEDS_HISTORY}`, `Too little history: ${NEEDS_HISTORY}`),
  no_data: toModel(`no_data: ${ONE_HISTORY}`, `No history: ${ONE_HISTORY}`),
  cycle: toModel(
    `cycle: ${PRUNED} With prunesSeen 1, it may have been a clean-up.`,
    `In a prune cycle: ${PRUNED} With one prune seen, it may have been a clean-up.`,
  ),
  unavailable: toModel(`unavailable: ${FAILED}`, `History unreadable: ${FAILED}`),
  not_examined: toModel(
    `not_examined: ${SPARED} Call again in a minute for the rest.`,
    `Not examined: ${SPARED} Ask again in a minute for the rest.`,
  ),
  local_only: toModel(`local_only: ${NOTICES["local-only"]}`),
};

export async function forecastStorage(
  survey: Survey,
  asked: z.output<typeof ForecastInput> = {},
): Promise<ChartedForecast> {
  // With no resources at all, an empty list of stores would read as good news.
  const ofFleet = async (): Promise<Scope> => new Scope(await requireInventory(survey));
  const scoping = asked.resourceId === undefined ? ofFleet() : readScope(survey, asked.resourceId);
  const judgement = await judge(survey, scoping, { ignores: ["backups", "findings", "replication", "ownAlerts"] });
  return forecastOf(survey, { ...judgement, forecasts: withAskedResource(judgement) });
}

/** What has no disk that fills, such as a container, still gets a row when it is asked about. */
function withAskedResource({ forecasts, scope: { resource } }: Judgement): JudgedStore[] {
  if (!resource || canFill(resource) || isGroup(resource)) return forecasts;
  const own = storesOf(resource).map((store): JudgedStore => {
    return { store, percent: store.percent, forecast: { forecast: "no_data" }, levels: [], isFilling: false };
  });
  return [...own, ...forecasts];
}

/** Each store's row, in the answer's order, with the topic under which the judgement tells of its space. */
export function listStores({ forecasts, symptoms }: Judgement, now: number): ListedStore[] {
  const severityOf = severitiesOfStores(symptoms);
  return onceForEachWithheld(forecasts.toSorted(bySoonest), severityOf)
    .map((judged) => ({
      ...judged,
      topic: spaceTopic(judged.store.resource, judged.store.mount),
      row: toRow(judged, now, severityOf(judged)),
    }))
    .sort((a, b) => bySeverity(a.row, b.row));
}

export function forecastOf(survey: Survey, judgement: Judgement): ChartedForecast {
  const { forecasts, scope } = judgement;
  const listed = listStores(judgement, survey.now);
  const counts = countBy(listed, outcomeOf);
  const explanations = Object.keys(counts).map((outcome) => EXPLANATIONS[outcome as Outcome]);
  const fullest = forecasts
    .filter(({ store }) => isShown(store.resource) && store.percent !== undefined)
    .slice(0, FULLEST)
    .map((forecast) => {
      const { name, host, filesystem, usedPercent } = toRow(forecast, survey.now);
      return { name, host, filesystem, usedPercent };
    });
  return {
    ...headOf(survey, { ignores: ["backups", "replication", "own-alerts", "readings"], limitsOf: ["resources"] }),
    notice: noticeOf(
      !scope.resource &&
        toModel(
          "Guests' disks are left out unless found to be filling: give a guest or its host as resourceId.",
          "Guests' disks are left out unless found to be filling: ask about a guest or its host.",
        ),
      listed.some(({ store }) => isShown(store.resource) && store.label === ALL_FILESYSTEMS) &&
        `"all" is the sum of a VM's filesystems; one of them may fill sooner.`,
      listed.some(({ store }) => isShown(store.resource) && store.resource.type === "app-container") &&
        "A container has no disk of its own to fill: ask about its host.",
      listed.length === 0 &&
        scope.resource !== undefined &&
        "Pulse lists no disk or store in it, so nothing was forecast: ask about the hosts that it runs on.",
      // A notice is cut at a fixed length, and these only spell out a word that each row has.
      ...explanations,
    ),
    counts,
    fullest: listed.length > FULLEST ? fullest : undefined,
    stores: listed.map(({ row }) => row),
  };
}

export function withoutCharts({ stores, ...rest }: ChartedForecast): StorageForecast {
  return { ...rest, stores: stores.map(({ history: _, ...row }) => row) };
}

function outcomeOf({ store, forecast }: JudgedStore): Outcome {
  return isShown(store.resource) ? forecast.forecast : "local_only";
}

/** The sort is stable, so stores of one rank that have no date stay fullest first. */
function bySoonest(a: JudgedStore, b: JudgedStore): number {
  return rankOf(a) - rankOf(b) || (a.forecast.daysUntilFull ?? 0) - (b.forecast.daysUntilFull ?? 0);
}

function rankOf(each: JudgedStore): number {
  const outcome = outcomeOf(each);
  if (outcome === "full") return 0;
  if (outcome === "filling" || each.isFilling) return 1;
  if (outcome === "not_growing") return 3;
  if (outcome === "local_only") return 5;
  const isUnmeasured = outcome === "no_data" && each.store.percent === undefined;
  return isUnmeasured ? 4 : 2;
}

/** The rows for the filesystems of a local-only host would all look the same, so only the worst is kept. */
function onceForEachWithheld(forecasts: JudgedStore[], severityOf: SeverityOf): JudgedStore[] {
  const byResource = groupBy(forecasts, ({ store }) => store.resource);
  const worstFirst = (a: JudgedStore, b: JudgedStore): number =>
    bySeverity({ severity: severityOf(a) }, { severity: severityOf(b) });
  return forecasts.filter((each) => {
    const { resource } = each.store;
    return isShown(resource) || each === byResource.get(resource)?.toSorted(worstFirst)[0];
  });
}

type SeverityOf = (forecast: JudgedStore) => Severity | undefined;

/** Looks up the worst that the judgement says of a store's space, whether in an alert, a reading or a forecast. */
function severitiesOfStores(symptoms: Symptom[]): SeverityOf {
  const byTopic = groupBy(
    symptoms.filter(({ finding }) => !finding),
    ({ topic }) => keyOf(topic),
  );
  return ({ store: { resource, mount } }) =>
    byTopic.get(keyOf(spaceTopic(resource, mount)))?.toSorted(bySeverity)[0]?.severity;
}

function toRow(
  { store, forecast, levels }: JudgedStore,
  now: number,
  severity?: Severity,
): ChartedForecast["stores"][number] {
  const { resource, label, mount, percent } = store;
  const { id, name, type, status, host, staleFor } = identityOf(resource, now);
  const { peakPercent = 0 } = forecast;
  return {
    ...about(resource, () => ({ type, status })),
    id,
    name,
    host,
    filesystem: ifDisclosed("paths", mount, label),
    staleFor,
    usedPercent: percent,
    severity,
    ...forecast,
    daysUntilFull: round(forecast.daysUntilFull),
    growthPercentPerDay: round(forecast.growthPercentPerDay, 2),
    peakPercent: peakPercent > (percent ?? 0) + 0.5 ? round(peakPercent) : undefined,
    jumpPercent: round(forecast.jumpPercent),
    cycleDays: round(forecast.cycleDays),
    daysUntilFullIfNotPruned: round(forecast.daysUntilFullIfNotPruned),
    history: levels.length > 1 ? toLine(levels) : undefined,
  };
}

export interface ForecastData extends ChartedForecast {
  total: number;
}

export function forecastData(forecast: ChartedForecast): ForecastData {
  return {
    ...forecast,
    total: forecast.stores.length,
    stores: forecast.stores.slice(0, MAX_VIEW_ROWS),
  };
}

export const forecastStorageTool = defineTool({
  ...INSIGHT,
  name: "forecast_storage",
  description:
    "When will disk space run out? Which pool, datastore or host filesystem fills up first: days until its peak reaches 100%, worst first, from the last 7 days. One with no date may still be nearly full.",
  input: ForecastInput,
  output: StorageForecast,
  view: "forecast",
  async run(args, call) {
    const { body, forView } = await call.pulse.fleet.answerWithView(call, (survey) => forecastStorage(survey, args));
    return { body: withoutCharts(body), viewData: () => forecastData(forView()) };
  },
});
