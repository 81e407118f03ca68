import { groupBy } from "../base/lists.ts";
import type { Attention } from "../fleet/answers/get-attention.ts";
import type { Item } from "../fleet/answers/item.ts";
import { span } from "../fleet/figures.ts";
import { HOST_TYPES } from "../fleet/resources/types.ts";
import { counted, dotted, type Line, type Tone } from "./words.ts";

const TONES: Record<string, Tone> = { critical: "critical", warning: "warning" };

export function toneOf(severity: string | undefined): Tone {
  return TONES[severity ?? ""] ?? "neutral";
}

export function tallyOf(bySeverity: Record<string, number>): [Tone, string][] {
  return Object.entries(bySeverity).map(([severity, count]) => [
    toneOf(severity),
    severity === "warning" ? counted(count, severity) : `${count} ${severity}`,
  ]);
}

/** The items under their hosts. They come worst first, so the hosts do too. */
export function problemsByHost({ items, asOf }: Attention): [string, Line[]][] {
  const groups = groupBy(items, ({ resource: { type = "", name, host } }) => (HOST_TYPES.includes(type) ? name : host));
  return [...groups].map(([host, group]) => [host ?? "No host", group.map((item) => toLine(item, asOf))]);
}

function toLine(item: Item, asOf = ""): Line {
  const { severity, resource, message, notice, part, count, state, since } = item;
  const age = Date.parse(asOf) - Date.parse(since ?? "");
  return {
    tone: toneOf(severity),
    label: severity,
    subject: resource.name ?? "Unnamed",
    text: message ?? notice,
    detail: dotted(
      part,
      count && counted(count, "alert"),
      state === "no_alert" ? "raises no alert" : state !== "open" && state,
      age > 0 && `for ${span(age)}`,
      resource.staleFor && `readings ${resource.staleFor} old`,
    ),
  };
}

/** What to say of no items: never an all-clear unless all was checked. */
export function quietOf({ unchecked, coverage }: Attention): [Tone, string] {
  return unchecked || coverage !== "current"
    ? ["warning", "Nothing found, but not everything could be checked"]
    : ["good", "Nothing needs attention"];
}
