import { groupBy } from "../../base/lists.ts";
import { median, pairs } from "../forecast/levels.ts";
import type { Series } from "./read.ts";

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** By nearest rank, so that it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? Number.NaN;
}

/** The usual time from one sample to the next. It is 0 for fewer than two samples. */
export function bucketLengthOf(series: Series): number {
  return median(pairs(series).map(([before, after]) => after.time - before.time)) || 0;
}

export interface Downsampled {
  step: number;
  /** A stretch with no samples is left out. */
  means: { from: number; value: number }[];
  hasGaps: boolean;
}

/** The means of at most `most` stretches of equal length. */
export function downsample(series: Series, most: number): Downsampled {
  const bucket = bucketLengthOf(series);
  // Pulse stamps a bucket at its middle.
  const start = (series[0]?.time ?? 0) - bucket / 2;
  const end = (series.at(-1)?.time ?? 0) + bucket / 2;
  const count = Math.min(most, series.length);
  const step = (end - start) / count || 1;
  const stretches = groupBy(series, ({ time }) => Math.min(count - 1, Math.floor((time - start) / step)));
  const means = [...stretches].map(([index, samples]) => ({
    from: start + index * step,
    value: mean(samples.map(({ value }) => value)),
  }));
  return { step, means, hasGaps: means.length < count };
}
