// What the report says below its top, once for both its text and its page.

import { countBy, distinct } from "../../base/lists.ts";
import type { Contents } from "../../report/contents.ts";
import type { ReportToRead, Updates } from "../../report/report.ts";
import type { BackupStatus } from "../../tools/insights/get-backup-status.ts";
import type { History } from "../../tools/insights/get-history.ts";
import { counted, dotted, timeOf } from "../words.ts";
import {
  backupRow,
  changeRow,
  endedRow,
  minorRow,
  newsRow,
  problemRow,
  type Row,
  setAsideRow,
  storeRow,
  updateRow,
} from "./lines.ts";

/** Rows in a section. */
const MOST = { problems: 100, ended: 30, minor: 15, backups: 30, stores: 30, updates: 30, changes: 15 };
/** The fullest stores are shown even if they are not filling. */
const FULLEST_STORES = 3;

const NONE_EARLIER = "Pulse has no earlier record in the period that was asked for.";

const PROTECTION: Record<string, string> = {
  protected: "protected",
  attention: "in need of attention",
  stale: "with an old backup",
  unprotected: "with no backup",
  no_backup: "with no backup",
  unknown: "that Pulse cannot judge",
  not_checked: "not checked",
};

const FORECASTS: Record<string, string> = {
  full: "full",
  filling: "growing",
  cycle: "pruned regularly",
  not_growing: "not growing",
  too_little_history: "with too little history",
  no_data: "with no history",
  unavailable: "whose history could not be read",
  not_examined: "not examined",
  local_only: "local-only",
};

export interface Section {
  title: string;
  /** Sentences above the rows. */
  summary: string[];
  rows: Row[];
  /** Says how many rows are left out, if any are. */
  more: string | undefined;
}

type Body = Pick<Section, "rows" | "more"> & { summary: (string | false | undefined)[] };

/** There are no sections if nothing could be checked, since the top says all that there is to say. */
export function sectionsOf(report: ReportToRead): Section[] {
  const { contents, backups, storage, updates, changes, since } = report;
  if (!contents || report.brief) return [];
  const setAside = listed(contents.setAside, MOST.problems, (row) => setAsideRow(row, Date.parse(report.asOf)));
  const minor = listed(contents.minor, MOST.minor, minorRow, "");
  return [
    section("Problems", ofProblems(report, contents)),
    ...(setAside.rows.length > 0 ? [section("Accepted or suppressed", { summary: [], ...setAside })] : []),
    ...(minor.rows.length > 0 ? [section("Stopped, and minor faults", { summary: [], ...minor })] : []),
    section(`Backups since ${timeOf(backups?.recordsSince ?? since)}`, backups && ofBackups(backups, contents)),
    section("What fills up", storage && ofStorage(contents)),
    section("Updates", updates && ofUpdates(updates)),
    section(`What changed since ${timeOf(changes?.recordsSince ?? since)}`, changes && ofChanges(changes, contents)),
  ];
}

/** The section that the report opens with. The first look has none. */
export function newsOf({ contents, brief, unchecked, asOf }: ReportToRead): Section[] {
  if (!contents?.news) return [];
  const { since, problems, gone, removed } = contents.news;
  const lists = [
    // In the whole report, the next step is under Problems.
    listed(problems, MOST.problems, (row) => newsRow(brief ? row : { ...row, next: undefined }, Date.parse(asOf))),
    listed(gone, MOST.ended, (row) => endedRow(row, "gone")),
    listed(removed, MOST.ended, (row) => endedRow(row, "removed")),
  ];
  const rows = lists.flatMap((list) => list.rows);
  const summary = [
    brief?.hasLostSight && "Something can no longer be checked or relied on.",
    brief?.hasRegainedSight && "Something that could not be checked or relied on is in order again.",
    rows.length === 0 && (unchecked.length > 0 ? "No problem has changed, among what could be checked." : "Nothing."),
  ];
  const more = distinct(lists.map((list) => list.more)).join(" ") || undefined;
  return [section(`New, worse and gone since ${timeOf(since)}`, { summary, rows, more })];
}

function section(title: string, body: Body | undefined): Section {
  if (!body) return { title, summary: ["Could not be checked. The top says why."], rows: [], more: undefined };
  return { ...body, title, summary: body.summary.filter((sentence): sentence is string => Boolean(sentence)) };
}

function listed<Item>(
  items: Item[],
  most: number,
  toRow: (item: Item) => Row,
  whereToFind = " --json has them all.",
): Pick<Section, "rows" | "more"> {
  const left = items.length - most;
  const more = left > 0 ? `${left} more ${left === 1 ? "is" : "are"} not shown.${whereToFind}` : undefined;
  return { rows: items.slice(0, most).map(toRow), more };
}

