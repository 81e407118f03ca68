import type { Item } from "../fleet/answers/item.ts";
import type { State } from "../fleet/judge/problem.ts";
import { bySeverity } from "../fleet/model/severity.ts";
import { span } from "../fleet/present/figures.ts";
import { withoutName } from "../fleet/present/without-name.ts";
import type { Attention } from "../tools/insights/get-attention.ts";
import { counted, dotted, type Line, type Tone, timeOf, toneOf } from "./words.ts";

/** An open alert is the usual case, and needs no words. */
const STATES: Partial<Record<State, string>> = {
  no_alert: "no alert in Pulse",
  silenced: "your settings keep its alert quiet",
  muted: "muted, in maintenance or expected offline",
  acknowledged: "acknowledged",
  suppressed: "alert suppressed",
  observing: "Pulse is still confirming it",
  resolving: "may be ending",
  stale: "Pulse has no recent evidence",
};

const COMEBACKS: Record<NonNullable<Item["cameBack"]>, string> = {
  ended: "its acceptance has ended",
  worse: "worse than when it was accepted",
  new_fault: "it has a fault that was not accepted",
};

export function setAsideTally(counts: Record<string, number> = {}): [Tone, string][] {
  return Object.entries(counts).map(([state, count]) => ["neutral", `${count} ${state}`]);
}

export function tallyOf(counts: Record<string, number>): [Tone, string][] {
  return Object.entries(counts).map(([severity, count]) => [
    toneOf(severity),
    severity === "warning" ? counted(count, severity) : `${count} ${severity}`,
  ]);
}

/** Worst first, and otherwise in the answer's order. Grouping them by host would put criticals below warnings. */
export function problemLines({ items, asOf }: Attention): Line[] {
  const isAccepted = ({ state }: Item): number => Number(state === "accepted");
  return items
    .toSorted((a, b) => isAccepted(a) - isAccepted(b) || bySeverity(a, b))
    .map((item) => problemLine(item, Date.parse(asOf)));
}

/** `alsoSay` are further details, which only the caller knows. */
export function problemLine(item: Item, now: number, ...alsoSay: (string | 0 | undefined)[]): Line {
  const { severity, resource, count, state, since, maintenance, recommendation, accepted, cameBack, change } = item;
  const age = now - Date.parse(since ?? "");
  return {
    tone: state === "accepted" ? "neutral" : toneOf(severity),
    label: state === "accepted" ? state : severity,
    ...subjectAndText(item),
    detail: dotted(
      change,
      partOf(item),
      age > 0 && `for ${span(age)}`,
      count && counted(count, "alert"),
      ...alsoSay,
      STATES[state],
      accepted && `${accepted.until ? `until ${timeOf(accepted.until)}` : "no end"}: ${accepted.reason}`,
      cameBack && COMEBACKS[cameBack],
      resource.staleFor && `readings ${resource.staleFor} old`,
      maintenance && `maintenance from ${timeOf(maintenance.start)} to ${timeOf(maintenance.end)}`,
      recommendation && `Patrol advises: ${recommendation}`,
    ),
  };
}

export function subjectAndText({
  resource,
  message,
  notice,
}: Pick<Item, "resource" | "message" | "notice">): Pick<Line, "subject" | "host" | "text"> {
  const subject = resource.name ?? resource.id ?? "Unnamed";
  const host = resource.host === subject ? undefined : resource.host;
  return { subject, host, text: message ?? notice };
}

/** Which filesystem, array or container an alert names, unless its message says that. */
function partOf({ part, resource, message = "" }: Item): string | undefined {
  const words = part && withoutName(part, resource.name ?? "").replace(/^\((.*)\)$/, "$1");
  return words && !message.includes(words) ? words : undefined;
}

/** The badge of an answer that could not check everything. */
export function shortfallOf(resourcesChecked: number | undefined): [Tone, string] {
  return resourcesChecked === 0
    ? ["critical", "No resource could be checked"]
    : ["warning", "Not everything could be checked"];
}

/** What to say of no items: never an all-clear unless all was checked. */
export function quietOf({ coverage, resourcesChecked }: Attention): [Tone, string] {
  if (resourcesChecked === 0)
    return coverage === "current" ? ["neutral", "Nothing here is reporting"] : ["critical", "Nothing could be checked"];
  return coverage === "current"
    ? ["good", "Nothing needs attention"]
    : ["warning", "Nothing found, but not everything could be checked"];
}

/** What the answer rests on. */
export function checkedOf({ resourcesChecked, alerts }: Attention): string | undefined {
  const checked = [
    resourcesChecked && `${counted(resourcesChecked, "resource")} with current readings`,
    alerts && `Pulse's alerts (${alerts.total || "none"} open)`,
  ].filter(Boolean);
  return checked.length > 0 ? `Checked: ${checked.join(", and ")}.` : undefined;
}
