export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, SECOND],
  [/^m(in(ute)?s?)?$/, MINUTE],
  [/^h((ou)?rs?)?$/, HOUR],
  [/^d(ays?)?$/, DAY],
  [/^w(eeks?)?$/, 7 * DAY],
];

/** Milliseconds in text such as `2h`, `1h30m` or `90 minutes`. */
export function parseDuration(text: string): number | undefined {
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

/** Milliseconds since the epoch in a timestamp of Pulse's. */
export function parseTime(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : Number.NaN;
  // Go writes an unset time as the year 1.
  return time > 0 ? time : undefined;
}

export function isoSeconds(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

/** Waits until `promise` settles, `ms` pass or `signal` aborts. Only the first gives a value. */
export function within<T>(promise: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      stop();
      resolve(undefined);
    };
    const stop = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    };
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : Math.max(0, ms));
    signal?.addEventListener("abort", giveUp);
    promise.then(resolve, reject).finally(stop);
  });
}

/** Ends early, without an error, when `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<unknown> {
  return within(new Promise(() => {}), ms, signal);
}

/** A jittered wait that starts near `floor`, doubles with each failure, and stops at 30 s. */
export function backoff(failures: number, floor: number): number {
  const ceiling = Math.min(30 * SECOND, 1.5 * floor * 2 ** failures);
  return ceiling * (2 / 3 + Math.random() / 3);
}
