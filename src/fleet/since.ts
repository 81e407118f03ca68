import { invalidArguments } from "../base/failure.ts";
import { DAY, parseDuration, parseTime } from "../base/time.ts";

const MAX_LENGTH = 60;

/** The start of a period that ends `now`, from a length or a time. Without one, it is a day. */
export function startOf(since: string | undefined, now: number): number {
  const text = since?.trim().slice(0, MAX_LENGTH).toLowerCase();
  const words = text?.replace(/^((the )?(last|past) +|-)| +ago$/g, "").replace(/^(an? )?(?=(hour|day|week)$)/, "1 ");
  const length = words === undefined || /^(yesterday|(over)?night)$/.test(words) ? DAY : parseDuration(words);
  const isTime = /^\d{4}-\d\d-\d\d([t ][\d:.]+(z|[+-]\d\d:\d\d))?$/.test(text ?? "");
  const start = length ? Math.max(0, now - length) : isTime ? parseTime(text?.toUpperCase()) : undefined;
  if (start === undefined)
    throw invalidArguments(
      "since takes a length such as 24h or 7d, a date, or a time with its zone such as 2030-01-31T22:00:00Z.",
    );
  if (start > now)
    throw invalidArguments("since is in the future. Give a length such as 24h, or a time that has passed.");
  return start;
}
