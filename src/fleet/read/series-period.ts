// Which period get_metrics describes, and what it asks Pulse for. Pulse's history always ends now, so a period in the
// past is cut out of a range that reaches back to it.

import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import { lengthOf } from "../model/series.ts";
import { parseAt, parseLength } from "../model/when.ts";
import { HOURS_KEPT_FOR, pulseRange, type SeriesQuery } from "./series.ts";

const MAX_SAMPLES = 120;
/** A day in this many buckets is about 600 KB. */
const MAX_SAMPLES_TO_CUT = 720;
const AROUND_A_MOMENT = 2 * HOUR;
/** Beyond a day Pulse keeps one value an hour, so a shorter period would have too few to show anything. */
const SHORTEST_OF_HOURS = 12 * HOUR;

/** The same beyond a week, where it keeps one value a day. */
const SHORTEST_OF_DAYS = 7 * DAY;
/** Pulse refuses a longer range. */
const LONGEST_RANGE = 365 * DAY;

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
  const asked = range === undefined ? undefined : parseLength("range", range, now);
  if (!at?.trim()) return endingNow(asked ?? HOUR);
  const when = parseAt(at, now);
  if (when.to === now) return endingNow(asked ?? (lengthOf(when) || AROUND_A_MOMENT));

  const middle = (when.from + when.to) / 2;
  const age = now - middle;
  const wanted = asked ?? (lengthOf(when) || AROUND_A_MOMENT);
  if (age <= wanted / 2) return endingNow(wanted);
  if (Math.max(age, wanted) > HOURS_KEPT_FOR) {
    const length = Math.max(wanted, SHORTEST_OF_DAYS);
    return { length, end: middle + length / 2, query: endingNow(age + length / 2).query };
  }
  const hasMinutes = age < DAY - 10 * MINUTE && wanted < SHORTEST_OF_HOURS;
  const half = (hasMinutes ? wanted : Math.max(wanted, SHORTEST_OF_HOURS)) / 2;
  const reach = Math.min(age + half, hasMinutes ? DAY : HOURS_KEPT_FOR);
  const length = reach - (age - half);
  const covering = Math.ceil(reach / HOUR) * HOUR;
  const bucket = Math.max(length / MAX_SAMPLES, covering > DAY ? HOUR : MINUTE);
  const maxPoints = Math.min(MAX_SAMPLES_TO_CUT, Math.ceil(covering / bucket));
  return { length, end: middle + half, query: { range: pulseRange(covering), maxPoints } };
}

export function endingNow(wanted: number): MetricsPeriod {
  if (wanted > HOURS_KEPT_FOR) {
    const days = Math.ceil(Math.min(wanted, LONGEST_RANGE) / DAY);
    return { length: days * DAY, end: undefined, query: { range: `${days}d`, maxPoints: days } };
  }
  // Buckets of 84 minutes would hold one of Pulse's hours or two by turns, and blur the time of a peak.
  const maxPoints = wanted > DAY ? Math.ceil(wanted / HOUR) : MAX_SAMPLES;
  return { length: wanted, end: undefined, query: { range: pulseRange(wanted), maxPoints } };
}
