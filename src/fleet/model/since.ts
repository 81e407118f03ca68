import { invalidArguments } from "../../base/failure.ts";
import { DAY, parseDuration, parseTime } from "../../base/time.ts";

const MAX_LENGTH = 60;
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d:?\d\d)?)?$/;

/** The tools give their times in UTC, and the report in this machine's zone. Each reads a date in the same zone. */
type Zone = "utc" | "local";

const ADVICE: Record<Zone, string> = {
  utc: "since takes a length such as 24h or 7d, a date, or a time with its zone such as 2030-01-31T22:00:00Z.",
  local:
    'since takes a length such as 24h or 7d, today, a date such as 2030-01-31, or a time such as "2030-01-31 22:00".',
};

/** The start of a period that ends `now`, from a length or a time. Without one, it is a day. */
export function startOf(since: string | undefined, now: number, zone: Zone = "utc"): number {
  const text = since?.trim().slice(0, MAX_LENGTH).toLowerCase() ?? "24h";
  const length = lengthIn(text);
  const start = length ? Math.max(0, now - length) : timeIn(text, now, zone);
  if (start === undefined) throw invalidArguments(ADVICE[zone]);
  if (start > now)
    throw invalidArguments("since is in the future. Give a length such as 24h, or a time that has passed.");
  return start;
}

function lengthIn(text: string): number | undefined {
  const words = text.replace(/^((the )?(last|past) +|-)| +ago$/g, "").replace(/^(an? )?(?=(hour|day|week)$)/, "1 ");
  return /^(yesterday|(over)?night)$/.test(words) ? DAY : parseDuration(words);
}

function timeIn(text: string, now: number, zone: Zone): number | undefined {
  if (zone === "local" && text === "today") return new Date(now).setHours(0, 0, 0, 0);
  const [, date, time, offset] = DATE_AND_TIME.exec(text) ?? [];
  if (!date) return undefined;
  // JavaScript would take 31 February for 3 March.
  if (!new Date(date).toJSON()?.startsWith(date))
    throw invalidArguments(`since is ${date}, and there is no such day. Give a date as year-month-day.`);
  // A model's time with no zone may be in its user's zone or in UTC.
  if (zone === "utc" && time && !offset) return undefined;
  // JavaScript reads a time with no offset as local.
  const suffix = offset?.toUpperCase() ?? (zone === "utc" ? "Z" : "");
  return parseTime(`${date}T${time ?? "00:00"}${suffix}`);
}
