// The levels of a store or a memory, in percent used.

import { median } from "../../../base/numbers.ts";
import { DAY, HOUR } from "../../../base/time.ts";
import { type Point, pairs } from "../../model/series.ts";

/** A change of less than this many points is never an event, however quiet the series. */
const SMALLEST_EVENT = 0.5;
/** A longer silence may hide a peak. */
export const LONGEST_GAP = 6 * HOUR;

export function spanOf(levels: Point[]): number {
  return (levels.at(-1)?.time ?? 0) - (levels[0]?.time ?? 0);
}

/** The usual time from one level to the next. */
export function stepOf(levels: Point[]): number {
  return median(pairs(levels).map(spanOf));
}

export function rise([from, to]: [Point, Point]): number {
  return to.value - from.value;
}

/** In points a day. */
export function rate(pair: [Point, Point]): number {
  return (rise(pair) / spanOf(pair)) * DAY;
}

/** The levels after `from`, up to and including `to`. */
export function between(levels: Point[], from: number, to: number): Point[] {
  return levels.filter(({ time }) => time > from && time <= to);
}

export function highest(levels: Point[]): Point | undefined {
  return levels.toSorted((a, b) => b.value - a.value || b.time - a.time)[0];
}

/** The level nearest to `time`, if there is one within `slack`. */
export function levelAt(levels: Point[], time: number, slack: number): Point | undefined {
  const distance = (level: Point): number => Math.abs(level.time - time);
  return levels.filter((level) => distance(level) <= slack).sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * The smallest change that is no noise: six standard deviations. They are estimated from how far a change usually
 * lies from the median change, or from the next one if that is less, as in a smooth wave. Neither counts growth, or
 * the odd step or prune.
 */
export function toleranceOf(levels: Point[]): number {
  const rates = pairs(levels).map(rate);
  const usual = median(rates);
  // The divisors are what each median comes to for normal noise with a deviation of 1.
  const fromUsual = median(rates.map((one) => Math.abs(one - usual))) / 0.954;
  const fromNext = median(pairs(rates).map(([one, next]) => Math.abs(next - one))) / 1.652;
  return Math.max(SMALLEST_EVENT, (6 * Math.min(fromUsual, fromNext) * stepOf(levels)) / DAY || 0);
}

/** The peak of each 24 hours, counted back from the last level. A day with a long gap may lack it, and is left out. */
export function dailyPeaks(levels: Point[]): Point[] {
  const step = stepOf(levels);
  // Half a step of slack keeps a level that is a moment late in its own day.
  const end = (levels.at(-1)?.time ?? 0) + step / 2;
  const days = Math.floor((spanOf(levels) + 1.5 * step) / DAY);
  return Array.from({ length: days }, (_, index) => end - (days - 1 - index) * DAY).flatMap((time) => {
    const day = between(levels, time - DAY, time);
    const times = [time - DAY, ...day.map((level) => level.time), time];
    const peak = highest(day);
    const isWhole = pairs(times).every(([from, to]) => to - from <= Math.max(LONGEST_GAP, 2 * step));
    return peak && isWhole ? [{ time: time - step / 2, value: peak.value }] : [];
  });
}
