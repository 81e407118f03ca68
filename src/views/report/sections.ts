// What the report says, once for both its text and its page.

import type { StorageForecast } from "../../fleet/answers/forecast-storage.ts";
import type { Attention } from "../../fleet/answers/get-attention.ts";
import type { BackupStatus } from "../../fleet/answers/get-backup-status.ts";
import type { History } from "../../fleet/answers/get-history.ts";
import { type Report, severitiesIn, type Updates } from "../../fleet/answers/report.ts";
import { problemsByHost, quietOf, tallyOf } from "../attention-words.ts";
import { fullestOf, VERDICTS } from "../forecast-words.ts";
import { counted, dotted, type Line, type Tone, timeOf } from "../words.ts";
import { backupLine, changeLine, storeLine, updateLine } from "./lines.ts";

/** Lines in a section. `--json` has all. */
const MOST = { problems: 100, backups: 30, stores: 30, updates: 30, changes: 15 };
/** Stores that are shown even if none is near full. */
const LEAST_STORES = 5;

export interface Section {
  key: "problems" | "backups" | "storage" | "updates" | "changes";
  title: string;
  /** Sentences above the lines. */
  summary: string[];
  groups: [string | undefined, Line[]][];
  /** How many lines are left out. */
  more: number;
}

type Content = Pick<Section, "groups" | "more"> & { summary: (string | false | undefined)[] };

export function sectionsOf({ problems, backups, storage, updates, changes, since }: Report): Section[] {
  const section = (key: Section["key"], title: string, content: Content | undefined): Section => {
    const { summary, groups, more } = content ?? { summary: ["Could not be checked."], groups: [], more: 0 };
    return { key, title, summary: summary.filter((sentence): sentence is string => Boolean(sentence)), groups, more };
  };
  return [
    section("problems", "Problems", problems && ofProblems(problems)),
    section("backups", `Backups since ${timeOf(since)}`, backups && ofBackups(backups)),
    section("storage", "What fills up", storage && ofStorage(storage)),
    section("updates", "Updates", updates && ofUpdates(updates)),
    section("changes", `What changed since ${timeOf(since)}`, changes && ofChanges(changes)),
  ];
}

const NOUNS = { problems: "problem", backups: "backup problem", storage: "store" };

/** The badges at the top. They count all that was found, whether or not it is shown. */
export function headlineOf(report: Report): [Tone, string][] {
  if (report.status === "ok") return [["good", "Nothing needs attention"]];
  const badges = Object.entries(severitiesIn(report)).flatMap(([part, severities]): [Tone, string][] => {
    if (severities.length === 0) return [];
    const critical = severities.filter((severity) => severity === "critical").length;
    const words = `${counted(severities.length, NOUNS[part as keyof typeof NOUNS])}${part === "storage" ? " filling up" : ""}`;
    return [critical > 0 ? ["critical", `${words}, ${critical} critical`] : ["warning", words]];
  });
  return report.unchecked.length > 0 ? [...badges, ["warning", "Not everything could be checked"]] : badges;
}

function listed(lines: Line[], most: number): Pick<Section, "groups" | "more"> {
  return { groups: [[undefined, lines.slice(0, most)]], more: Math.max(0, lines.length - most) };
}

function tally(counts: Record<string, number> | undefined, nameOf = (key: string) => key.replaceAll("_", " ")): string {
  return dotted(...Object.entries(counts ?? {}).map(([key, count]) => count && `${count} ${nameOf(key)}`));
}

function ofProblems(attention: Attention): Content {
  const items = attention.items.slice(0, MOST.problems);
  return {
    summary: [dotted(...tallyOf(attention.bySeverity).map(([, words]) => words)) || `${quietOf(attention)[1]}.`],
    groups: problemsByHost({ ...attention, items }),
    more: attention.total - items.length,
  };
}

function ofBackups(status: BackupStatus): Content {
  const { resourcesBackedUp, protection, cannotKnow, oldSnapshots, notice, problems = [] } = status;
  const oldest = oldSnapshots?.oldest[0];
  return {
    summary: [
      notice,
      resourcesBackedUp !== undefined && `${counted(resourcesBackedUp, "resource")} backed up in this period.`,
      tally(protection) && `Guests: ${tally(protection)}`,
      cannotKnow && `Pulse knows nothing of the backups of ${counted(cannotKnow.total, "guest")}.`,
      oldest &&
        `${counted(oldSnapshots.total, "old snapshot")}; the oldest is of ${oldest.resource.name}, ${oldest.age}.`,
    ],
    ...listed(problems.map(backupLine), MOST.backups),
  };
}

function ofStorage(outlook: StorageForecast): Content {
  const lines = outlook.stores.map(storeLine);
  const near = lines.filter(({ tone }) => tone === "critical" || tone === "warning").length;
  const nameOf = (key: string): string => VERDICTS[key as keyof typeof VERDICTS].toLowerCase();
  return {
    summary: [tally(outlook.counts, nameOf) || "No store or filesystem was found.", fullestOf(outlook)],
    ...listed(lines, Math.min(MOST.stores, Math.max(LEAST_STORES, near))),
  };
}

function ofUpdates({ resources, withheld, unchecked }: Updates): Content {
  return {
    summary: [
      resources.length === 0 && (unchecked ? "None among what could be checked." : "Pulse knows of none."),
      withheld > 0 && `Those of ${counted(withheld, "local-only resource")} are withheld.`,
    ],
    ...listed(resources.map(updateLine), MOST.updates),
  };
}

function ofChanges({ alerts, changes, items, unchecked }: History): Content {
  const none = unchecked ? "Nothing among what could be checked." : "Nothing.";
  return {
    summary: [
      items.length === 0 && none,
      tally(alerts) && `Alerts: ${tally(alerts)}`,
      tally(changes) && `Other changes: ${tally(changes)}`,
    ],
    ...listed(items.map(changeLine), MOST.changes),
  };
}
