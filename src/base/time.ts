export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const MAX_TYPED_LENGTH = 100;
const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, SECOND],
  [/^m(in(ute)?s?)?$/, MINUTE],
  [/^h((ou)?rs?)?$/, HOUR],
  [/^d(ays?)?$/, DAY],
  [/^w(eeks?)?$/, 7 * DAY],
];

/** Reads a duration such as `2h`, `1h30m` or `90 minutes`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  if (text.length > MAX_TYPED_LENGTH) return undefined;
  let total = 0;
  const rest = clean(text).replace(/(\d+(?:\.\d+)?) ?([a-z]+) ?/gy, (_, amount: string, unit: string) => {
    total += Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN);
    return "";
  });
  return rest === "" && total > 0 ? Math.round(total) : undefined;
}

function clean(text: string): string {
  return text.trim().toLowerCase().replace(/\s+/g, " ");
}

/** Reads one of Pulse's timestamps, in milliseconds since the epoch. */
export function parseTime(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : Number.NaN;
  // Go writes an unset time as the year 1.
  return time > 0 ? time : undefined;
}

export function isoSeconds(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

/** A jittered wait that starts near `floor`, doubles with each failure, and stops at 30 s. */
export function backoff(failures: number, floor: number): number {
  const ceiling = Math.min(30 * SECOND, 1.5 * floor * 2 ** failures);
  return ceiling * (2 / 3 + Math.random() / 3);
}
