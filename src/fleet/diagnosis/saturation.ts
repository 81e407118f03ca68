// When a CPU or a memory ran out. That takes both a level near the limit, and a rise to it: memory that is always
// nearly full is usually a cache.

import { distinct } from "../../base/lists.ts";
import { HOUR, MINUTE } from "../../base/time.ts";
import type { Period, Sample, Series } from "../model/series.ts";
import { lengthOf, overlaps, periodsWhere } from "../model/series.ts";
import { type Case, recurrencesOf, usualOf } from "./cause.ts";

export interface Limit {
  /** In percent. */
  level: number;
  /** In points above the usual level. */
  rise: number;
}

export interface Saturation extends Period {
  recurs: Period[] | undefined;
}

/** A shorter burst is ordinary work, unless it was asked about or is going on now. */
export const SHORTEST_SATURATION = 10 * MINUTE;

/** The times that matter to a case in which a track was at its limit, longest first. */
export function saturationsOf(track: Series, limit: Limit, { period, moment, now }: Case): Saturation[] {
  const usual = usualOf(track) ?? 0;
  const isAtLimit = (span: Sample): boolean => {
    if (lengthOf(span) < HOUR / 2) return span.value >= limit.level && span.value - usual >= limit.rise;
    // Of an hour, Pulse keeps the mean and the highest minute. Together they tell how long it was at that peak.
    const timeAtPeak = (lengthOf(span) * (span.value - usual)) / (span.peak - usual);
    return span.peak >= limit.level && span.peak - usual >= 2 * limit.rise && timeAtPeak >= 1.5 * SHORTEST_SATURATION;
  };
  const all = periodsWhere(track, isAtLimit, 5 * MINUTE).map((found) =>
    widened(found, track, (limit.level + usual) / 2),
  );
  const isLongEnough = (found: Period): boolean => lengthOf(found) >= SHORTEST_SATURATION;
  const lasting = all.filter(isLongEnough);

  const isAtMoment = (found: Period): boolean => {
    const time = moment?.time ?? now;
    return (
      lengthOf(found) > SHORTEST_SATURATION / 2 && overlaps(found, { from: time - 3 * MINUTE, to: time + 3 * MINUTE })
    );
  };
  const inPeriod = all.filter((found) => overlaps(found, period) && (isLongEnough(found) || isAtMoment(found)));
  // Something that happens on most days counts even if it did not happen today, as on a weekend.
  const recurring = moment ? [] : lasting.filter((found) => recurrencesOf(found, lasting));
  const saturations: Saturation[] = [];
  for (const found of distinct([...inPeriod.toReversed(), ...recurring.toReversed()])) {
    const recurs = recurrencesOf(found, lasting);
    // What recurs is told once, by its latest time.
    const isTold = saturations.some((told) => told.recurs?.some((each) => recurs?.includes(each)));
    if (!isTold) saturations.push({ ...found, recurs });
  }
  return saturations.sort((a, b) => lengthOf(b) - lengthOf(a));
}

/** The span in which a saturation begins or ends is only partly at the limit. It counts if it is so for half its time. */
function widened(period: Period, track: Series, halfway: number): Period {
  const isEdge = (span: Sample, time: number): boolean =>
    span.value >= halfway && Math.min(Math.abs(span.to - time), Math.abs(span.from - time)) < lengthOf(span) / 4;
  const before = track.find((span) => span.from < period.from && isEdge(span, period.from));
  const after = track.find((span) => span.to > period.to && isEdge(span, period.to));
  return { from: before?.from ?? period.from, to: after?.to ?? period.to };
}
