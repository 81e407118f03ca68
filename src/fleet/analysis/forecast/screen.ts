// Pulse's charts give the week of a whole fleet in a few requests, but roughly: they have no peaks, and a guest has one
// point in five hours. So they only clear what is far from running out. All the rest is judged by its own history.

import { DAY, HOUR } from "../../../base/time.ts";
import { FULL, TIGHT } from "../../model/limits.ts";
import { type Point, pairs, valuesOf } from "../../model/series.ts";
import { between, spanOf, toleranceOf } from "./levels.ts";
import { memoryTrend } from "./memory.ts";
import { forecast } from "./predict.ts";

/** What could be full within this many days, at its fastest pace, is in doubt. The checks raise an alarm at 7. */
const DAYS_AT_FASTEST = 9;
/** So is a disk whose rough forecast is within this many days. The checks begin to watch one at 30. */
const DAYS_BY_FORECAST = 45;
/** A pace is measured over no less than this, because the shortest surge that a forecast knows lasts as long. */
const SHORTEST_SURGE = 6 * HOUR;
/** A rough week that ends longer ago than this may lack what matters most. */
const OLDEST_END = DAY / 2;
/** Pulse keeps this much in its memory, and draws a chart from that alone when it fails to read its store. */
const KEPT_IN_MEMORY = DAY;
/** A point is the mean of an hour, which shows a burst of five minutes at a twelfth of its height. */
const FLATTENING = 12;

/** Gives the days in which a disk could be full at worst, or `undefined` if its rough week clears it. */
export function doubtAboutDisk(rough: Point[], present: Point): number | undefined {
  if (!isUsable(rough, present)) return daysWithoutHistory(present);
  const levels = [...rough, present];
  const peak = Math.max(...valuesOf(levels));
  const pace = Math.max(latestPace(rough, present), largestGain(levels, 2 * DAY) / 2);
  const days = daysAt(pace, peak);
  if (days <= DAYS_AT_FASTEST || peak >= TIGHT) return days;
  const noise = toleranceOf(rough);
  if (highestBurst(rough, noise) >= FULL) return days;
  // A surge of some hours is too few points for the rough forecast to see it.
  if (daysAt(latestPace(rough, present, noise / 2), peak) <= DAYS_BY_FORECAST) return days;
  const { daysUntilFull = Infinity, pattern } = forecast(rough, present);
  return daysUntilFull <= DAYS_BY_FORECAST || pattern === "unlike_history" ? Math.min(days, daysUntilFull) : undefined;
}

/** The same for a guest's memory. It leaks only if it has lately been higher than it stayed for long before. */
export function doubtAboutMemory(rough: Point[], present: Point): number | undefined {
  if (!isUsable(rough, present)) return daysWithoutHistory(present);
  const lastDay = [...between(rough, present.time - DAY, Infinity), present];
  const peak = Math.max(...valuesOf(lastDay));
  const earlier = pairs(between(rough, -Infinity, present.time - DAY));
  const heldBefore = Math.max(0, ...earlier.map(([one, next]) => Math.min(one.value, next.value)));
  // Memory that was near the top before may have run out then too.
  const mayBeNewHigh = peak > heldBefore || heldBefore >= TIGHT;
  const pace = Math.max(latestPace(rough, present), peak - heldBefore);
  const { daysUntilFull = Infinity } = memoryTrend(rough, present);
  const days = Math.min(daysUntilFull, mayBeNewHigh ? daysAt(pace, peak) : Infinity);
  return days <= DAYS_AT_FASTEST ? days : undefined;
}

function isUsable(rough: Point[], present: Point): boolean {
  return spanOf(rough) > KEPT_IN_MEMORY && Math.abs(present.time - (rough.at(-1)?.time ?? 0)) <= OLDEST_END;
}

/** It only puts those in order that have no rough week: the fullest first, at an ordinary two points a day. */
function daysWithoutHistory(present: Point): number {
  return daysAt(2, present.value);
}

function daysAt(pace: number, level: number): number {
  if (level >= FULL) return 0;
  return pace > 0 ? (FULL - level) / pace : Infinity;
}

/** In points a day: the fastest rise from any level of the last two days up to now, if it is more than `noise`. */
function latestPace(rough: Point[], present: Point, noise = 0): number {
  // The present is one reading, which may be low by chance.
  const level = Math.max(present.value, rough.at(-1)?.value ?? 0);
  const paces = between(rough, present.time - 2 * DAY, Infinity)
    .filter(({ value }) => level - value > noise)
    .map(({ time, value }) => ((level - value) / Math.max(SHORTEST_SURGE, present.time - time)) * DAY);
  return Math.max(0, ...paces);
}

/** How high the disk may have been in an hour that stands out from the points on both sides of it. */
function highestBurst(rough: Point[], noise: number): number {
  const heights = pairs(pairs(rough)).map(([[before, point], [, after]]) => {
    const around = Math.max(before.value, after.value);
    return point.value - around > noise ? around + FLATTENING * (point.value - around) : 0;
  });
  return Math.max(0, ...heights);
}

/** The most that the level has risen within any period of this length. */
function largestGain(levels: Point[], length: number): number {
  let [gain, first] = [0, 0];
  for (const [index, { time, value }] of levels.entries()) {
    while (time - (levels[first]?.time ?? time) > length) first++;
    for (const before of levels.slice(first, index)) gain = Math.max(gain, value - before.value);
  }
  return gain;
}
