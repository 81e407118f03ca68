// Which period get_metrics describes, and what it asks Pulse for. Pulse's history always ends now, so a period in the
// past is cut out of a range that reaches back to it.

import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import { lengthOf } from "../model/series.ts";
import { parseLength, parseWhen } from "../model/when.ts";
import type { SeriesQuery } from "./series.ts";
import { HOURS_KEPT_FOR, pulseRange } from "./series.ts";

const MAX_SAMPLES = 120;
/** A day in this many buckets is about 600 KB. */
const MAX_SAMPLES_TO_CUT = 720;
const AROUND_A_MOMENT = 2 * HOUR;
/** Beyond a day Pulse keeps one value an hour, so a shorter period would have too few to show anything. */
const SHORTEST_OF_HOURS = 12 * HOUR;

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
  const when = parseWhen("at", at, now);
  if (when.to === now) return endingNow(asked ?? (lengthOf(when) || AROUND_A_MOMENT));

  const middle = (when.from + when.to) / 2;
  const age = now - middle;
  const wanted = asked ?? (lengthOf(when) || AROUND_A_MOMENT);
  if (age <= wanted / 2) return endingNow(wanted);
  const hasMinutes = age < DAY - 10 * MINUTE && wanted < SHORTEST_OF_HOURS;
  const half = (hasMinutes ? wanted : Math.max(wanted, SHORTEST_OF_HOURS)) / 2;
  const reach = Math.min(age + half, hasMinutes ? DAY : HOURS_KEPT_FOR);
  const length = reach - (age - half);
  const covering = Math.ceil(reach / HOUR) * HOUR;
  const bucket = Math.max(length / MAX_SAMPLES, covering > DAY ? HOUR : MINUTE);
  const maxPoints = Math.min(MAX_SAMPLES_TO_CUT, Math.ceil(covering / bucket));
  return { length, end: middle + half, query: { range: pulseRange(covering), maxPoints } };
}

function endingNow(length: number): MetricsPeriod {
  // Buckets of 84 minutes would hold one of Pulse's hours or two by turns, and blur the time of a peak.
  const maxPoints = length > DAY && length <= HOURS_KEPT_FOR ? Math.ceil(length / HOUR) : MAX_SAMPLES;
  return { length, end: undefined, query: { range: pulseRange(length), maxPoints } };
}
