// A metric over time, as spans that may differ in length, since Pulse keeps the recent past in more detail.
import { highest } from "../../base/lists.ts";
import { median, sum } from "../../base/numbers.ts";
import { HOUR } from "../../base/time.ts";
import { pairs } from "../analysis/forecast/levels.ts";
import type { Series } from "../model/series.ts";

export interface Period {
  from: number;
  to: number;
}

export interface Span extends Period {
  value: number;
  peak: number;
}

/** Oldest first. */
export type Track = Span[];

/** What is usual for a period is judged from this long before and after it, which allows for the time of day. */
const SURROUNDINGS = 3 * HOUR;

export function lengthOf({ from, to }: Period): number {
  return to - from;
}

/** For how long two periods both last. It is negative if there is time between them. */
export function overlapOf(a: Period, b: Period): number {
  return Math.min(a.to, b.to) - Math.max(a.from, b.from);
}

export function overlaps(a: Period, b: Period): boolean {
  return overlapOf(a, b) >= 0;
}

/** Pulse stamps a bucket at its middle. `step` is the length that was asked for, which Pulse may not be able to give. */
export function toTrack(series: Series, step: number): Track {
  const usualGap = median(pairs(series).map(([before, after]) => after.time - before.time));
  const length = Math.max(step, usualGap || 0);
  return series.map(({ time, value, peak }) => ({ from: time - length / 2, to: time + length / 2, value, peak }));
}

/** `main`, with as much of `other` as lies before its start or after its end. */
export function extended(main: Track, other: Track): Track {
  const [first, last] = [main[0], main.at(-1)];
  if (!first || !last) return other;
  const middleOf = (span: Span): number => (span.from + span.to) / 2;
  const before = other.filter((span) => middleOf(span) < first.from);
  return [...before, ...main, ...other.filter((span) => middleOf(span) > last.to)];
}

/** The sum of two tracks that were read together, such as the bytes in and the bytes out. */
export function added(a: Track, b: Track): Track {
  if (a.length === 0) return b;
  const byStart = new Map(b.map((span) => [span.from, span]));
  return a.map((span) => {
    const { value = 0, peak = 0 } = byStart.get(span.from) ?? {};
    return { ...span, value: span.value + value, peak: span.peak + peak };
  });
}

export function within(track: Track, period: Period): Track {
  return track.filter((span) => overlapOf(span, period) > 0);
}

export function meanIn(track: Track, period: Period): number | undefined {
  const spans = within(track, period);
  const weights = spans.map((span) => overlapOf(span, period));
  return spans.length > 0
    ? sum(spans.map(({ value }, index) => value * (weights[index] ?? 0))) / sum(weights)
    : undefined;
}

export function peakIn(track: Track, period: Period): number | undefined {
  return highest(within(track, period).map(({ peak }) => peak));
}

/** The value that the track is below for half of its time. */
export function usualOf(track: Track): number | undefined {
  const half = sum(track.map(lengthOf)) / 2;
  let below = 0;
  for (const span of track.toSorted((a, b) => a.value - b.value)) {
    below += lengthOf(span);
    if (below >= half) return span.value;
  }
  return undefined;
}

/** What was usual just before and after a period, or else at any other time. */
export function usualAround(track: Track, period: Period): number | undefined {
  const outside = track.filter((span) => overlapOf(span, period) <= 0);
  return (
    usualOf(within(outside, { from: period.from - SURROUNDINGS, to: period.to + SURROUNDINGS })) ?? usualOf(outside)
  );
}

/** The periods in which `holds` is true. A break of one short span does not end a period, but one of an hour does. */
export function periodsWhere(track: Track, holds: (span: Span) => boolean): Period[] {
  const periods: Period[] = [];
  for (const span of track.filter(holds)) {
    const last = periods.at(-1);
    const longestBreak = (lengthOf(span) < HOUR / 2 ? 1.5 : 0.5) * lengthOf(span);
    if (last && span.from - last.to <= longestBreak) last.to = span.to;
    else periods.push({ from: span.from, to: span.to });
  }
  return periods;
}
