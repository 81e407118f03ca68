import { median } from "../../../base/numbers.ts";
import { DAY } from "../../../base/time.ts";
import { type Point, pairs } from "../../model/series.ts";
import { LONGEST_GAP, rate, rise, spanOf, stepOf } from "./levels.ts";
import { sharedSlope, trendOf } from "./trend.ts";

/** From a peak down to the next trough. */
type Fall = [Point, Point];

export interface Cycle {
  period: number;
  /** How many prunes the history shows. */
  prunes: number;
  /** The last peak, and the points a day by which the peaks rise. */
  peak: Point;
  growth: number;
  /** Points a day between two prunes. */
  climb: number;
}

/** A lone fall is a prune only if the store gains as much again within this time: a weekly job, with slack. */
const LONGEST_PERIOD = 9 * DAY;

/** Whether the store is pruned at least once a day, so that only its daily peaks tell anything. */
export function isPrunedDaily(levels: Point[], tolerance: number): boolean {
  const intervals = pairs(fallsOf(levels, tolerance).map(([peak]) => peak)).map(spanOf);
  return intervals.length > 0 && median(intervals) < 1.1 * DAY;
}

/** The cycle of filling and pruning that the levels show, if any. */
export function cycleOf(levels: Point[], tolerance: number): Cycle | undefined {
  const falls = fallsOf(levels, tolerance);
  const [first, last] = [levels[0] as Point, levels.at(-1) as Point];
  const turns = [first, ...falls.flat(), last];
  const climbs = pairs(turns).filter((pair, index) => index % 2 === 0 && spanOf(pair) > 0);
  const longest = climbs.toSorted((a, b) => spanOf(b) - spanOf(a))[0];
  // A fall that had begun when the history starts does not show its peak.
  const whole = falls.filter(([peak]) => peak !== first);
  if (!longest || !whole[0]) return undefined;
  const step = stepOf(levels);
  const climb = trendOf(during(levels, longest), tolerance).growth || rate(longest);
  // A prune happens between two readings, so the height of a peak is uncertain by one step of the climb.
  const blur = tolerance / 2 + (climb * step) / DAY;

  // A fall that frees much less than one climb adds is only a dent in the growth, and no prune.
  const prunes = whole.filter((fall) => -rise(fall) >= Math.max(rise(longest) / 2, 1.5 * tolerance));
  if (prunes.length > 1) return repeatedCycle(prunes, levels, climb, blur);
  const [prune] = prunes;
  if (!prune || -rise(prune) < 0.75 * rise(longest)) return undefined;
  const period = (-rise(prune) / climb) * DAY + spanOf(prune);
  if (!(climb > 0 && period <= LONGEST_PERIOD)) return undefined;
  const kept = rise(longest) + rise(prune);
  return { period, prunes: 1, peak: prune[0], growth: kept > blur ? (kept / spanOf(longest)) * DAY : 0, climb };
}

function repeatedCycle(prunes: Fall[], levels: Point[], climb: number, blur: number): Cycle {
  // A fall that is much deeper than the others is a clean-up, which need not start from a peak.
  const deepest = prunes.length > 2 ? 1.2 * median(prunes.map(rise)) - blur : -Infinity;
  const all = prunes.filter((fall) => rise(fall) >= deepest).map(([peak]) => peak);
  const gap = Math.max(LONGEST_GAP, 2 * stepOf(levels));
  const seen = all.filter((peak) => (levels[levels.indexOf(peak) + 1]?.time ?? 0) - peak.time <= gap);
  const peaks = seen.length > 0 ? seen : all;
  const slope = peaks.length > 3 ? trendOf(peaks, 2 * blur).growth : sharedSlope([peaks]);
  return {
    period: median(pairs(all).map(spanOf)),
    prunes: all.length,
    peak: peaks.at(-1) as Point,
    growth: Math.abs((slope * spanOf(peaks)) / DAY) > blur ? slope : 0,
    climb,
  };
}

function during(levels: Point[], [from, to]: [Point, Point]): Point[] {
  return levels.slice(levels.indexOf(from), levels.indexOf(to) + 1);
}

/** Every fall of more than `tolerance`. One ends when the level has risen by that much again. */
function fallsOf(levels: Point[], tolerance: number): Fall[] {
  const falls: Fall[] = [];
  let peak = levels[0] as Point;
  let open: Fall | undefined;
  for (const level of levels) {
    if (!open) {
      if (level.value >= peak.value) peak = level;
      if (peak.value - level.value <= tolerance) continue;
      open = [peak, level];
      falls.push(open);
    } else if (level.value < open[1].value) open[1] = level;
    else if (level.value - open[1].value > tolerance) [open, peak] = [undefined, level];
  }
  return falls;
}
