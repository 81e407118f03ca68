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

const KIND = /\b(container|datastore|disk|host|node|pod|pool|service|storage|vm)$/i;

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

/** Takes a row's own name out of how Pulse begins a message: "web has stopped", or "Docker container 'web' is unhealthy". */
export function withoutName(message: string, name: string): string {
  return afterName(message, name) ?? withKindOnly(message, name) ?? message;
}

/** The rest of a message that begins with the name. */
function afterName(message: string, name: string): string | undefined {
  if (!message.startsWith(name)) return undefined;
  const [, mark, rest] = /^(: | - | )(.+)$/s.exec(message.slice(name.length)) ?? [];
  // In the row of a guest that is named Backup, "Backup failed" does not begin with its name.
  const mayBeWord = /^[A-Z][a-z]+$/.test(name) && mark === " " && !/^(is|has) /.test(rest ?? "");
  return mayBeWord ? undefined : rest;
}

/** Drops the name where it follows the few words that say what kind of thing it is, as in "ZFS pool tank is full". */
function withKindOnly(message: string, name: string): string | undefined {
  for (const quote of ["'", '"', ""]) {
    const mention = ` ${quote}${name}${quote} `;
    const [kind = "", rest] = message.split(mention);
    if (rest === undefined || !/^(\w+ ){0,2}\w+$/.test(kind)) continue;
    // Without quotes the name could be any word of the sentence, so more is asked of its neighbours.
    const isName = quote ? !/\b(of|on|for|to|in|from)$/.test(kind) : KIND.test(kind) && /^(is|has) /.test(rest);
    if (isName) return message.replace(mention, " ");
  }
  return undefined;
}
