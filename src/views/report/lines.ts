// The words of each kind of row.

import type { Ended } from "../../fleet/answers/changes.ts";
import type { Item } from "../../fleet/answers/item.ts";
import { checkById } from "../../fleet/checks/catalogue.ts";
import type { BackupNote, ChartedStore, Contents, Placed, ProblemRow } from "../../report/contents.ts";
import type { Place } from "../../report/places.ts";
import type { Updates } from "../../report/report.ts";
import { problemLine, subjectAndText } from "../attention-words.ts";
import { nameOf, reasonOf, verdictOf } from "../forecast-words.ts";
import { counted, dotted, type Line, timeOf, toneOf } from "../words.ts";

export interface Row extends Line {
  place: Place | undefined;
  /** What to do about it. */
  next?: string | undefined;
  /** The page draws this store's week beside the words. */
  store?: ChartedStore | undefined;
}

function wordsOf(item: Placed<Pick<Item, "resource" | "message" | "notice">>): Omit<Row, "tone" | "label"> {
  return { ...subjectAndText(item), place: item.place };
}

function timesOf(count: number): string {
  return count === 1 ? "once" : `${count} times`;
}

export function problemRow(problem: ProblemRow, now: number): Row {
  const { flaps, place, next, check, storeInQuestion: store } = problem;
  const filesystem = store?.filesystem;
  const part = filesystem && filesystem !== "all" ? `filesystem ${filesystem}` : problem.part;
  // The next step for a finding that stands alone is Patrol's own advice.
  const recommendation = check === "patrol.finding" ? undefined : problem.recommendation;
  const line = problemLine({ ...problem, part, recommendation }, now, flaps && `ended and came back ${timesOf(flaps)}`);
  return { ...line, detail: dotted(line.detail, problem.alert), place, next, store };
}

export function setAsideRow(problem: ProblemRow, now: number): Row {
  const row = problemRow(problem, now);
  const detail = dotted(problem.severity, row.detail);
  return { ...row, tone: "neutral", label: problem.state, detail, next: undefined, store: undefined };
}

export function newsRow({ change = "new", ...problem }: ProblemRow, now: number): Row {
  const row = problemRow(problem, now);
  return { ...row, label: change, detail: dotted(problem.severity, row.detail) };
}

export function endedRow({ resource, check, severity, lastSeen }: Ended, how: "gone" | "removed"): Row {
  const title = check && checkById(check).title;
  return {
    tone: how === "gone" ? "good" : "neutral",
    label: how,
    ...wordsOf({ resource, message: title ? `the problem was “${title}”` : "a problem whose details are withheld" }),
    detail: dotted(
      severity === "critical" && "was critical",
      lastSeen && `last seen ${timeOf(lastSeen)}`,
      how === "removed" && "Pulse no longer lists it",
    ),
  };
}

export function minorRow(item: Placed<Item>): Row {
  return { tone: "neutral", label: item.kind === "stopped" ? "stopped" : "minor", ...wordsOf(item) };
}

export function backupRow(note: BackupNote): Row {
  const { at, lastSuccessAt, succeededSince } = note;
  return {
    tone: "neutral",
    label: succeededSince ? "recovered" : "note",
    ...wordsOf(note),
    detail: dotted(
      at && timeOf(at),
      succeededSince && "a later backup succeeded",
      lastSuccessAt && `last backup ${timeOf(lastSuccessAt)}`,
    ),
  };
}

export function storeRow(store: Placed<ChartedStore>): Row {
  const [tone, label] = verdictOf(store);
  return { tone, label, subject: nameOf(store), host: store.host, text: reasonOf(store), place: store.place, store };
}

export function updateRow(resource: Updates["resources"][number]): Row {
  return { tone: "neutral", label: "update", ...wordsOf({ resource, place: resource.place }), text: resource.updates };
}

export function changeRow(item: Contents["changes"][number]): Row {
  const words = wordsOf(item);
  if (item.what === "alert") return pastAlertRow(item, words);
  const { what, from, to, at, ended, times } = item;
  if (ended) {
    const detail = dotted(at && `began ${timeOf(at)}`, `ended ${timeOf(ended)}`, times && counted(times, "change"));
    return {
      tone: "good",
      label: "ended",
      ...words,
      text: to ? `was ${to === "offline" ? to : `in state “${to}”`}` : words.text,
      detail,
    };
  }
  return {
    tone: "neutral",
    label: what,
    ...words,
    text: to ? `${from ?? "unknown"} → ${to}` : words.text,
    detail: dotted(at && `${times ? "last at " : ""}${timeOf(at)}`, times && counted(times, "time")),
  };
}

type PastAlert = Extract<Contents["changes"][number], { what: "alert" }>;

/** Pulse words an alert in the present, so the message of one that is over is quoted. */
function pastAlertRow(alert: PastAlert, words: Omit<Row, "tone" | "label">): Row {
  const { severity, state, began, ended, flaps, count, message } = alert;
  const hasEnded = state === "resolved";
  const isOpen = state !== undefined && !hasEnded;
  return {
    tone: isOpen ? toneOf(severity) : hasEnded ? "good" : "neutral",
    label: isOpen ? severity : hasEnded ? "ended" : "past alert",
    ...words,
    text: message && !isOpen ? `the alert was “${words.text}”` : words.text,
    detail: dotted(
      !isOpen && severity === "critical" && "was critical",
      began && `began ${timeOf(began)}`,
      ended && `${hasEnded ? "ended" : "last ended"} ${timeOf(ended)}`,
      flaps && `came and went ${timesOf(flaps)}`,
      count && counted(count, "alert"),
      state === undefined && "Pulse does not say whether it ended",
    ),
  };
}
