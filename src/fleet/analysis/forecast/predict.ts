// When a store fills up. A straight line through its history gets most real stores wrong, because they are pruned,
// cleaned, resized and filled in steps. So the level that a forecast starts from and the growth that it adds are
// found apart, and both from peaks: a store is full when its peak is, not its mean.

import { median } from "../../../base/numbers.ts";
import { DAY } from "../../../base/time.ts";
import { FULL } from "../../model/limits.ts";
import { type Point, pairs, valuesOf } from "../../model/series.ts";
import { type Cycle, cycleOf, isPrunedDaily } from "./cycle.ts";
import { between, dailyPeaks, highest, rise, spanOf, stepOf, toleranceOf } from "./levels.ts";
import { surgeOf, trendOf } from "./trend.ts";

export const MIN_FORECAST_DAYS = 3;
/** History that ended longer ago than this says little about today. */
const OLDEST_END = 2 * DAY;
/** In percentage points a day. With less growth than this, even a half-full store lasts for over a decade. */
const MIN_GROWTH = 0.01;
/** A single jump in a week of history may be a weekly one, so the next is expected within this many days. */
const JUMP_DAYS = 7;
/**
 * A present level this many points above or below the whole week is not described by that week: the history is of
 * something else, or something has just happened. A clean-up is common and leaves the growth as it was, so it gets more.
 */
const [FAR_ABOVE, FAR_BELOW] = [20, 30];

/** Less than this shows nothing twice that a week does not. */
const SHORTEST_MONTHS = 14 * DAY;
/** In days. Months differ in length, and a daily peak is dated only to the day. */
const LATEST_PRUNE = 3;

export const FORECASTS = ["full", "filling", "cycle", "not_growing", "too_little_history", "no_data"] as const;
export const PATTERNS = ["surge", "steps", "jump", "cycle", "prune_overdue", "unlike_history"] as const;

export interface Forecast {
  forecast: (typeof FORECASTS)[number];
  daysUntilFull?: number;
  growthPercentPerDay?: number;
  /** The level that the forecast starts from: the present one, or the peak that it will reach again. */
  peakPercent?: number;
  pattern?: (typeof PATTERNS)[number];
  jumpPercent?: number;
  cycleDays?: number;
  prunesSeen?: number;
  daysUntilFullIfNotPruned?: number;
}

/**
 * `history` is the last week, oldest first. `present` is the latest reading, which outranks it. Days count from `now`.
 * `months` has the daily peaks of a longer time, where Pulse gives them.
 */
export function forecast(history: Point[], present: Point, now = present.time, months: Point[] = []): Forecast {
  if (present.value >= FULL) return { forecast: "full", daysUntilFull: 0 };
  const last = history.at(-1);
  if (!last) return { forecast: "no_data" };
  const step = stepOf(history);
  const isEnough = history.length > MIN_FORECAST_DAYS && spanOf(history) + 1.5 * step > MIN_FORECAST_DAYS * DAY;
  if (!isEnough || now - Math.min(last.time, present.time) > OLDEST_END) return { forecast: "too_little_history" };
  const percents = valuesOf(history);
  const unlikeHistory = { forecast: "too_little_history", pattern: "unlike_history" } as const;
  const above = present.value - Math.max(...percents);
  if (above > FAR_ABOVE) return { ...unlikeHistory, jumpPercent: above };
  if (Math.min(...percents) - present.value > FAR_BELOW) return unlikeHistory;
  const ofWeek = fromPresent(history, present);
  const result = fromMonths(months, present, ofWeek) ?? ofWeek;
  const { daysUntilFull: days } = result;
  return days ? { ...result, daysUntilFull: Math.max(0, days - Math.max(0, now - present.time) / DAY) } : result;
}

function fromPresent(history: Point[], present: Point): Forecast {
  const [last, step] = [history.at(-1) as Point, stepOf(history)];
  const levels =
    present.time - last.time > step / 2
      ? [...history, present]
      : history.with(-1, { time: last.time, value: Math.max(last.value, present.value) });
  const tolerance = toleranceOf(history);
  const lastPeak = highest(between(levels, (levels.at(-1) ?? last).time - DAY + step / 2, Infinity))?.value ?? 0;
  const cleaned = peakAfterCleanUp(levels, present, DAY, lastPeak, tolerance);
  // A clean-up may have come before that day reached its peak, so the last day is then left out.
  const peaks = isPrunedDaily(levels, tolerance) ? dailyPeaks(levels).slice(0, cleaned ? -1 : undefined) : levels;
  if (peaks.length < MIN_FORECAST_DAYS) return { forecast: "too_little_history" };
  const peakTolerance = Math.max(tolerance, toleranceOf(peaks));

  const cycle = cycleOf(peaks, peakTolerance);
  // In a store that is pruned every night, a single fall of the daily peaks is a clean-up and no cycle.
  if (cycle && (cycle.prunes > 1 || peaks === levels)) return ofCycle(cycle, levels, present, tolerance);

  const level = cleaned ?? lastPeak;
  if (level >= FULL) return { forecast: "filling", daysUntilFull: 1, peakPercent: level, pattern: "cycle" };
  const { growth, stepped, jump } = trendOf(peaks, peakTolerance);
  const surge = surgeOf(levels, tolerance) ?? 0;
  if (surge > 1.25 * Math.max(0, growth)) return { ...project(level, surge), pattern: "surge" };
  const steady = project(level, growth);
  if (!jump) return { ...steady, ...(stepped && { pattern: "steps" }) };
  const isOneJumpAway = level + jump >= FULL && (steady.daysUntilFull ?? Infinity) > JUMP_DAYS;
  return {
    ...steady,
    ...(isOneJumpAway && { forecast: "filling", daysUntilFull: JUMP_DAYS }),
    pattern: "jump",
    jumpPercent: jump,
  };
}

