// The words and marks that the charts, the report's page and the report's text share.
export type Tone = "critical" | "warning" | "neutral" | "good";

/** One finding in a list. */
export interface Line {
  tone: Tone;
  label: string;
  subject: string;
  host?: string;
  text: string | undefined;
  detail?: string;
}

export const MARKS: Record<Tone, string> = { critical: "◆", warning: "▲", neutral: "○", good: "✓" };

const DATE = { day: "numeric", month: "short" } as const;
const HOUR = { hour: "2-digit", minute: "2-digit" } as const;
const format = (options: Intl.DateTimeFormatOptions) => (time: number | string) =>
  new Date(time).toLocaleString("en-GB", options);

export const dayOf = format(DATE);
export const hourOf = format(HOUR);
export const momentOf = format({ ...DATE, ...HOUR, year: "numeric", timeZoneName: "short" });

/** A time in another year has its year. */
export function timeOf(time: number | string): string {
  const isThisYear = new Date(time).getFullYear() === new Date().getFullYear();
  return format({ ...DATE, ...HOUR, ...(!isThisYear && { year: "numeric" }) })(time);
}

export function toneOf(severity: string | undefined): Tone {
  return severity === "critical" || severity === "warning" ? severity : "neutral";
}

export function percent(value: number): string {
  const rounded = Number(value.toFixed(1));
  // Only what is full is called 100%.
  return `${value < 100 ? Math.min(99.9, rounded) : rounded}%`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The parts that are there, on one line. */
export function dotted(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
