// Which way a metric is going over a period. Neither noise nor the time of day at which the period ends may decide it.

import {
  interquartileRange,
  linearRegression,
  linearRegressionLine,
  quantile,
  rootMeanSquare,
} from "simple-statistics";
import { groupBy } from "../../base/lists.ts";
import { mean, median } from "../../base/numbers.ts";
import { DAY, HOUR } from "../../base/time.ts";
import { type Point, pairs, valuesOf } from "../model/series.ts";

export const TRENDS = ["rising", "falling", "flat", "daily_cycle", "unknown"] as const;
type Trend = (typeof TRENDS)[number];

/** A change counts once it is this many times what noise alone would typically give. */
const BEYOND_CHANCE = 4;
/** The ends of a period are short, so a shift between them must be this many times the least change that counts. */
const CLEAR_SHIFT = 4;
/** With fewer samples at each end, noise alone would often put one end above the other. */
const FEWEST_TO_COMPARE = 8;
/** Pulse's history of two days ends up to three hours ago. */
const TWO_DAYS = 2 * DAY - 4 * HOUR;
/** The time of day must explain this share of the variance for a metric to have a daily cycle. */
const CYCLE_SHARE = 0.45;

/** `points` are oldest first. A change of less than `least` is never a trend. */
export function trendOf(points: Point[], least: number): Trend {
  if (points.length < 3) return "unknown";
  const [early, late] = endsToCompare(points);
  const change = meanOf(late) - meanOf(early);
  const chance = scatterOf(points) * Math.sqrt(1 / early.length + 1 / late.length);
  const isClear = Math.abs(change) > Math.max(least, BEYOND_CHANCE * chance);
  const direction = change > 0 ? "rising" : "falling";

  const swing = dailySwingOf(points);
  if (swing > 2 * least) {
    // A quiet weekend lowers the mean too, but by less than the daily swing, and not on every day.
    const outgrowsCycle = Math.abs(change) > 0.75 * swing || movesEveryDay(points, change);
    return isClear && outgrowsCycle ? direction : "daily_cycle";
  }
  if (isOverADay(points)) return isClear ? direction : "flat";
  if (isClear && !endsWhereItBegan(points, change)) return direction;
  const shift = shiftBetweenEnds(points);
  if (Math.abs(shift) < CLEAR_SHIFT * least) return "flat";
  return shift > 0 ? "rising" : "falling";
}

/**
 * How far the last eighth lies from the first, if the two are clearly apart, and else 0.
 * This finds a shift of level that bursts in between would drown, and one that came late.
 */
function shiftBetweenEnds(points: Point[]): number {
  const count = Math.floor(points.length / 8);
  if (count < FEWEST_TO_COMPARE) return 0;
  const [first, last] = [valuesOf(points.slice(0, count)), valuesOf(points.slice(-count))];
  const isAbove = (high: number[], low: number[]): boolean => quantile(high, 0.15) > quantile(low, 0.85);
  const shift = median(last) - median(first);
  // The ends of a daily cycle differ too, but each of them is on a slope.
  const areBothLevel = Math.abs(shift) > BEYOND_CHANCE * Math.max(interquartileRange(first), interquartileRange(last));
  const areApart = isAbove(first, last) || isAbove(last, first);
  return areBothLevel || (areApart && !endsWhereItBegan(points, shift)) ? shift : 0;
}

function meanOf(points: Point[]): number {
  return mean(valuesOf(points));
}

function boundsOf(points: Point[]): [first: number, last: number] {
  return [points[0]?.time ?? 0, points.at(-1)?.time ?? 0];
}

function isOverADay(points: Point[]): boolean {
  const [first, last] = boundsOf(points);
  return last - first >= DAY + 2 * HOUR;
}

/** The first and the last third. Beyond a day, it is two stretches with the same times of day, so that a cycle cancels. */
function endsToCompare(points: Point[]): [Point[], Point[]] {
  const third = Math.floor(points.length / 3);
  if (!isOverADay(points)) return [points.slice(0, third), points.slice(-third)];
  const [first, last] = boundsOf(points);
  const span = last - first;
  const length = span < 2 * DAY ? span - DAY : DAY * Math.max(1, Math.floor(span / DAY / 3));
  return [points.filter(({ time }) => time < first + length), points.filter(({ time }) => time > last - length)];
}

/** The standard deviation around the straight line that fits best. */
function scatterOf(points: Point[]): number {
  const [start] = boundsOf(points);
  const line = linearRegressionLine(linearRegression(points.map(({ time, value }) => [time - start, value])));
  return rootMeanSquare(points.map(({ time, value }) => value - line(time - start)));
}

/** So it is with one turn of a daily cycle, and with a burst that is over. */
function endsWhereItBegan(points: Point[], change: number): boolean {
  const count = Math.ceil(points.length / 40);
  const fromEndToEnd = meanOf(points.slice(-count)) - meanOf(points.slice(0, count));
  return Math.sign(change) * fromEndToEnd < Math.abs(change) / 2;
}

/** How far the busiest hours of the day are above the quietest. It is 0 if the metric has no daily cycle. */
function dailySwingOf(points: Point[]): number {
  const [first, last] = boundsOf(points);
  if (last - first < TWO_DAYS) return 0;
  const deviations = points.map(({ time, value }) => {
    const dayBegins = Math.min(Math.max(first, time - DAY / 2), last - DAY);
    const day = points.filter((other) => other.time >= dayBegins && other.time < dayBegins + DAY);
    return { time, value: value - meanOf(day) };
  });
  const byTimeOfDay = [...groupBy(deviations, ({ time }) => Math.floor((time % DAY) / HOUR)).values()];
  const squares = (values: number[]): number => values.reduce((total, value) => total + value ** 2, 0);
  const unexplained = squares(byTimeOfDay.flatMap((same) => same.map(({ value }) => value - meanOf(same))));
  // Each time of day's own mean explains a little even of pure noise, which the degrees of freedom allow for.
  const variance = squares(deviations.map(({ value }) => value)) / points.length;
  const share = 1 - unexplained / (points.length - byTimeOfDay.length) / variance;
  const levels = byTimeOfDay.map(meanOf);
  return share >= CYCLE_SHARE ? Math.max(...levels) - Math.min(...levels) : 0;
}

function movesEveryDay(points: Point[], change: number): boolean {
  const [first] = boundsOf(points);
  const days = [...groupBy(points, ({ time }) => Math.floor((time - first) / DAY)).values()];
  const wholeDays = days.slice(0, -1).map(meanOf);
  return wholeDays.length >= 4 && pairs(wholeDays).every(([before, after]) => (after - before) / change > 0.05);
}
