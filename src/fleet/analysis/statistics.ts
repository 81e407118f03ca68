import { groupBy } from "../../base/lists.ts";
import { median } from "../../base/numbers.ts";
import type { Series } from "../model/series.ts";
import { pairs } from "./forecast/levels.ts";

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** By nearest rank, so that it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? Number.NaN;
}

/**
 * The usual time from one sample to the next, which is 0 for fewer than two samples. It is never more than `longest`,
 * or a guest that ran for one sample each night would seem to have buckets of a day, and no gaps.
 */
export function bucketLengthOf(series: Series, longest = Infinity): number {
  return Math.min(longest, median(pairs(series).map(([before, after]) => after.time - before.time)) || 0);
}

export interface Downsampled {
  step: number;
  /** A stretch with no samples is left out. */
  means: { from: number; value: number }[];
  hasGaps: boolean;
}

/** The means of at most `most` stretches of equal length. */
export function downsample(series: Series, most: number, longestBucket?: number): Downsampled {
  const bucket = bucketLengthOf(series, longestBucket);
  // Pulse stamps a bucket at its middle.
  const start = (series[0]?.time ?? 0) - bucket / 2;
  const end = (series.at(-1)?.time ?? 0) + bucket / 2;
  // As many stretches as there are samples would hide the gaps between a few that are far apart.
  const isSparse = bucketLengthOf(series) > 2 * bucket;
  const count = isSparse ? most : Math.min(most, series.length);
  const step = (end - start) / count || 1;
  const stretches = groupBy(series, ({ time }) => Math.min(count - 1, Math.floor((time - start) / step)));
  const means = [...stretches].map(([index, samples]) => ({
    from: start + index * step,
    value: mean(samples.map(({ value }) => value)),
  }));
  return { step, means, hasGaps: means.length < count };
}