/** The counts in the order of `words`. Those that have the same words are added up. */
function tally(counts: Record<string, number>, words: Record<string, string>): string {
  const totals = new Map<string, number>();
  for (const key of distinct([...Object.keys(words), ...Object.keys(counts)])) {
    const name = words[key] ?? key;
    totals.set(name, (totals.get(name) ?? 0) + (counts[key] ?? 0));
  }
  return dotted(...[...totals].map(([name, total]) => total && `${total} ${name}`));
}

function whereProblemsAre({ setAside }: Contents): string {
  return setAside.length > 0 ? "listed above" : "under Problems";
}

function underProblems(count: number, noun: string, contents: Contents): string | false {
  return count > 0 && `${counted(count, noun)} ${count === 1 ? "is" : "are"} ${whereProblemsAre(contents)}.`;
}

function ofProblems({ unchecked, asOf }: ReportToRead, { problems, openAlerts }: Contents): Body {
  return {
    summary: [
      openAlerts === undefined && "Pulse's alerts could not be read, so problems may be missing here.",
      problems.length > 0 && "To accept a known one, by the handle at its end: pulse-mcp accept HANDLE --reason TEXT",
      problems.length === 0 && (unchecked.length > 0 ? "None among what could be checked." : "None."),
    ],
    ...listed(problems, MOST.problems, (problem) => problemRow(problem, Date.parse(asOf))),
  };
}

function ofBackups(status: BackupStatus, contents: Contents): Body {
  const { backups } = contents;
  const { resourcesBackedUp, protection = {}, running, oldSnapshots } = status;
  const guests = tally(protection, PROTECTION);
  const oldest = oldSnapshots?.oldest[0];
  return {
    summary: [
      !backups.wereRead && "Pulse's records of backups could not be read, so failures may be missing.",
      status.recordsSince && NONE_EARLIER,
      resourcesBackedUp === undefined
        ? status.notice
        : `${counted(resourcesBackedUp, "resource")} backed up in this period.`,
      running && `${counted(running.total, "backup")} running now.`,
      guests && `Guests: ${guests}`,
      oldest &&
        `${counted(oldSnapshots.total, "snapshot")} over a week old. The oldest, of ${oldest.resource.name}, is ${oldest.age} old.`,
      underProblems(backups.problemCount, "backup or replication problem", contents),
    ],
    ...listed(backups.notes, MOST.backups, backupRow),
  };
}

function ofStorage(contents: Contents): Body {
  const { storage, inventory } = contents;
  const { stores, problemCount } = storage;
  const toWatch = stores.filter(({ severity }) => severity);
  const others = stores.filter(({ severity }) => !severity);
  const fullestFirst = others.toSorted((a, b) => (b.usedPercent ?? -1) - (a.usedPercent ?? -1));
  const forecasts = tally(
    countBy(stores, ({ forecast }) => forecast ?? "local_only"),
    FORECASTS,
  );
  const none = inventory.isWhole ? "Pulse lists no store or filesystem." : "None among what could be checked.";
  return {
    summary: [
      underProblems(problemCount, "store", contents),
      stores.length + problemCount === 0 && none,
      forecasts && `${problemCount > 0 ? "Other stores" : "Stores"}: ${forecasts}`,
      others.length > FULLEST_STORES && (toWatch.length > 0 ? "Those to watch, and then the fullest:" : "The fullest:"),
    ],
    ...listed([...toWatch, ...fullestFirst], Math.min(MOST.stores, toWatch.length + FULLEST_STORES), storeRow),
  };
}

function ofUpdates({ resources, withheld, unchecked, unknown = [] }: Updates): Body {
  const isWhole = !unchecked && unknown.length === 0 && withheld === 0;
  return {
    summary: [
      resources.length === 0 && (isWhole ? "Pulse knows of none." : "None among what could be checked."),
      ...unknown.map(({ what, why }) => `Not known for ${what}. ${why}`),
      withheld > 0 && `This leaves out ${counted(withheld, "local-only resource")}.`,
    ],
    ...listed(resources, MOST.updates, updateRow),
  };
}

function ofChanges({ alerts, changes, items, unchecked, recordsSince }: History, contents: Contents): Body {
  return {
    summary: [
      recordsSince && NONE_EARLIER,
      !alerts && "Pulse's past alerts could not be read.",
      !changes && "Pulse's record of state changes could not be read.",
      items.length === 0 && (alerts ?? changes) && (unchecked ? "Nothing among what could be checked." : "Nothing."),
      alerts &&
        alerts.began + alerts.ended > 0 &&
        `${counted(alerts.began, "alert")} began, and ${alerts.ended} ended.`,
      items.length > contents.changes.length && `The alerts that are still open are ${whereProblemsAre(contents)}.`,
    ],
    ...listed(contents.changes, MOST.changes, changeRow),
  };
}
