// The judgement, arranged for a person. Each problem is in `problems`, and the other lists leave it out.

import { distinct, groupBy, highest } from "../base/lists.ts";
import type { Changes } from "../fleet/answers/changes.ts";
import { type Item, toListedItem } from "../fleet/answers/item.ts";
import type { Symptom } from "../fleet/checks/symptom.ts";
import { nextStep } from "../fleet/judge/advice.ts";
import { groupAlike } from "../fleet/judge/alike.ts";
import type { Judgement } from "../fleet/judge/judge.ts";
import type { Problem } from "../fleet/judge/problem.ts";
import { isSetAside, keyOf, narrow } from "../fleet/judge/problem.ts";
import { bySeverity } from "../fleet/model/severity.ts";
import { stamp } from "../fleet/present/figures.ts";
import type { Identity } from "../fleet/present/identity.ts";
import { flapsOf } from "../fleet/read/past-alerts.ts";
import type { ChartedForecast } from "../tools/insights/forecast-storage.ts";
import { listStores } from "../tools/insights/forecast-storage.ts";
import type { History, Past } from "../tools/insights/get-history.ts";
import { pastAlertsOf } from "../tools/insights/get-history.ts";
import { type Place, placeOf, placeOfBackups, placeOfPastAlert, placeOfProblem } from "./places.ts";

/** `redact` takes the place out of a row that is about a local-only resource, along with its other details. */
export type Placed<Row> = Row & { place?: Place | undefined };

export type ChartedStore = ChartedForecast["stores"][number];

export interface ProblemRow extends Placed<Item> {
  next?: string | undefined;
  /** The store or filesystem that is full, or will be. */
  storeInQuestion?: ChartedStore | undefined;
  /** How often its alert ended in the period, only to begin again. */
  flaps?: number | undefined;
}

export interface BackupNote extends Placed<Item> {
  at?: string | undefined;
  lastSuccessAt?: string | undefined;
  succeededSince?: boolean | undefined;
}

export interface NewsRows extends Pick<Changes, "gone" | "removed"> {
  since: string;
  /** Those that are new or worse. They are among the problems too. */
  problems: ProblemRow[];
}

export interface Contents {
  /** How many resources have current readings and how many have old ones, and whether those are all. */
  inventory: { current: number; stale: number; isWhole: boolean };
  /** Absent if Pulse's alerts could not be read. */
  openAlerts: number | undefined;
  /** Those that count in the verdict, and those that are accepted or suppressed. */
  problems: ProblemRow[];
  setAside: ProblemRow[];
  /** Absent at the first look, which has nothing to compare with. */
  news?: NewsRows | undefined;
  /** Resources that have only minor symptoms, such as being stopped. */
  minor: Placed<Item>[];
  backups: { wereRead: boolean; areUnrecorded: boolean; problemCount: number; notes: BackupNote[] };
  /** The stores that are no problem, and how many others are one. */
  storage: { stores: Placed<ChartedStore>[]; problemCount: number };
  changes: Placed<History["items"][number]>[];
}

export function arrangeContents(judgement: Judgement, past: Past | undefined, now: number): Contents {
  const { scope, alerts } = judgement;
  const { inventory } = scope;
  const problems = groupAlike(judgement.problems, scope.resource);
  const stores = listStores(judgement, now);
  const storesByTopic = groupBy(stores, ({ topic }) => keyOf(topic));
  const storesOf: StoreFinder = ({ topic }) => storesByTopic.get(keyOf(topic))?.map(({ row }) => row) ?? [];
  const storesInProblems = new Set(problems.flatMap(({ symptoms }) => symptoms.flatMap(storesOf)));
  const otherStores = stores.map(({ row }) => row).filter((row) => !storesInProblems.has(row));
  const flaps = flapsByAlert(past);
  const { resources } = scope;
  const stale = resources.filter(({ staleSince }) => staleSince).length;
  const toRow = (problem: Problem): ProblemRow => ({
    ...withNextStep(problem, now),
    place: placeOfProblem(problem, inventory),
    storeInQuestion: problem.symptoms.flatMap(storesOf)[0],
    flaps: highest(problem.alerts.map(({ id }) => flaps.get(id))),
  });
  const alertsInScope = scope.resource ? distinct(judgement.symptoms.map(({ alert }) => alert)) : alerts?.open;
  return {
    inventory: { current: resources.length - stale, stale, isWhole: inventory.whole },
    openAlerts: alerts && alertsInScope?.length,
    problems: problems.filter((problem) => !isSetAside(problem)).map(toRow),
    setAside: problems.filter(isSetAside).map(toRow),
    minor: minorRows(judgement, storesOf, now),
    backups: {
      wereRead: Boolean(judgement.backups?.read.points || judgement.backups?.read.lists),
      areUnrecorded: judgement.backups?.hasStoppedRecording ?? false,
      problemCount: problems.filter(({ symptoms }) => symptoms.some(({ backup }) => backup)).length,
      notes: judgement.remarks.map((remark) => backupNote(remark, judgement, now)),
    },
    storage: {
      stores: otherStores.map((row) => placed(row, row, judgement)),
      problemCount: storesInProblems.size,
    },
    changes: past ? changeRows(past, judgement) : [],
  };
}

