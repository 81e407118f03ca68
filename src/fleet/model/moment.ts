import { invalidArguments } from "../../base/failure.ts";
import { DAY, MINUTE, parseDuration, parseTime } from "../../base/time.ts";

/** Pulse keeps this much history without a licence. */
export const KEPT_HISTORY = 7 * DAY;
/** A model's idea of the present may be a little ahead of this machine's. */
const CLOCK_SLACK = 5 * MINUTE;
const MAX_LENGTH = 60;

export interface Moment {
  time: number;
  /** "2h ago" is rough, while a time of day is meant exactly. */
  isRough: boolean;
}

/** Reads an `at` argument: a time with its zone, or how long ago. A word for the last day gives `undefined`. */
export function momentOf(at: string | undefined, now: number): Moment | undefined {
  const text = at?.trim().slice(0, MAX_LENGTH).toLowerCase() ?? "";
  if (/^(|today|yesterday|overnight|last night|this morning)$/.test(text)) return undefined;
  if (/^((right )?now|0 ?[a-z]*( ago)?)$/.test(text)) return { time: now, isRough: false };
  const length = text.replace(/^(about|around) +|^-| +ago$/g, "").replace(/^an? (?=hour|day|minute)/, "1 ");
  const ago = parseDuration(length);
  const hasZone = /^\d{4}-\d\d-\d\d[t ][\d:.]+ ?(z|utc|[+-]\d\d:?\d\d)$/.test(text);
  const exact = hasZone ? parseTime(text.replace(/ ?utc$/, "z").toUpperCase()) : undefined;
  const time = ago ? now - ago : exact;
  if (time === undefined)
    throw invalidArguments("at takes how long ago, such as 3h, or a time with its zone, such as 2030-01-31T22:00:00Z.");
  if (time > now + CLOCK_SLACK)
    throw invalidArguments("at is in the future. Give how long ago, or a time that has passed.");
  if (now - time > KEPT_HISTORY)
    throw invalidArguments("at is over 7 days ago, which is beyond the history that Pulse keeps.");
  return { time: Math.min(time, now), isRough: ago !== undefined };
}
