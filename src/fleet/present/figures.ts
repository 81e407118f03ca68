import { unlessEmpty } from "../../base/lists.ts";
import { DAY, HOUR, isoSeconds, MINUTE, SECOND } from "../../base/time.ts";
import { combine } from "./redact.ts";

export function stamp(time: number | undefined): string | undefined {
  return time === undefined ? undefined : isoSeconds(time);
}

/** Such as "01:00 UTC". */
export function timeOfDay(time: number): string {
  return `${isoSeconds(time).slice(11, 16)} UTC`;
}

/** A length of time in its one most telling unit, such as `5m` or `100d`. */
export function span(ms: number): string {
  if (ms >= 2 * DAY) return `${Math.floor(ms / DAY)}d`;
  return ms >= 2 * HOUR ? `${Math.floor(ms / HOUR)}h` : `${Math.max(1, Math.floor(ms / MINUTE))}m`;
}

/** A length of time to the nearest minute, such as `6m`, `1h30m` or `2d4h`. Under two minutes, it is in seconds. */
export function exactSpan(ms: number): string {
  if (ms < 2 * MINUTE) return `${Math.round(ms / SECOND)}s`;
  const minutes = Math.round(ms / MINUTE);
  const parts = { d: Math.floor(minutes / (24 * 60)), h: Math.floor(minutes / 60) % 24, m: minutes % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : ""))
    .join("");
}

/** How long before `now` something happened, such as `3h`. */
export function ageOf(time: number | undefined, now: number): string | undefined {
  return time === undefined ? undefined : span(now - time);
}

/** The first `most` of a list, and a last entry that says how many more there are. */
export function abridge<Item>(items: Item[], most: number): (Item | string)[] | undefined {
  return unlessEmpty(items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items);
}

/** The names of some resources for a sentence, such as "web, db and 3 more". */
export function namesOf(resources: { name: string }[], most = 5): string {
  const shown = resources.slice(0, most).map(({ name }) => name);
  const rest = resources.length - shown.length;
  return rest > 0 ? `${shown.join(", ")} and ${rest} more` : shown.join(", ");
}

/** Joins some statements into one line. The last keeps its full stop, if it has one. */
export function inOneLine(statements: string[]): string {
  return statements.map((each, index) => (index < statements.length - 1 ? each.replace(/\.$/, "") : each)).join("; ");
}

/** Joins the sentences that apply into one notice. */
export function noticeOf(first: string, ...rest: (string | false | undefined)[]): string;
export function noticeOf(...sentences: (string | false | undefined)[]): string | undefined;
export function noticeOf(...sentences: (string | false | undefined)[]): string | undefined {
  const applying = sentences.filter((sentence): sentence is string => Boolean(sentence));
  return combine(applying, (texts) => texts.join(" ")) || undefined;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** When something will run out, such as "in about 3 days". */
export function timeInWords(days: number): string {
  const hours = Math.round(days * 24);
  if (hours <= 1) return "within about an hour";
  return hours < 48 ? `in about ${hours} hours` : `in about ${Math.round(days)} days`;
}
