import type { Item } from "../fleet/answers/item.ts";
import type { State } from "../fleet/judge/problem.ts";
import { bySeverity } from "../fleet/model/severity.ts";
import { span } from "../fleet/present/figures.ts";
import type { Attention } from "../tools/insights/get-attention.ts";
import { counted, dotted, type Line, type Tone, timeOf, toneOf, withoutName } from "./words.ts";

/** An open alert is the usual case, and needs no words. */
export const STATES: Partial<Record<State, string>> = {
  no_alert: "no alert in Pulse",
  silenced: "your settings keep its alert quiet",
  muted: "muted, in maintenance or expected offline",
  acknowledged: "acknowledged",
  suppressed: "alert suppressed",
  observing: "Pulse is still confirming it",
  resolving: "may be ending",
  stale: "Pulse has no recent evidence",
};

export function tallyOf(counts: Record<string, number>): [Tone, string][] {
  return Object.entries(counts).map(([severity, count]) => [
    toneOf(severity),
    severity === "warning" ? counted(count, severity) : `${count} ${severity}`,
  ]);
}

/** Worst first, and otherwise in the answer's order. Grouping them by host would put criticals below warnings. */
export function problemLines({ items, asOf }: Attention): Line[] {
  return items.toSorted(bySeverity).map((item) => toLine(item, asOf));
}

function toLine(item: Item, asOf = ""): Line {
  const { severity, resource, message, notice, part, count, state, since, maintenance, recommendation } = item;
  const { name = "Unnamed", host, staleFor } = resource;
  const age = Date.parse(asOf) - Date.parse(since ?? "");
  const partName = part && withoutName(part, name);
  return {
    tone: toneOf(severity),
    label: severity,
    subject: name,
    host: host === name ? undefined : host,
    text: message ? withoutName(message, name) : notice,
    detail: dotted(
      partName && !message?.includes(partName) && partName,
      count && counted(count, "alert"),
      STATES[state],
      age > 0 && `for ${span(age)}`,
      staleFor && `readings ${staleFor} old`,
      maintenance && `maintenance from ${timeOf(maintenance.start)} to ${timeOf(maintenance.end)}`,
      recommendation && `Patrol advises: ${recommendation}`,
    ),
  };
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
