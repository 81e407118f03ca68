// A metric over time, and its statistics.
import { groupBy, highest } from "../../base/lists.ts";
import { mean, sum } from "../../base/numbers.ts";

export interface Period {
  from: number;
  to: number;
}

export interface Point {
  time: number;
  value: number;
}

/** One bucket of a metric. `time` is its middle and `value` its mean. `peak` and `low` are single readings. */
export interface Sample extends Point, Period {
  peak: number;
  low: number;
}

/** Oldest first. Its samples may differ in length, since Pulse keeps the recent past in more detail. */
export type Series = Sample[];

export function lengthOf({ from, to }: Period): number {
  return to - from;
}

/** For how long two periods both last. It is negative if there is time between them. */
export function overlap(a: Period, b: Period): number {
  return Math.min(a.to, b.to) - Math.max(a.from, b.from);
}

export function overlaps(a: Period, b: Period): boolean {
  return overlap(a, b) >= 0;
}

export function instant(time: number): Period {
  return { from: time, to: time };
}

/** Each item with the next. */
export function pairs<Item>(items: Item[]): [Item, Item][] {
  return items.slice(1).map((item, index) => [items[index] as Item, item]);
}

export function valuesOf(points: Point[]): number[] {
  return points.map(({ value }) => value);
}

export function peaksOf(series: Series): Point[] {
  return series.map(({ time, peak }) => ({ time, value: peak }));
}

export function within(series: Series, period: Period): Series {
  return series.filter((sample) => overlap(sample, period) > 0);
}

export function meanIn(series: Series, period: Period): number | undefined {
  const samples = within(series, period);
  const total = sum(samples.map((sample) => sample.value * overlap(sample, period)));
  return samples.length > 0 ? total / sum(samples.map((sample) => overlap(sample, period))) : undefined;
}

export function peakIn(series: Series, period: Period): number | undefined {
  return highest(within(series, period).map(({ peak }) => peak));
}

/** The value that the series is at or below for `share` of its time. It is always one that was measured. */
export function quantile(series: Series, share: number): number | undefined {
  const wanted = share * sum(series.map(lengthOf));
  let below = 0;
  return series
    .toSorted((a, b) => a.value - b.value)
    .find((sample) => {
      below += lengthOf(sample);
      return below >= wanted;
    })?.value;
}

/** The parts of a period that have no sample, each longer than `longerThan`. */
export function gapsIn(series: Series, period: Period, longerThan: number): Period[] {
  const covered = [instant(period.from), ...within(series, period), instant(period.to)];
  return pairs(covered)
    .map(([before, after]) => ({ from: before.to, to: after.from }))
    .filter((gap) => lengthOf(gap) > longerThan);
}

/** The periods in which `holds` is true. A break of up to `longestBreak` does not end one. */
export function periodsWhere(series: Series, holds: (sample: Sample) => boolean, longestBreak: number): Period[] {
  const periods: Period[] = [];
  for (const { from, to } of series.filter(holds)) {
    const last = periods.at(-1);
    if (last && from - last.to <= longestBreak) last.to = to;
    else periods.push({ from, to });
  }
  return periods;
}

/** The same series in buckets of `length`, counted from the time `origin`. A bucket with no sample is left out. */
export function resample(series: Series, length: number, origin = 0): Series {
  return [...groupBy(series, ({ time }) => Math.floor((time - origin) / length))].map(([index, samples]) => {
    const from = origin + index * length;
    return {
      from,
      to: from + length,
      time: from + length / 2,
      value: mean(valuesOf(samples)),
      peak: Math.max(...samples.map(({ peak }) => peak)),
      low: Math.min(...samples.map(({ low }) => low)),
    };
  });
}

/** `main`, with as much of `other` as lies before its start or after its end. */
export function extended(main: Series, other: Series): Series {
  const [first, last] = [main[0], main.at(-1)];
  if (!first || !last) return other;
  const before = other.filter(({ from }) => from < first.from);
  const after = other.filter(({ time }) => time > last.to);
  return [...before.map((sample) => ({ ...sample, to: Math.min(sample.to, first.from) })), ...main, ...after];
}

/** The sum of two series that were read together, such as the bytes in and the bytes out. */
export function added(a: Series, b: Series): Series {
  if (a.length === 0) return b;
  const byTime = new Map(b.map((sample) => [sample.time, sample]));
  return a.map((sample) => {
    const { value = 0, peak = 0, low = 0 } = byTime.get(sample.time) ?? {};
    return { ...sample, value: sample.value + value, peak: sample.peak + peak, low: sample.low + low };
  });
}
