// The report as the Monitoring Plugins guidelines ask: one line, with performance data after a bar, and a code.

import { countBy } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { ReportToRead } from "../../report/report.ts";
import { setAsideTally, subjectAndText, tallyOf } from "../attention-words.ts";

const CODES = { OK: 0, WARNING: 1, CRITICAL: 2, UNKNOWN: 3 };
/** NRPE passes on 1,024 bytes, and the performance data comes last. */
const MAX_TEXT = 250;
const MAX_PROBLEMS = 3;
const MAX_PROBLEM = 70;

export interface PluginOutput {
  line: string;
  code: number;
}

export function pluginOutput({ status, contents, unchecked }: ReportToRead): PluginOutput {
  const gaps = unchecked.map(({ what, why }) => `could not check ${what}: ${why}`);
  if (!contents) return pluginLine("UNKNOWN", gaps.join("; "));
  const { problems, setAside, inventory, backups } = contents;
  const counts = countBy(problems, ({ severity }) => severity);
  // The report's own status also warns of notes, such as of a backup that has since succeeded, which nobody can mend.
  const hasWarning = problems.some(({ severity }) => severity !== "info") || backups.areUnrecorded;
  const state =
    status === "critical" ? "CRITICAL" : status === "incomplete" ? "UNKNOWN" : hasWarning ? "WARNING" : "OK";

  const tally = [...tallyOf(counts), ...setAsideTally(countBy(setAside, ({ state }) => state))].map(
    ([, words]) => words,
  );
  const worst = problems
    .slice(0, MAX_PROBLEMS)
    .map(subjectAndText)
    .map(({ subject, text }) => clip(`${subject}: ${text}`, MAX_PROBLEM));
  const sentences = [
    ...(state === "UNKNOWN" ? gaps.slice(0, 1) : []),
    [...(problems.length === 0 ? ["nothing found that needs attention"] : []), ...tally].join(", "),
    ...(state === "CRITICAL" && gaps.length > 0 ? ["not everything could be checked"] : []),
    ...(backups.areUnrecorded ? ["Pulse has stopped recording backups"] : []),
    ...worst,
  ];
  const data = [
    `critical=${counts.critical ?? 0};;0;0`,
    `warning=${(counts.warning ?? 0) + (counts.unknown ?? 0)};0;;0`,
    `set_aside=${setAside.length};;;0`,
    `unchecked=${unchecked.length};;;0`,
    `resources=${inventory.current};;;0`,
  ];
  return pluginLine(state, sentences.map((each) => each.replace(/\.$/, "")).join("; "), data);
}

/** A bar in Pulse's words would begin the performance data. */
export function pluginLine(state: keyof typeof CODES, text: string, data: string[] = []): PluginOutput {
  const words = clip(oneLine(text).replaceAll("|", "/"), MAX_TEXT);
  return { line: `PULSE ${state} - ${words}${data.length > 0 ? ` | ${data.join(" ")}` : ""}`, code: CODES[state] };
}
