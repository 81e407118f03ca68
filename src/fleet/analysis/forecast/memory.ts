// Memory rises for many harmless reasons. It is a leak only if it rose throughout the last hours or days, is higher
// than it has been all week, and is not slowing to a halt. docs/answers.md has the method, and
// docs/performance.md its score.

import { highest } from "../../../base/lists.ts";
import { mean, median } from "../../../base/numbers.ts";
import { DAY, HOUR } from "../../../base/time.ts";
import { EXHAUSTED, FULL } from "../../model/limits.ts";
import { type Point, pairs, valuesOf } from "../../model/series.ts";
import { between, LONGEST_GAP, rate, rise, spanOf, toleranceOf } from "./levels.ts";

const SHORTEST_HISTORY = 2 * DAY;
/** In points a day. Anything slower cannot be told from drift. */
const MIN_GROWTH = 1;
/** A level counts as reached once it has been held for this many samples, so that a spike does not. */
const HELD_FOR = 3;

export interface MemoryTrend {
  /**
   * `recurring` rises, but has been as high before: a daily cycle, a sawtooth, or a cache that fills again.
   * `levelling_off` rose, and has stopped or will stop short of full.
   */
  trend: "leak" | "recurring" | "levelling_off" | "steady" | "too_little_history";
  /** Only of a leak. */
  growthPercentPerDay?: number;
  daysUntilFull?: number;
}

/** A rise that has lasted up to now. */
interface Rise {
  /** Points a day. */
  growth: number;
  /** The period that must hold a new high. */
  within: number;
  /** How many more points it will add, if it goes on slowing as it has. */
  stillToCome: number;
}

/** `series` is in percent, in buckets of an hour or two. `present` is the latest reading, which history lags behind. */
export function memoryTrend(series: Point[], present: Point): MemoryTrend {
  // Means and not peaks, since a short spike of memory is given back.
  const history = series.filter(({ time }) => time < present.time);
  const isRecent = present.time - (history.at(-1)?.time ?? 0) <= DAY / 2;
  if (spanOf(history) < SHORTEST_HISTORY || !isRecent) return { trend: "too_little_history" };

  // One reading may be low by chance. Only one that gives back half of the week's climb shows that memory was freed.
  const last = history.at(-1) as Point;
  const wasFreed = present.value < (last.value + Math.min(...valuesOf(history))) / 2;
  const levels = [...history, { time: present.time, value: Math.max(present.value, last.value) }];
  // This is about three standard deviations of one level.
  const noise = toleranceOf(history) / 2;
  const growing = riseOverDays(levels, noise) ?? riseOverHours(levels, 8, noise) ?? riseOverHours(levels, 4, noise);
  if (!growing) return { trend: "steady" };
  if (!isNewHigh(levels, growing, noise)) return { trend: "recurring" };

  // With a daily cycle, the memory runs out at the day's peak.
  const peak = Math.max(present.value, heldPeak(between(levels, present.time - DAY, present.time)));
  const room = Math.max(0, FULL - peak);
  if (wasFreed || growing.stillToCome <= room) return { trend: "levelling_off" };
  return { trend: "leak", growthPercentPerDay: growing.growth, daysUntilFull: room / growing.growth };
}

/** Compares each level with that of a day before, which cancels a daily cycle. One step shows for only 24 hours. */
function riseOverDays(levels: Point[], noise: number): Rise | undefined {
  const present = levels.at(-1) as Point;
  const gains = levels
    .map(({ time, value }) => ({ time, value: value - levelOn(levels, time - DAY) }))
    .filter(({ value }) => Number.isFinite(value));
  const gainBetween = (fromHoursAgo: number, toHoursAgo: number): number =>
    median(valuesOf(between(gains, present.time - fromHoursAgo * HOUR, present.time - toHoursAgo * HOUR)));

  const lastThreeHalfDays = [gainBetween(36, 24), gainBetween(24, 12), gainBetween(12, 0)];
  const [before, , growth] = lastThreeHalfDays as [number, number, number];
  const least = Math.max(MIN_GROWTH, noise, growth / 3);
  if (!lastThreeHalfDays.every((gain) => gain >= least)) return undefined;

  const chance = 3 * scatter(between(levels, present.time - 2 * DAY, Infinity));
  // Once growth stops, the level is flat, and the gain over a day shrinks with every hour.
  const isFlatNow = present.value - levelOn(levels, present.time - 6 * HOUR) < growth / 12;
  const latestGain = Math.max(...valuesOf(gains.slice(-2)));
  const hasStopped = isFlatNow && gainBetween(18, 6) - latestGain > Math.max(chance, growth / 8);
  return { growth, within: DAY, stillToCome: hasStopped ? 0 : sumOfFurtherGains(before, growth, chance) };
}

/** The standard deviation of one level around its neighbours. Bursts count, since they can pass for a change of pace. */
function scatter(levels: Point[]): number {
  const bends = pairs(pairs(levels).map(rise)).map(([one, next]) => next - one);
  return Math.sqrt(mean(bends.map((bend) => bend ** 2)) / 6);
}

/** For a leak that began too lately to show over days: each of the last three stretches of `hours` rose. */
function riseOverHours(levels: Point[], hours: number, noise: number): Rise | undefined {
  const [end, length] = [levels.at(-1)?.time ?? 0, hours * HOUR];
  const marks = [3, 2, 1, 0].map((stretches) => levelOn(levels, end - stretches * length));
  const gains = pairs(marks).map(([from, to]) => to - from);
  const least = Math.max(MIN_GROWTH, noise, Math.max(...gains) / 2);
  if (!gains.every((gain) => gain >= least)) return undefined;
  const [first, middle, last] = gains as [number, number, number];
  return {
    growth: (median(gains) / length) * DAY,
    within: 3 * length,
    stillToCome: sumOfFurtherGains(Math.max(middle, Math.sqrt(first * last)), last, noise),
  };
}

/** A cache gains a fixed share less in each period than in the one before, so all its further gains have a sum. */
function sumOfFurtherGains(earlier: number, latest: number, noise: number): number {
  if (earlier - latest <= noise) return Infinity;
  const share = latest / earlier;
  return (latest * share) / (1 - share);
}

function isNewHigh(levels: Point[], { growth, within }: Rise, noise: number): boolean {
  const start = (levels.at(-1)?.time ?? 0) - within;
  const earlier = between(levels, -Infinity, start);
  // A fall from the top was most likely a process killed for want of memory, and is no sign of a harmless cycle.
  const climbedToTheTop = earlier.some(
    ({ time, value }) => value >= EXHAUSTED && value - levelOn(levels, time - DAY) > growth / 2,
  );
  // The peaks of a sawtooth differ by up to a few hours' climb, depending on where the buckets fall.
  const margin = Math.max(noise, growth / 6);
  return climbedToTheTop || heldPeak(between(levels, start, Infinity)) - heldPeak(earlier) > margin;
}

function heldPeak(levels: Point[]): number {
  const held = levels
    .slice(HELD_FOR - 1)
    .map((_, index) => Math.min(...valuesOf(levels.slice(index, index + HELD_FOR))));
  return highest(held) ?? 0;
}

/** The level at any time, on the line between its neighbours. It is NaN outside the history and in a long gap. */
function levelOn(levels: Point[], time: number): number {
  const index = levels.findIndex((level) => level.time >= time);
  const [before, after] = [levels[index - 1], levels[index]];
  if (after?.time === time) return after.value;
  if (!before || !after || after.time - before.time > LONGEST_GAP) return Number.NaN;
  return before.value + (rate([before, after]) * (time - before.time)) / DAY;
}