export function arrangeNews(
  { problems, scope }: Judgement,
  changes: Changes,
  since: string,
  now: number,
): NewsRows | undefined {
  const { hasBaseline, changeOf, gone, removed } = changes;
  // Only what has changed is grouped, so that one new member is not lost among twenty known ones.
  const rows = (["new", "worse"] as const).flatMap((change) =>
    groupAlike(problems.filter((problem) => changeOf(problem) === change)).map((problem) => ({
      ...withNextStep(problem, now),
      // The handle of a group stands for all that are like it, and not only for these.
      ...(problem.members && { alert: undefined }),
      place: placeOfProblem(problem, scope.inventory),
      change,
    })),
  );
  return hasBaseline ? { since, problems: rows.sort(bySeverity), gone, removed } : undefined;
}

export function withNextStep(problem: Problem, now: number): Item & { next: string } {
  return { ...toListedItem(problem, now), next: nextStep(problem) };
}

/** Adds the place of the resource that a row is about. */
export function placed<Row extends object>(row: Row, { id }: Identity, { scope }: Judgement): Placed<Row> {
  const resource = scope.inventory.get(id);
  return { ...row, place: resource && placeOf(resource, scope.inventory) };
}

/** Finds the rows of the forecast that a symptom is about: those of a filling store, or of a usage alert. */
type StoreFinder = (symptom: Symptom) => ChartedStore[];

function flapsByAlert(past: Past | undefined): Map<string, number | undefined> {
  const alerts = [...(past?.problems.values() ?? [])].flatMap(pastAlertsOf);
  return new Map(alerts.map((alert) => [alert.id, flapsOf(alert)]));
}

/** A store that is only worth watching is left to the list of stores. */
function minorRows({ minor, scope: { inventory } }: Judgement, storesOf: StoreFinder, now: number): Placed<Item>[] {
  return minor
    .flatMap((problem) => narrow(problem, (symptom) => !symptom.echo && storesOf(symptom).length === 0, inventory))
    .map((problem) => ({ ...toListedItem(problem, now), place: placeOfProblem(problem, inventory) }));
}

function backupNote(remark: Problem, { scope }: Judgement, now: number): BackupNote {
  const { at, lastSuccessAt, succeededSince } = remark.symptoms[0]?.backup ?? {};
  return {
    ...toListedItem(remark, now),
    place: placeOfBackups(remark.resource, scope.inventory),
    at: stamp(at ?? undefined),
    lastSuccessAt: stamp(lastSuccessAt ?? undefined),
    succeededSince,
  };
}

function changeRows({ history, problems }: Past, judgement: Judgement): Contents["changes"] {
  const isUnderProblems = underProblemsFinder(judgement);
  return history.items.flatMap((item) => {
    const problem = problems.get(item);
    if (!problem) return placed(item, item.resource, judgement);
    return isUnderProblems(problem) ? [] : { ...item, place: placeOfPastAlert(problem.resource) };
  });
}

/** Tells whether a problem of the past still goes on, and so is among the present ones. */
function underProblemsFinder({ symptoms }: Judgement): (past: Problem) => boolean {
  const openIds = new Set(symptoms.map(({ alert }) => alert?.id));
  const nameOf = ({ resource, subject }: Symptom | Problem): string | undefined => resource?.name ?? subject?.name;
  const failingSources = new Set(symptoms.filter(({ kind }) => kind === "source").map(nameOf));
  return (past) => {
    if (past.alerts.some(({ id }) => openIds.has(id))) return true;
    // Pulse's alert about a connection is only in its history, where it has no state and no end.
    const hasNoEnd = pastAlertsOf(past).every(({ state, ends }) => state === "unknown" && ends.length === 0);
    return hasNoEnd && failingSources.has(nameOf(past));
  };
}
