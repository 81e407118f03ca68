import { DAY } from "../../base/time.ts";
import type { Point } from "./history.ts";

export const MIN_FORECAST_DAYS = 3;

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** By nearest rank, so that it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? Number.NaN;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1));
}

/** Compares the last third with the first. A change below a tenth of the mean, or below `floor`, is flat. */
export function trendOf(values: number[], floor: number): "rising" | "falling" | "flat" | "unknown" {
  if (values.length < 3) return "unknown";
  const third = Math.floor(values.length / 3);
  const change = mean(values.slice(-third)) - mean(values.slice(0, third));
  if (Math.abs(change) <= Math.max(floor, Math.abs(mean(values)) / 10)) return "flat";
  return change > 0 ? "rising" : "falling";
}

/** At most `count` means of consecutive stretches. */
export function downsample(values: number[], count: number): number[] {
  const length = Math.min(count, values.length);
  const edge = (index: number): number => Math.floor((index * values.length) / length);
  return Array.from({ length }, (_, index) => mean(values.slice(edge(index), edge(index + 1))));
}

/**
 * Growth per day, as the median change between the peaks of consecutive 24-hour windows. Each window
 * holds one whole backup-and-prune cycle, so the cycle cancels out, and the median ignores a one-off
 * clean-up or copy. Gives `undefined` for fewer than three whole windows.
 */
export function dailyGrowth(points: Point[]): { perDay: number; peak: number } | undefined {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || points.length < MIN_FORECAST_DAYS) return undefined;
  const step = (last.time - first.time) / (points.length - 1);
  const wholeDays = Math.floor((last.time - first.time + Math.min(step, DAY)) / DAY + 0.01);
  const peaks = new Map<number, number>();
  for (const { time, peak } of points) {
    // Half a step of slack keeps a sample that is a moment late in its own window.
    const daysAgo = Math.floor((last.time - time + Math.min(step, DAY) / 2) / DAY);
    if (daysAgo < wholeDays) peaks.set(daysAgo, Math.max(peak, peaks.get(daysAgo) ?? peak));
  }
  const days = [...peaks];
  if (days.length < MIN_FORECAST_DAYS) return undefined;
  const changes = days.slice(1).map(([daysAgo, peak], index) => {
    const [earlierDaysAgo, earlierPeak] = days[index] as [number, number];
    return (peak - earlierPeak) / (earlierDaysAgo - daysAgo);
  });
  return { perDay: median(changes), peak: peaks.get(0) ?? last.peak };
}