/**
 * A week knows best how fast a store grows now. But it cannot tell a monthly prune from steady growth, or a weekly step
 * from a single jump. Gives `undefined` where the months add nothing to `ofWeek`.
 */
function fromMonths(months: Point[], present: Point, ofWeek: Forecast): Forecast | undefined {
  const { pattern, prunesSeen = 0, daysUntilFull = Infinity, peakPercent = present.value } = ofWeek;
  const isClear = pattern === "surge" || pattern === "prune_overdue" || prunesSeen > 1 || peakPercent >= FULL;
  if (isClear || spanOf(months) < SHORTEST_MONTHS) return undefined;
  const today = { time: present.time, value: prunesSeen > 0 ? present.value : peakPercent };
  const levels = [...months.filter(({ time }) => time < present.time), today];
  const tolerance = toleranceOf(months);

  const cycle = cycleOf(levels, tolerance);
  if (cycle && cycle.prunes >= Math.max(2, Math.floor(spanOf(levels) / cycle.period))) {
    // A store may now grow faster than in its earlier cycles, and fill before the prune.
    const daysUntilPrune = (cycle.peak.time + cycle.period - present.time) / DAY;
    const isPrunedInTime = daysUntilPrune > -LATEST_PRUNE && daysUntilPrune < daysUntilFull;
    return isPrunedInTime ? ofCycle(cycle, levels, today, tolerance) : undefined;
  }
  const { growth, stepped } = trendOf(levels, tolerance);
  if (stepped && growth > (ofWeek.growthPercentPerDay ?? 0))
    return { ...project(today.value, growth), pattern: "steps" };
  // With no prune before it, the week's single fall was a clean-up by hand.
  return prunesSeen === 1 && (cycle?.prunes ?? 0) <= 1 && growth >= MIN_GROWTH
    ? project(today.value, growth)
    : undefined;
}

function project(level: number, growth: number): Forecast {
  const figures = { growthPercentPerDay: growth, peakPercent: level };
  if (growth < MIN_GROWTH) return { forecast: "not_growing", ...figures };
  return { forecast: "filling", daysUntilFull: Math.max(0, FULL - level) / growth, ...figures };
}

function ofCycle(cycle: Cycle, levels: Point[], present: Point, tolerance: number): Forecast {
  const { period, prunes, peak, growth, climb } = cycle;
  const facts = { cycleDays: period / DAY, prunesSeen: prunes };
  const sincePeak = (present.time - peak.time) / DAY;
  const expected = peak.value + Math.max(0, growth) * sincePeak;
  const unpruned = project(present.value, Math.max(climb, surgeOf(levels, tolerance) ?? 0));
  if (present.value > expected + tolerance + climb / 4) return { ...unpruned, pattern: "prune_overdue", ...facts };
  const level = Math.max(present.value, peakAfterCleanUp(levels, present, period, expected, 2 * tolerance) ?? expected);
  const byPeaks = project(level, growth);
  return {
    ...byPeaks,
    // A peak of 100% is a store that fills before each prune.
    ...(level >= FULL ? unpruned : byPeaks.forecast === "not_growing" && { forecast: "cycle" }),
    pattern: "cycle",
    ...facts,
    daysUntilFullIfNotPruned: unpruned.daysUntilFull,
  };
}

/**
 * If space has been freed since `peak`, the next peak will be lower. This estimates it as the present level, plus what
 * earlier periods added between this point and their peak. It gives `undefined` unless that is clearly below `peak`.
 */
function peakAfterCleanUp(
  levels: Point[],
  present: Point,
  period: number,
  peak: number,
  tolerance: number,
): number | undefined {
  const step = stepOf(levels);
  const swings = Array.from({ length: Math.floor(spanOf(levels) / period) }, (_, index) => {
    const time = present.time - (index + 1) * period;
    const then = valuesOf(between(levels, time - step, time + step));
    const tops = [time, time + period].map((end) => highest(between(levels, end - period, end)));
    // In a growing store the peak before this point is the lower one, but the history may not reach back to it.
    const top = time - period >= (levels[0]?.time ?? 0) ? tops[0] : tops[1];
    return (top?.value ?? Number.NaN) - Math.min(...then);
  }).filter(Number.isFinite);
  const level = present.value + Math.max(0, median(swings));
  // The present is one reading while each level is the peak of a bucket, so allow for the growth of two buckets.
  return level < peak - tolerance - 2 * Math.abs(median(pairs(levels).map(rise))) ? level : undefined;
}
