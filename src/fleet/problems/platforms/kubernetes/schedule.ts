// Pulse does not give a CronJob's time zone, so when its next run is due cannot be known. How long its schedule can
// go without a run is the same in every zone.
import { DAY, HOUR, MINUTE, parseDuration } from "../../../../base/time.ts";

const SHORTHANDS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/** From the start of a leap year to past the next leap day, so that every date comes twice. */
const SAMPLE = { from: Date.UTC(2024, 0, 1), days: 4 * 366 + 60 };

/**
 * The longest time between two runs of a cron schedule, such as 3 days for "0 2 * * 1-5". It is infinite for a date
 * that never comes, which is a usual way to keep a CronJob for runs by hand, and absent for what is no schedule.
 */
export function longestGapOf(schedule: string): number | undefined {
  const plain = schedule
    .replace(/^\s*(CRON_)?TZ=\S+/, "")
    .trim()
    .toLowerCase();
  if (plain.startsWith("@every ")) return parseDuration(plain.slice("@every ".length));
  const fields = (SHORTHANDS.get(plain) ?? plain).split(/\s+/);
  if (fields.length !== 5) return undefined;
  const [minute = "", hour = "", date = "", month = "", weekday = ""] = fields;
  const minutes = valuesOf(minute, 0, 59);
  const hours = valuesOf(hour, 0, 23);
  const days = daysOf(date, month, weekday);
  if (!minutes || !hours || !days) return undefined;
  if (days.length < 2) return Infinity;

  const times = hours.flatMap((eachHour) => minutes.map((eachMinute) => eachHour * HOUR + eachMinute * MINUTE));
  const fromFirstToLastOfADay = Math.max(...times) - Math.min(...times);
  return Math.max(longestStepIn(times), longestStepIn(days) - fromFirstToLastOfADay);
}

/** The midnights of the days in the sample on which the schedule runs. */
function daysOf(date: string, month: string, weekday: string): number[] | undefined {
  const dates = valuesOf(date, 1, 31);
  const months = valuesOf(month, 1, 12, MONTHS);
  const weekdays = valuesOf(weekday, 0, 7, WEEKDAYS)?.map((day) => day % 7);
  if (!dates || !months || !weekdays) return undefined;
  // Where both a date and a weekday are given, cron runs on either.
  const isEither = !/^[*?]$/.test(date) && !/^[*?]$/.test(weekday);
  const midnights = Array.from({ length: SAMPLE.days }, (_, index) => SAMPLE.from + index * DAY);
  return midnights.filter((midnight) => {
    const day = new Date(midnight);
    const isDate = dates.includes(day.getUTCDate());
    const isWeekday = weekdays.includes(day.getUTCDay());
    return months.includes(day.getUTCMonth() + 1) && (isEither ? isDate || isWeekday : isDate && isWeekday);
  });
}

/** The values that a field such as "1,10-20/5" stands for, in order. */
function valuesOf(field: string, min: number, max: number, names: string[] = []): number[] | undefined {
  const numberOf = (word: string): number => (names.includes(word) ? min + names.indexOf(word) : Number(word));
  const values = new Set<number>();
  for (const range of field.split(",")) {
    const match = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/([1-9]\d*))?$/.exec(range);
    if (!match) return undefined;
    const [, first, last, step] = match;
    const from = first ? numberOf(first) : min;
    const isOneValue = first && !last && !step;
    const to = isOneValue ? from : numberOf(last ?? `${max}`);
    if (!(min <= from && from <= to && to <= max)) return undefined;
    for (let value = from; value <= to; value += Number(step ?? 1)) values.add(value);
  }
  return [...values].sort((a, b) => a - b);
}

function longestStepIn(ordered: number[]): number {
  return Math.max(...ordered.map((value, index) => value - (ordered[index - 1] ?? value)));
}
