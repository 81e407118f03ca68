// Which period get_metrics describes, and what it asks Pulse for. Pulse's history always ends now, so a period in the
// past is cut out of a range that reaches back to it.
import { invalidArguments } from "../../base/failure.ts";
import { DAY, HOUR, MINUTE, parseDuration } from "../../base/time.ts";
import { KEPT_HISTORY, momentOf } from "../model/moment.ts";
import type { SeriesQuery } from "./series.ts";

const MAX_SAMPLES = 120;
/** A day in this many buckets is about 600 KB. */
const MAX_SAMPLES_TO_CUT = 720;
const AROUND_A_MOMENT = 2 * HOUR;
/** Beyond a day Pulse keeps one value an hour, so a shorter period would have too few to show anything. */
const SHORTEST_OF_HOURS = 12 * HOUR;
/** Samples that are further apart than this are taken to have gaps between them. */
const SLOWEST_POLL = 5 * MINUTE;

export interface MetricsPeriod {
  length: number;
  /** Absent if the period ends now. */
  end: number | undefined;
  query: SeriesQuery;
}

export function periodOf(
  { range, at }: { range?: string | undefined; at?: string | undefined },
  now: number,
): MetricsPeriod {
  const asked = range === undefined ? undefined : lengthOf(range);
  const moment = momentOf(at, now);
  // A word such as "overnight" gives no moment, and stands for the last day.
  if (!moment) return endingNow(asked ?? (at?.trim() ? DAY : HOUR));

  const age = now - moment.time;
  const wanted = asked ?? AROUND_A_MOMENT;
  if (age <= wanted / 2) return endingNow(wanted);
  const hasMinutes = age < DAY - 10 * MINUTE && wanted < SHORTEST_OF_HOURS;
  const half = (hasMinutes ? wanted : Math.max(wanted, SHORTEST_OF_HOURS)) / 2;
  const reach = Math.min(age + half, hasMinutes ? DAY : KEPT_HISTORY);
  const length = reach - (age - half);
  const covering = Math.ceil(reach / HOUR) * HOUR;
  const bucket = Math.max(length / MAX_SAMPLES, covering > DAY ? HOUR : MINUTE);
  const maxPoints = Math.min(MAX_SAMPLES_TO_CUT, Math.ceil(covering / bucket));
  return { length, end: moment.time + half, query: { range: pulseRange(covering), maxPoints } };
}

function endingNow(length: number): MetricsPeriod {
  // Buckets of 84 minutes would hold one of Pulse's hours or two by turns, and blur the time of a peak.
  const maxPoints = length > DAY && length <= KEPT_HISTORY ? Math.ceil(length / HOUR) : MAX_SAMPLES;
  return { length, end: undefined, query: { range: pulseRange(length), maxPoints } };
}

/** The longest that a bucket can be in Pulse's answer to a query. */
export function longestBucketOf({ range, maxPoints }: SeriesQuery): number {
  const length = lengthOf(range);
  return Math.max(length / maxPoints, length > DAY ? HOUR : SLOWEST_POLL);
}

function lengthOf(range: string): number {
  const length = parseDuration(range);
  if (!length || length < MINUTE) throw invalidArguments("range takes a length with its unit, such as 30m, 24h or 7d.");
  return length;
}

/** Pulse silently reads a range that it cannot parse as 24 hours. */
export function pulseRange(length: number): string {
  if (length > DAY && length % DAY === 0) return `${length / DAY}d`;
  return length % HOUR === 0 ? `${length / HOUR}h` : `${Math.round(length / MINUTE)}m`;
}
