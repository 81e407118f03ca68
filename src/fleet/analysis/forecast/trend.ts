import { mean, median, sum } from "../../../base/numbers.ts";
import { DAY, HOUR } from "../../../base/time.ts";
import { type Point, pairs, valuesOf } from "../../model/series.ts";
import { levelAt, rate, rise, spanOf, stepOf } from "./levels.ts";

export interface Trend {
  /** Points a day. */
  growth: number;
  /** It grows mostly by sudden steps. */
  stepped: boolean;
  /** The size of a sudden rise that happened only once, and is not in `growth`. */
  jump?: number;
}

/** A rise that lasts for more changes than this is growth, even if it happened once. */
const LONGEST_JUMP = 3;
/** Stretches in which a surge is looked for: their length, and how many in a row must have risen. */
const STRETCHES = [
  [2 * HOUR, 3],
  [4 * HOUR, 3],
  [8 * HOUR, 3],
  [DAY, 2],
] as const;

/**
 * The growth is the slope between sudden shifts, plus the shifts that repeat. A shift that happens only once is a
 * clean-up or a copy, and says nothing about tomorrow.
 */
export function trendOf(levels: Point[], tolerance: number): Trend {
  const { stretches, shifts } = splitAtShifts(levels, tolerance);
  const ups = shifts.filter(({ size }) => size > tolerance);
  const downs = shifts.filter(({ size }) => size < -tolerance);
  const jump = ups.length === 1 ? ups.find(({ length }) => length <= LONGEST_JUMP)?.size : undefined;
  const repeated = [...(jump ? [] : ups), ...(downs.length > 1 ? downs : [])];
  const bySteps = (sum(repeated.map(({ size }) => size)) / spanOf(levels)) * DAY;
  const slope = sharedSlope(stretches);
  return { growth: slope + bySteps, stepped: ups.length > 1 && bySteps > Math.abs(slope), jump };
}

function splitAtShifts(
  levels: Point[],
  tolerance: number,
): { stretches: Point[][]; shifts: { size: number; length: number }[] } {
  const changes = pairs(levels);
  const [usual, step] = [median(changes.map(rate)), stepOf(levels)];
  const stretches = [levels.slice(0, 1)];
  const shifts: { size: number; length: number }[] = [];
  let open: (typeof shifts)[number] | undefined;
  for (const change of changes) {
    const size = rise(change) - (usual * spanOf(change)) / DAY;
    if (Math.abs(size) <= tolerance * Math.sqrt(Math.max(1, spanOf(change) / step))) {
      open = undefined;
      stretches.at(-1)?.push(change[1]);
      continue;
    }
    if (!open) {
      open = { size: 0, length: 0 };
      shifts.push(open);
      // The last level before a fall may be part of it.
      if (size < 0) stretches.at(-1)?.pop();
    }
    open.size += size;
    open.length++;
    stretches.push([change[1]]);
  }
  return { stretches: stretches.filter((stretch) => stretch.length > 0), shifts };
}

/** The least-squares slope of parallel lines, one through each stretch; 0 if the scatter could explain it. */
export function sharedSlope(stretches: Point[][]): number {
  const centred = stretches.flatMap((levels) => {
    const meanTime = mean(levels.map(({ time }) => time));
    const meanValue = mean(valuesOf(levels));
    return levels.map(({ time, value }) => ({ x: (time - meanTime) / DAY, y: value - meanValue }));
  });
  const spread = sum(centred.map(({ x }) => x * x));
  const slope = sum(centred.map(({ x, y }) => x * y)) / spread;
  const scatter = sum(centred.map(({ x, y }) => (y - slope * x) ** 2));
  const freedom = Math.max(1, centred.length - stretches.length - 1);
  return Math.abs(slope) > 2.5 * Math.sqrt(scatter / freedom / spread) ? slope : 0;
}

/**
 * Points a day, if every one of the latest stretches rose by clearly more than the same hours of earlier days did.
 * That keeps a step, which fills one stretch, and office hours, which come every day, from passing for a surge.
 */
export function surgeOf(levels: Point[], tolerance: number): number | undefined {
  const [end, step] = [levels.at(-1)?.time ?? 0, stepOf(levels)];
  const rateUpTo = (time: number, length: number): number => {
    const [from, to] = [levelAt(levels, time - length, step / 2), levelAt(levels, time, step / 2)];
    return from && to && from !== to ? rate([from, to]) : Number.NaN;
  };
  const surges = STRETCHES.flatMap(([length, count]) => {
    const earlierDays = [1, 2, 3, 4, 5, 6].filter((days) => days * DAY >= length * count);
    const onEarlierDays = (measure: (time: number) => number, time: number): number =>
      median(earlierDays.map((days) => measure(time - days * DAY)).filter(Number.isFinite));
    const excesses = Array.from({ length: count }, (_, index) => end - index * length).map(
      (time) => rateUpTo(time, length) - onEarlierDays((earlier) => rateUpTo(earlier, length), time),
    );
    const isSustained =
      (sum(excesses) * length) / DAY > 1.25 * tolerance && Math.min(...excesses) > Math.max(...excesses) / 4;
    if (!isSustained) return [];
    // A store with a daily rhythm always grows faster or slower in these hours than over a day, so take that out.
    const over = length * count;
    const rhythm = over < DAY ? onEarlierDays((time) => rateUpTo(time, over) - rateUpTo(time, DAY), end) : 0;
    return [rateUpTo(end, over) - (rhythm || 0)];
  });
  return surges.length > 0 ? Math.max(...surges) : undefined;
}
