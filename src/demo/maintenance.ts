import { asNumber, asObject, asText, asTexts, type JsonObject } from "../base/json.ts";
import { DAY, MINUTE, parseTime } from "../base/time.ts";

const MINUTES_IN_DAY = DAY / MINUTE;

/** The maintenance window of a record that is under way now, whether it is a single or a weekly one. */
export function windowUnderWay(record: JsonObject): { start: number; end: number } | undefined {
  const single = { start: parseTime(record.maintenanceStartAt) ?? 0, end: parseTime(record.maintenanceEndAt) ?? 0 };
  const { start, end } = record.maintenanceRecurrence ? lastWeekly(asObject(record.maintenanceRecurrence)) : single;
  return start <= Date.now() && Date.now() < end ? { start, end } : undefined;
}

/** The window that began in the last 24 hours. It has no length if that was not on one of its weekdays. */
function lastWeekly({ timezone, weekdays, startMinute, endMinute }: JsonObject): { start: number; end: number } {
  const format = (time: number, options: Intl.DateTimeFormatOptions): string =>
    new Intl.DateTimeFormat("en-GB", { timeZone: asText(timezone), ...options }).format(time);
  const minutesSinceStart = (minute: number): number =>
    (minute - (asNumber(startMinute) ?? 0) + MINUTES_IN_DAY) % MINUTES_IN_DAY;
  const thisMinute = Date.now() - (Date.now() % MINUTE);
  const [hour = 0, minute = 0] = format(thisMinute, { timeStyle: "short" }).split(":").map(Number);
  const start = thisMinute - minutesSinceStart(hour * 60 + minute) * MINUTE;
  const isDue = asTexts(weekdays).includes(format(start, { weekday: "long" }).toLowerCase());
  return { start, end: isDue ? start + minutesSinceStart(asNumber(endMinute) ?? 0) * MINUTE : start };
}
