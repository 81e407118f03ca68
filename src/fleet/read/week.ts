import { DAY, MINUTE, SECOND } from "../../base/time.ts";
import { METRIC_HISTORY } from "../../pulse/monitoring/metrics.ts";
import type { Unread, Week } from "../analysis/forecast/capacity.ts";
import { forecast } from "../analysis/forecast/predict.ts";
import { type DiskHistory, inPresentSize } from "../analysis/forecast/size.ts";
import { TIGHT } from "../model/limits.ts";
import type { Resource } from "../model/resource.ts";
import type { Point, Series } from "../model/series.ts";
import { sharesFreeSpace } from "../model/stores.ts";
import { isStore } from "../model/types.ts";
import { DAYS_KEPT_FOR } from "../model/when.ts";
import { ALL_DAYS, fetchSeries, needsLicence, type SeriesQuery } from "./series.ts";
import type { Survey } from "./survey.ts";

/** The most history that needs no licence, in two-hour buckets. */
const WEEK = { range: "7d", maxPoints: 84 };
export const KEEP_WEEK_FOR = 10 * MINUTE;
/** No more history is asked for when only this many of the minute's requests for history are left for the other tools. */
const RESERVE = 40;
/** Nor when the call has less time left than this. */
const LAST_SECONDS = 15 * SECOND;
const GIVES_MONTHS = "whether Pulse gives months";

export interface History extends DiskHistory {
  memory: Series;
}

/** A guest has eight metrics, so asking only for the one that is in doubt saves most of the answer. */
export type Metric = "disk" | "memory";

function keyOf({ id }: Resource, metric: Metric | undefined): string {
  return `the week of ${metric ?? "all"} of ${id}`;
}

/** Whether a week costs no request, or there are requests and time to spare for it. */
export function mayReadWeek(survey: Survey, resource: Resource, metric?: Metric): boolean {
  return survey.reads.peek(keyOf(resource, metric)) !== undefined || mayReadMore(survey);
}

function mayReadMore(survey: Survey): boolean {
  const { api, limits, clock } = survey;
  if (survey.whyUnread("history")?.failure?.info.retryAfter !== undefined) return false;
  const mayAsk = limits.waitForAllowance !== undefined || api.allowance.left(METRIC_HISTORY.path) > RESERVE;
  return mayAsk && limits.deadline - clock.monotonic() >= LAST_SECONDS;
}

/** Only the past is kept between calls, so a fresher present figure always counts. */
export async function readWeek(survey: Survey, resource: Resource, metric?: Metric): Promise<Week | Unread> {
  const what = `the history of ${survey.namesOf([resource])}`;
  const about = { source: "history" as const, resources: [resource], what };
  const week = await survey.attempt(about, readHistory(survey, resource, keyOf(resource, metric), { ...WEEK, metric }));
  if (!week) return "unavailable";
  const levelsIn = (history: History): Point[] =>
    inPresentSize(history, resource.disk?.total, sharesFreeSpace(resource));
  const disk = levelsIn(week);
  const months = needsMonths(resource, disk, survey.now) ? await readMonths(survey, resource) : undefined;
  return { disk, months: months ? levelsIn(months) : [], memory: week.memory };
}

/** They cost another request, so a store that has room and grows slowly does without. */
export function needsMonths(resource: Resource, week: Point[], now: number): boolean {
  if (!isStore(resource) || !resource.disk) return false;
  const {
    pattern,
    peakPercent = 0,
    daysUntilFull = Infinity,
  } = forecast(week, { time: now, value: resource.disk.percent });
  return pattern !== undefined || peakPercent >= TIGHT || daysUntilFull * DAY <= DAYS_KEPT_FOR;
}

/** The months can change a verdict, so it is a gap if Pulse has them and they are not read. */
async function readMonths(survey: Survey, resource: Resource): Promise<History | undefined> {
  const key = `the months of ${resource.id}`;
  const known = survey.reads.peek<History>(key);
  if (known || survey.reads.peek(GIVES_MONTHS) === false) return known;
  const about = {
    source: "history" as const,
    resources: [resource],
    what: `the earlier months of ${survey.namesOf([resource])}`,
  };
  if (mayReadMore(survey)) return survey.attempt(about, readMonthsIfGiven(survey, resource, key));
  survey.note({
    ...about,
    code: "skipped",
    why: "This minute's requests, or the time, ran out first. Ask again in a minute.",
  });
  return undefined;
}

async function readMonthsIfGiven(survey: Survey, resource: Resource, key: string): Promise<History | undefined> {
  const read = (): Promise<History | undefined> =>
    readHistory(survey, resource, key, ALL_DAYS).catch((error) =>
      needsLicence(error) ? undefined : Promise.reject(error),
    );
  // One store asks for all, so that a Pulse that refuses is not asked once for each.
  const areGiven = await survey.share({
    key: GIVES_MONTHS,
    isPast: true,
    keepFor: () => KEEP_WEEK_FOR,
    read: async () => (await read()) !== undefined,
  });
  return areGiven ? read() : undefined;
}

function readHistory(survey: Survey, resource: Resource, key: string, query: SeriesQuery): Promise<History> {
  const { clock, api } = survey;
  return survey.share({
    key,
    isPast: true,
    keepFor: () => KEEP_WEEK_FOR,
    async read(limits): Promise<History> {
      const { series, end = clock.now() } = await fetchSeries(api, resource, query, limits);
      // Pulse's clock may differ from this one.
      const skew = end - clock.now();
      const seriesOf = (metric: string): Series =>
        (series.get(metric) ?? []).map(({ time, value, peak, low, from, to }) => {
          return { time: time - skew, value, peak, low, from: from - skew, to: to - skew };
        });
      return { used: seriesOf("disk"), size: seriesOf("total"), free: seriesOf("avail"), memory: seriesOf("memory") };
    },
  });
}
