import { DAY, HOUR, isoSeconds, MINUTE } from "../base/time.ts";

export function round(value: number | undefined, decimals = 1): number | undefined {
  return value === undefined ? undefined : Number(value.toFixed(decimals));
}

export function stamp(time: number | undefined): string | undefined {
  return time === undefined ? undefined : isoSeconds(time);
}

/** A length of time in its one most telling unit, such as `5m` or `100d`. */
export function span(ms: number): string {
  if (ms >= 2 * DAY) return `${Math.floor(ms / DAY)}d`;
  return ms >= 2 * HOUR ? `${Math.floor(ms / HOUR)}h` : `${Math.max(1, Math.floor(ms / MINUTE))}m`;
}
