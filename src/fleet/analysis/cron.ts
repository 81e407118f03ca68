// Pulse does not give a CronJob's time zone, so when its next run is due cannot be known. How long its schedule can
// go without a run is the same in every zone.
import { CronPattern } from "croner";
import { DAY, HOUR, MINUTE, parseDuration } from "../../base/time.ts";

/** From the start of a leap year to past the next leap day, so that every date comes twice. */
const SAMPLE = { from: Date.UTC(2024, 0, 1), days: 4 * 366 + 60 };

/**
 * The longest time between two runs of a cron schedule, such as 3 days for "0 2 * * 1-5". It is infinite for a date
 * that never comes, which is a usual way to keep a CronJob for runs by hand, and absent for what is no schedule.
 */
export function longestGapOf(schedule: string): number | undefined {
  const withoutZone = schedule.replace(/^\s*(CRON_)?TZ=\S+/, "").trim();
  if (withoutZone.startsWith("@every ")) return parseDuration(withoutZone.slice("@every ".length));
  const pattern = parse(withoutZone);
  if (!pattern) return undefined;
  const days = daysOf(pattern);
  const times = chosenIn(pattern.hour).flatMap((hour) =>
    chosenIn(pattern.minute).map((minute) => hour * HOUR + minute * MINUTE),
  );
  if (days.length < 2 || times.length === 0) return Infinity;
  const fromFirstToLastOfADay = Math.max(...times) - Math.min(...times);
  return Math.max(longestStepIn(times), longestStepIn(days) - fromFirstToLastOfADay);
}

function parse(schedule: string): CronPattern | undefined {
  try {
    // Kubernetes accepts steps from a single value, such as "5/15".
    return new CronPattern(schedule, undefined, { mode: "5-part", sloppyRanges: true });
  } catch {
    return undefined;
  }
}

/** A pattern has a flag for each value of a field. */
function chosenIn(flags: number[]): number[] {
  return flags.flatMap((flag, value) => (flag ? [value] : []));
}

/** The midnights of the days in the sample on which the schedule runs. */
function daysOf(pattern: CronPattern): number[] {
  // Where both a date and a weekday are given, cron runs on either.
  const isEither = !pattern.starDOM && !pattern.starDOW;
  const midnights = Array.from({ length: SAMPLE.days }, (_, index) => SAMPLE.from + index * DAY);
  return midnights.filter((midnight) => {
    const day = new Date(midnight);
    const isDate = pattern.day[day.getUTCDate() - 1];
    const isWeekday = pattern.dayOfWeek[day.getUTCDay()];
    return pattern.month[day.getUTCMonth()] && (isEither ? isDate || isWeekday : isDate && isWeekday);
  });
}

function longestStepIn(ordered: number[]): number {
  return Math.max(...ordered.map((value, index) => value - (ordered[index - 1] ?? value)));
}
