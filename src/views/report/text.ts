import { styleText } from "node:util";
import { oneLine } from "../../base/text.ts";
import type { Report } from "../../fleet/answers/report.ts";
import { type Line, MARKS, momentOf, type Tone } from "../words.ts";
import { headlineOf, sectionsOf } from "./sections.ts";

type Style = "bold" | "dim" | "red" | "yellow" | "green";

const STYLES: Record<Tone, Style> = { critical: "red", warning: "yellow", neutral: "dim", good: "green" };

/** Pulse's words pass through `oneLine`, so none can move the cursor or pass for a line of the report. */
export function reportText(report: Report, coloured: boolean): string {
  const paint = (style: Style, text: string): string =>
    coloured ? styleText(style, oneLine(text), { validateStream: false }) : oneLine(text);
  const badge = (tone: Tone, label: string): string => paint(STYLES[tone], `${MARKS[tone]} ${label}`);
  const list = (lines: Line[]): string[] => {
    const width = Math.max(...lines.map(({ label }) => oneLine(label).length));
    return lines.map(({ tone, label, subject, host, text, detail }) => {
      const name = `${paint("bold", subject)}${host ? ` on ${oneLine(host)}` : ""}`;
      const words = `${name}${text ? `: ${oneLine(text)}` : ""}${detail ? ` ${paint("dim", `(${detail})`)}` : ""}`;
      return `    ${badge(tone, label)}${" ".repeat(width - oneLine(label).length)}  ${words}`;
    });
  };
  const block = (title: string, lines: string[]): string[] => ["", paint("bold", title), ...lines];
  const unchecked = report.unchecked.map(({ what, why }) => `  ${oneLine(`${what}: ${why}`)}`);
  return [
    paint("bold", `Pulse report, ${momentOf(report.asOf)}`),
    ...headlineOf(report).map(([tone, words]) => `  ${badge(tone, words)}`),
    ...(unchecked.length > 0 ? block("Could not be checked", unchecked) : []),
    ...sectionsOf(report).flatMap(({ title, summary, groups, more }) =>
      block(title, [
        ...summary.map((sentence) => `  ${oneLine(sentence)}`),
        ...groups.flatMap(([heading, lines]) => [...(heading ? [`  ${paint("bold", heading)}`] : []), ...list(lines)]),
        ...(more > 0 ? [`  ${paint("dim", `${more} more are not shown; --json has all.`)}`] : []),
      ]),
    ),
  ].join("\n");
}
