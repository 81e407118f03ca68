// The one reader of the times that people type, so that `at`, `since`, `until`, `range` and `period` take the same words.
import { invalidArguments } from "../../base/failure.ts";
import { DAY, MINUTE, parseDuration, parseTime } from "../../base/time.ts";
import type { Period } from "./series.ts";

/** Pulse keeps one value a day of each metric for this long, and nothing older. */
export const DAYS_KEPT_FOR = 90 * DAY;
/** A model's idea of the present may be a little ahead of this machine's. */
const CLOCK_SLACK = 5 * MINUTE;
const MAX_LENGTH = 60;
const NOW = /^((right )?now|0 ?[a-z]*( ago)?)$/;
/** Only the user's zone says where these begin, and the last 24 hours hold at least their latest part. */
const LAST_DAY = /^(|today|yesterday|overnight|(last )?night|this morning)$/;
const LEADING_UP_TO_NOW = /^(the )?(last|past) +/;
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d:?\d\d)?)?$/;

/** The tools give their times in UTC, and the report in this machine's zone. Each reads a date in the same zone. */
type Zone = "utc" | "local";

const ADVICE: Record<Zone, string> = {
  utc: "a length such as 24h or 7d, a date, or a time with its zone such as 2030-01-31T22:00:00Z",
  local: 'a length such as 24h or 7d, today, a date such as 2030-01-31, or a time such as "2030-01-31 22:00"',
};

/** A moment begins and ends at the same time. A date, "overnight" and "the last 3 hours" are periods. */
export interface When extends Period {
  /** "2h ago" is rough, while a time of day is meant exactly. */
  isRough: boolean;
}

/** `argument` names the input in an error. No text stands for the last 24 hours. */
export function parseWhen(argument: string, typed: string | undefined, now: number, zone: Zone = "utc"): When {
  const text = typed?.trim().slice(0, MAX_LENGTH).toLowerCase() ?? "";
  const when = parseWords(text, now, zone) ?? parseDate(argument, text, zone);
  if (!when) throw invalidArguments(`${argument} takes ${ADVICE[zone]}.`);
  if (when.from > now + CLOCK_SLACK)
    throw invalidArguments(`${argument} is in the future. Give a length such as 24h, or a time that has passed.`);
  const inThePast = (time: number): number => Math.max(0, Math.min(time, now));
  return { ...when, from: inThePast(when.from), to: inThePast(when.to) };
}

/** The start of a period that ends `now`. */
export function parseSince(since: string | undefined, now: number, zone: Zone = "utc"): number {
  return parseWhen("since", since, now, zone).from;
}

/** A time within the history that Pulse keeps. */
export function parseAt(at: string | undefined, now: number): When {
  const when = parseWhen("at", at, now);
  if (now - when.from > DAYS_KEPT_FOR)
    throw invalidArguments("at is over 90 days ago, which is beyond the history that Pulse keeps.");
  return when;
}

/** The length of a period that ends `now`. */
export function parseLength(argument: string, typed: string, now: number): number {
  const length = now - parseWhen(argument, typed, now).from;
  if (length < MINUTE) throw invalidArguments(`${argument} takes a length of at least a minute, such as 30m or 7d.`);
  return length;
}

function parseWords(text: string, now: number, zone: Zone): When | undefined {
  if (NOW.test(text)) return { from: now, to: now, isRough: false };
  if (zone === "local" && text === "today")
    return { from: new Date(now).setHours(0, 0, 0, 0), to: now, isRough: false };
  if (LAST_DAY.test(text)) return { from: now - DAY, to: now, isRough: true };
  const length = parseDuration(
    text
      .replace(LEADING_UP_TO_NOW, "")
      .replace(/^(about|around) +|^-| +ago$/g, "")
      .replace(/^(an? )?(?=(minute|hour|day|week|month)$)/, "1 ")
      .replace(/^(\d+) ?months?$/, (_, months: string) => `${30 * Number(months)}d`),
  );
  if (length === undefined) return undefined;
  return { from: now - length, to: LEADING_UP_TO_NOW.test(text) ? now : now - length, isRough: true };
}

function parseDate(argument: string, text: string, zone: Zone): When | undefined {
  const [, date, time, offset] = DATE_AND_TIME.exec(text) ?? [];
  if (!date) return undefined;
  // JavaScript would take 31 February for 3 March.
  if (!new Date(date).toJSON()?.startsWith(date))
    throw invalidArguments(`${argument} is ${date}, and there is no such day. Give a date as year-month-day.`);
  // A model's time with no zone may be in its user's zone or in UTC.
  if (zone === "utc" && time && !offset) return undefined;
  // JavaScript reads a time with no offset as local.
  const suffix = offset?.replace("utc", "z").toUpperCase() ?? (zone === "utc" ? "Z" : "");
  const from = parseTime(`${date}T${time ?? "00:00"}${suffix}`);
  return from === undefined ? undefined : { from, to: time ? from : from + DAY, isRough: false };
}
