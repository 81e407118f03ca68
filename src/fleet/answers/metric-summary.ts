// One metric over a period, in a few figures.

import * as z from "zod";
import { mean, round } from "../../base/numbers.ts";
import { TRENDS, trendOf } from "../analysis/trend.ts";
import { lengthOf, quantile, resample, type Series, valuesOf } from "../model/series.ts";
import { exactSpan, stamp } from "../present/figures.ts";
import { bucketLength } from "./chart.ts";
import { number, text } from "./fields.ts";

export const Metric = z.enum(["cpu", "memory", "disk", "diskread", "diskwrite", "netin", "netout", "temperature"]);
export type Metric = z.output<typeof Metric>;

export const MetricSummary = z
  .object({
    unit: z.enum(["percent", "celsius", "bytes/s"]),
    now: number.describe("Absent if the newest reading is old."),
    mean: number,
    p95: number.describe("Of the buckets' means."),
    peak: number.describe("The highest single reading."),
    peakAt: text.describe("The middle of the bucket that holds the peak."),
    trend: z
      .enum(TRENDS)
      .describe("flat has no lasting change, but may have a peak. daily_cycle follows the time of day."),
    series: z.array(number).describe("Up to 12 means, oldest first."),
    step: text.describe("How long each mean of the series is for."),
    times: z.array(text).optional().describe("When each mean begins. It is given only if the history has gaps."),
    from: text,
    to: text,
  })
  .meta({ id: "MetricSummary" });
export type MetricSummary = z.output<typeof MetricSummary>;

const UNITS: Partial<Record<Metric, MetricSummary["unit"]>> = {
  cpu: "percent",
  memory: "percent",
  disk: "percent",
  temperature: "celsius",
};
const SERIES_LENGTH = 12;

/** `series` has at least two samples. */
export function summarise(metric: Metric, series: Series, present?: number): MetricSummary {
  const unit = UNITS[metric] ?? "bytes/s";
  const isRate = unit === "bytes/s";
  const rounded = (value: number | undefined): number | undefined => round(value, isRate ? 0 : 1);
  const values = valuesOf(series);
  const highest = series.reduce((best, sample) => (sample.peak > best.peak ? sample : best));
  const { step, means, hasGaps } = downsample(series);
  // A rate has no scale but its own. For a level, two points matter even where they are a small share of it.
  const tenth = mean(values) / 10;
  const leastChange = isRate ? tenth : Math.max(1, Math.min(2, tenth));
  return {
    unit,
    now: rounded(present),
    mean: rounded(mean(values)),
    p95: rounded(quantile(series, 0.95)),
    peak: rounded(highest.peak),
    peakAt: stamp(highest.time),
    trend: trendOf(series, leastChange),
    series: means.map(({ value }) => rounded(value)),
    step: exactSpan(step),
    times: hasGaps ? means.map(({ from }) => stamp(from)) : undefined,
    from: stamp(series[0]?.time),
    to: stamp(series.at(-1)?.time),
  };
}

/** The means of up to `SERIES_LENGTH` stretches of equal length. A stretch with no samples is left out. */
function downsample(series: Series): { step: number; means: Series; hasGaps: boolean } {
  const whole = { from: series[0]?.from ?? 0, to: series.at(-1)?.to ?? 0 };
  const count = Math.min(SERIES_LENGTH, Math.round(lengthOf(whole) / bucketLength(series)));
  const step = lengthOf(whole) / count;
  const means = resample(series, step, whole.from);
  return { step, means, hasGaps: means.length < count };
}
