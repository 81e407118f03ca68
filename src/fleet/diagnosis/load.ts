// The load of one resource over time, and what is usual for it.

import { mapConcurrently } from "../../base/concurrently.ts";
import { round } from "../../base/numbers.ts";
import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import type { Resource } from "../model/resource.ts";
import {
  added,
  extended,
  gapsIn,
  lengthOf,
  meanIn,
  overlap,
  type Period,
  peakIn,
  quantile,
  type Series,
  within,
} from "../model/series.ts";
import type { Predecessor } from "../read/replacements.ts";
import { ALL_DAYS, HOURS_KEPT_FOR, readSeries, type SeriesQuery } from "../read/series.ts";
import type { Survey } from "../read/survey.ts";

/** A day's history ends up to 20 minutes before the present, so the last hour is read apart. */
export const LAST_HOUR: SeriesQuery = { range: "1h", maxPoints: 20 };
export const LAST_DAY: SeriesQuery = { range: "24h", maxPoints: 480 };
export const LAST_WEEK: SeriesQuery = { range: "7d", maxPoints: 168 };

/** A shorter burst is ordinary work, unless it was asked about or is going on now. A longer gap may hide one. */
export const SHORTEST_SATURATION = 10 * MINUTE;
/** In bytes a second. Less traffic than this comes and goes for no reason. */
export const LEAST_TRAFFIC = 20_000;
/** A guest that kept this share of its usual traffic shows no sign of having been slowed. */
export const UNHURT = 0.8;
/** A fall of the traffic to this share is a slump, which does not happen by chance. */
export const SLUMP = 0.55;

/** The load of each costs three requests. */
const MAX_PREDECESSORS = 3;

export type Gauge = "cpu" | "memory" | "disk";

/** `disk` and `traffic` are in bytes a second, in both directions together. */
export type Load = { resource: Resource } & Record<Gauge | "traffic", Series>;

/** The last week in as much detail as Pulse has, and the days before it if the period needs them. */
export async function readLoad(survey: Survey, resource: Resource, period: Period): Promise<Load> {
  const queries = [LAST_DAY, LAST_HOUR, LAST_WEEK, ...(isBeyondWeek(period, survey.now) ? [ALL_DAYS] : [])];
  return joined(resource, await Promise.all(queries.map((query) => readRange(survey, resource, query))));
}

/** The same with the load of the containers that it has replaced, where Pulse still says what that is kept under. */
export async function readWholeLoad(
  survey: Survey,
  resource: Resource,
  period: Period,
  past: Promise<{ predecessors: Predecessor[] }>,
): Promise<Load> {
  const [own, { predecessors }] = await Promise.all([readLoad(survey, resource, period), past]);
  const known = predecessors.filter(({ containerId }) => containerId).slice(0, MAX_PREDECESSORS);
  const earlier = await mapConcurrently(known, ({ id, containerId }) => {
    const metricsTarget = { resourceType: resource.type, resourceId: containerId };
    return readLoad(survey, { ...resource, id, row: { ...resource.row, metricsTarget } }, period);
  });
  const newestFirst = earlier.sort((a, b) => (b.cpu.at(-1)?.time ?? 0) - (a.cpu.at(-1)?.time ?? 0));
  return joined(resource, [own, ...newestFirst]);
}

function joined(resource: Resource, loads: Load[]): Load {
  const whole = (metric: Gauge | "traffic"): Series => loads.map((load) => load[metric]).reduce(extended);
  return { resource, cpu: whole("cpu"), memory: whole("memory"), disk: whole("disk"), traffic: whole("traffic") };
}

/** A failure is noted as unchecked, and gives empty series. */
export async function readRange(survey: Survey, resource: Resource, query: SeriesQuery): Promise<Load> {
  const about = { source: "history" as const, what: `the history of ${resource.name}`, resources: [resource] };
  const read = await survey.attempt(about, readSeries(survey, resource, query));
  const of = (metric: string): Series => read?.series.get(metric) ?? [];
  const [disk, traffic] = [added(of("diskread"), of("diskwrite")), added(of("netin"), of("netout"))];
  return { resource, cpu: of("cpu"), memory: of("memory"), disk, traffic };
}

/** The most detailed range that has both a period and some time before it. */
export function rangeFor(period: Period, now: number): SeriesQuery {
  if (now - period.from <= 45 * MINUTE) return LAST_HOUR;
  if (now - period.from <= DAY) return LAST_DAY;
  return isBeyondWeek(period, now) ? ALL_DAYS : LAST_WEEK;
}

export function isBeyondWeek({ from }: Period, now: number): boolean {
  return now - from > HOURS_KEPT_FOR;
}

/** The parts of a period of which Pulse has no readings, if they are long enough to hide something. */
export function unmeasured(series: Series, period: Period): Period[] {
  return gapsIn(series, period, Math.min(SHORTEST_SATURATION, Math.max(5 * MINUTE, lengthOf(period) / 4)));
}

export function covers(series: Series, period: Period): boolean {
  return within(series, period).length > 0 && unmeasured(series, period).length === 0;
}

export function usualIn(series: Series, period: Period): number | undefined {
  return quantile(within(series, period), 0.5);
}

/** What was usual just before and after a period, or else at any other time. */
export function usualAround(series: Series, period: Period): number | undefined {
  const outside = series.filter((sample) => overlap(sample, period) <= 0);
  // Further away, another time of day or another incident would pass for usual.
  const reach = Math.min(3 * HOUR, Math.max(HOUR, lengthOf(period)));
  const around = { from: period.from - reach, to: period.to + reach };
  return usualIn(outside, around) ?? quantile(outside, 0.5);
}

/** Such as "about 12%, at most 40%". */
export function levelsInWords(series: Series, period: Period, ofWhat = ""): string {
  return `about ${round(usualIn(series, period), 0)}%${ofWhat}, at most ${round(peakIn(series, period), 0)}%`;
}

/** The share of its usual traffic that it had. Absent if it has too little for a fall to show, or none was measured. */
export function trafficKept({ traffic }: Load, period: Period): number | undefined {
  const [during, usual = 0] = [meanIn(traffic, period), usualAround(traffic, period)];
  return during === undefined || usual < LEAST_TRAFFIC ? undefined : during / usual;
}
