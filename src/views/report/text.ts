import { styleText } from "node:util";
import { forDisplay } from "../../base/display.ts";
import type { ReportToRead } from "../../report/report.ts";
import { MARKS, momentOf, type Tone } from "../words.ts";
import type { Row } from "./lines.ts";
import { newsOf, type Section, sectionsOf } from "./sections.ts";
import { badgesOf, basisOf, limitsToTell, titleOf } from "./top.ts";

type Style = "bold" | "dim" | "red" | "yellow" | "green";

const STYLES: Record<Tone, Style> = { critical: "red", warning: "yellow", neutral: "dim", good: "green" };

/** Pulse's words pass through `forDisplay`, so none can move the cursor or pass for a line of the report. */
export function reportText(report: ReportToRead, coloured: boolean): string {
  const paint = (style: Style, text: string): string =>
    coloured ? styleText(style, forDisplay(text), { validateStream: false }) : forDisplay(text);
  const badge = (tone: Tone, label: string): string => paint(STYLES[tone], `${MARKS[tone]} ${label}`);
  const list = (rows: Row[]): string[] => {
    const width = Math.max(...rows.map(({ label }) => label.length));
    return rows.flatMap(({ tone, label, subject, host, text, detail, next }) => {
      const name = `${paint("bold", subject)}${host ? ` on ${forDisplay(host)}` : ""}`;
      const words = `${name}${text ? `: ${forDisplay(text)}` : ""}${detail ? ` ${paint("dim", `(${detail})`)}` : ""}`;
      const line = `${badge(tone, label)}${" ".repeat(width - label.length)}  ${words}`;
      return next ? [line, `${" ".repeat(width + 4)}Next: ${forDisplay(next)}`] : line;
    });
  };
  const block = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [[paint("bold", title), ...lines].join("\n  ")] : [];

  const sectionBlock = ({ title, summary, rows, more }: Section): string[] =>
    block(title, [...summary.map(forDisplay), ...list(rows), ...(more ? [paint("dim", more)] : [])]);

  const { unchecked, notCovered } = limitsToTell(report);
  return [
    ...block(`${titleOf(report)}, ${momentOf(report.asOf)}`, [
      ...badgesOf(report).map(([tone, words]) => badge(tone, words)),
      ...basisOf(report).map(forDisplay),
    ]),
    ...newsOf(report).flatMap(sectionBlock),
    ...block(
      "Could not be checked",
      unchecked.map(({ what, why }) => `${forDisplay(what)}: ${forDisplay(why)}`),
    ),
    ...block("Not covered", notCovered.map(forDisplay)),
    ...sectionsOf(report).flatMap(sectionBlock),
  ].join("\n\n");
}
