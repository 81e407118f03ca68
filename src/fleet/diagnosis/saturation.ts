// When a CPU or a memory ran out, and how unusual that was.

import { distinct } from "../../base/lists.ts";
import { round, sum } from "../../base/numbers.ts";
import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import {
  instant,
  lengthOf,
  meanIn,
  overlap,
  type Period,
  peakIn,
  periodsWhere,
  quantile,
  type Sample,
  type Series,
  within,
} from "../model/series.ts";
import { type Question, recurrences, STRENGTH } from "./cause.ts";
import { covers, type Load, SHORTEST_SATURATION, SLUMP, usualIn } from "./load.ts";

export const GAUGE_NAMES = { cpu: "CPU", memory: "memory" };

/** In points. A memory must have risen by this much to have run out, since one that is always full is usually a cache. */
const MEMORY_RISE = 10;
/** In points. Only a peak that is this far above the quiet level can be told from an hour of ordinary ups and downs. */
const BURST = 30;
const LONGEST_BREAK = 5 * MINUTE;

export interface Saturation {
  period: Period;
  recurs: Period[] | undefined;
}

/** The times that bear on the question in which a gauge was at `limit` percent or above. */
export function findSaturations(question: Question, load: Load, gauge: "cpu" | "memory", limit: number): Saturation[] {
  const { period, moment, includesDaily, now } = question;
  const series = load[gauge];
  const quiet = quietLevel(series);
  const level = gauge === "memory" ? Math.max(limit, quiet + MEMORY_RISE) : limit;
  const isAtLimit = (sample: Sample): boolean =>
    sample.value >= level || timeAt(level, sample, quiet) >= 1.5 * SHORTEST_SATURATION;
  const all = periodsWhere(series, isAtLimit, LONGEST_BREAK).map((each) => widened(each, series, (level + quiet) / 2));
  const lasting = all.filter((each) => lengthOf(each) >= SHORTEST_SATURATION);

  const isAtMoment = (each: Period): boolean =>
    lengthOf(each) > SHORTEST_SATURATION / 2 && overlap(each, instant(moment ?? now)) >= -3 * MINUTE;
  // The hour before the last day reaches a moment into it.
  const inPeriod = all.filter((each) => overlap(each, period) > MINUTE && (lasting.includes(each) || isAtMoment(each)));
  const daily = includesDaily ? lasting.findLast((each) => recurrences(each, lasting)) : undefined;
  return distinct([...inPeriod, daily]).map((each) => ({ period: each, recurs: recurrences(each, lasting) }));
}

/** Whether the readings show that a gauge with no saturation did stay below its limit. If they cannot, that is noted. */
export function stayedBelow(
  { survey, period, now }: Question,
  load: Load,
  gauge: "cpu" | "memory",
  limit: number,
): boolean {
  const { resource, [gauge]: series } = load;
  const wholeDays = within(series, period).filter((sample) => lengthOf(sample) > DAY / 2);
  const peak = peakIn(wholeDays, period) ?? 0;
  if (peak >= limit) {
    const what = `the ${GAUGE_NAMES[gauge]} of ${resource.name}`;
    const why = `It reached ${round(peak, 0)}% that day. Beyond a week, Pulse keeps only one value a day.`;
    survey.note({ source: "history", code: "missing", resources: [resource], what, why });
  }
  // The row may be ahead of the history.
  const present = period.to === now ? (resource.usage[gauge] ?? 0) : 0;
  return covers(series, period) && Math.max(peak, present, usualIn(series, period) ?? 0) < limit;
}

/**
 * The share of all its time at such a level that fell in this period. It is 1 for a load that the resource has never
 * had before, and a seventh for one that it has each day of the week.
 */
export function rarityOf(series: Series, period: Period): number {
  const quiet = quietLevel(series);
  const level = quiet + 0.9 * ((meanIn(series, period) ?? quiet) - quiet);
  const elsewhere = series.filter((sample) => overlap(sample, period) <= 0);
  return lengthOf(period) / (lengthOf(period) + sum(elsewhere.map((sample) => timeAt(level, sample, quiet))));
}

/** `traffic` is the share of its usual traffic that the subject had meanwhile. */
export function strengthOfSaturation(rarity: number, traffic: number | undefined): number {
  if (traffic !== undefined && traffic <= SLUMP) return STRENGTH.hurt;
  return rarity >= 0.5 ? STRENGTH.starved : STRENGTH.crowded;
}

/** The median would take full load as usual for a guest that is busy half the week. */
export function quietLevel(series: Series): number {
  return quantile(series, 0.25) ?? 0;
}

/** For how long a sample was at `level`. Of an hour, Pulse keeps the mean and the peak, which together tell that. */
function timeAt(level: number, sample: Sample, quiet: number): number {
  const { value, peak } = sample;
  const length = lengthOf(sample);
  if (value >= level) return length;
  const isHourWithBurst = length > HOUR / 2 && length <= 2 * HOUR && peak >= Math.max(level, quiet + BURST);
  return isHourWithBurst ? (length * Math.max(0, value - quiet)) / (peak - quiet) : 0;
}

/** The sample in which a saturation begins or ends is only partly at the limit. It counts if it is so for half its time. */
function widened(period: Period, series: Series, halfway: number): Period {
  const edges = series.filter(
    (sample) => sample.value >= halfway && lengthOf(sample) < HOUR / 2 && overlap(sample, period) > -MINUTE,
  );
  return { from: Math.min(period.from, edges[0]?.from ?? Infinity), to: Math.max(period.to, edges.at(-1)?.to ?? 0) };
}
