// The judgement, arranged for a person. Each problem is in `problems`, and the other lists leave it out.

import { countBy, groupBy, highest } from "../base/lists.ts";
import { type Item, toItem } from "../fleet/answers/item.ts";
import type { Symptom } from "../fleet/checks/symptom.ts";
import { spaceTopic } from "../fleet/checks/topics.ts";
import { nextStep } from "../fleet/judge/advice.ts";
import { groupAlike } from "../fleet/judge/alike.ts";
import type { Judgement } from "../fleet/judge/judge.ts";
import type { Problem } from "../fleet/judge/problem.ts";
import { keyOf, narrow } from "../fleet/judge/problem.ts";
import type { Inventory } from "../fleet/model/inventory.ts";
import { stamp } from "../fleet/present/figures.ts";
import type { Identity } from "../fleet/present/identity.ts";
import type { ChartedForecast } from "../tools/insights/forecast-storage.ts";
import type { History } from "../tools/insights/get-history.ts";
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

export interface Briefing {
  /** How many resources have current readings and how many have old ones, and whether those are all. */
  inventory: { current: number; stale: number; isWhole: boolean };
  /** Absent if Pulse's alerts could not be read. */
  openAlerts: number | undefined;
  problems: ProblemRow[];
  /** Resources that have only minor symptoms, such as being stopped. */
  minor: Placed<Item>[];
  backups: { wereRead: boolean; areUnrecorded: boolean; problemCount: number; notes: BackupNote[] };
  /** The stores that are no problem, and how many others are one. */
  storage: { stores: Placed<ChartedStore>[]; problemCount: number };
  changes: Placed<History["items"][number]>[];
}

interface Answers {
  storage?: ChartedForecast | undefined;
  changes?: History | undefined;
}

export function briefingOf(judgement: Judgement, { storage, changes }: Answers, now: number): Briefing {
  const { scope, alerts } = judgement;
  const problems = groupAlike(judgement.problems, scope.resource);
  const { inventory } = scope;
  const stores = storage?.stores ?? [];
  const storeOf = storeFinder(judgement, stores);
  const storesInProblems = new Set(problems.flatMap((problem) => storesToldIn(problem, storeOf)));
  const flapsOf = flapFinder(problems, changes);
  const stale = inventory.all.filter(({ staleSince }) => staleSince).length;
  return {
    inventory: { current: inventory.all.length - stale, stale, isWhole: inventory.whole },
    openAlerts: alerts?.open.length,
    problems: problems.map((problem) => ({
      ...toRow(problem, inventory, now),
      next: nextStep(problem),
      storeInQuestion: storesToldIn(problem, storeOf)[0],
      flaps: flapsOf(problem),
    })),
    minor: minorRows(judgement, storeOf, now),
    backups: {
      wereRead: Boolean(judgement.backups?.read.points || judgement.backups?.read.lists),
      areUnrecorded: judgement.backups?.hasStoppedRecording ?? false,
      problemCount: problems.filter(({ symptoms }) => symptoms.some(({ backup }) => backup)).length,
      notes: judgement.remarks.map((remark) => backupNote(remark, judgement, now)),
    },
    storage: {
      stores: stores.filter((store) => !storesInProblems.has(store)).map((store) => placed(store, store, judgement)),
      problemCount: storesInProblems.size,
    },
    changes: changeRows(changes, judgement),
  };
}

/** Adds the place of the resource that a row is about. */
export function placed<Row extends object>(row: Row, { id }: Identity, { scope }: Judgement): Placed<Row> {
  const resource = scope.inventory.get(id);
  return { ...row, place: resource && placeOf(resource, scope.inventory) };
}

function toRow(problem: Problem, inventory: Inventory, now: number): Placed<Item> {
  return { ...toItem(problem, now), place: placeOfProblem(problem, inventory) };
}

type StoreFinder = (symptom: Symptom) => ChartedStore | undefined;

/** Finds the row of the forecast that a symptom is about: that of a filling store, or of a usage alert. */
function storeFinder({ forecasts }: Judgement, rows: ChartedStore[]): StoreFinder {
  // Before it is redacted, a row's filesystem reads as its label.
  const byLabel = new Map(rows.map((row) => [`${row.id} ${row.filesystem ?? ""}`, row]));
  const byTopic = new Map(
    forecasts.map(({ store: { resource, mount, label = "" } }) => [
      keyOf(spaceTopic(resource, mount)),
      byLabel.get(`${resource.id} ${label}`),
    ]),
  );
  return ({ topic }) => byTopic.get(keyOf(topic));
}

function storesToldIn({ symptoms }: Problem, storeOf: StoreFinder): ChartedStore[] {
  return symptoms.flatMap((symptom) => storeOf(symptom) ?? []);
}

/** The history names only an alert's resource, so flapping is told only where that leaves no doubt of the problem. */
function flapFinder(problems: Problem[], history: History | undefined): (problem: Problem) => number | undefined {
  const alerted = problems.filter(({ alerts }) => alerts.length > 0);
  const problemCounts = countBy(alerted, ({ resource }) => resource?.id ?? "");
  const openAlerts = (history?.items ?? []).flatMap((item) => (item.what === "alert" && isOpen(item) ? [item] : []));
  const byResource = groupBy(openAlerts, ({ resource }) => resource.id);
  return ({ resource, alerts }) =>
    resource && alerts.length > 0 && problemCounts[resource.id] === 1
      ? highest((byResource.get(resource.id) ?? []).map(({ flaps }) => flaps))
      : undefined;
}

function isOpen(item: History["items"][number]): boolean {
  return item.what === "alert" && item.state !== undefined && item.state !== "resolved";
}

/** A store that is only worth watching is left to the list of stores. */
function minorRows({ minor, scope }: Judgement, storeOf: StoreFinder, now: number): Placed<Item>[] {
  return minor
    .flatMap((problem) => narrow(problem, (symptom) => !symptom.echo && !storeOf(symptom), scope.inventory))
    .map((problem) => toRow(problem, scope.inventory, now));
}

function backupNote(remark: Problem, { scope }: Judgement, now: number): BackupNote {
  const { at, lastSuccessAt, succeededSince } = remark.symptoms[0]?.backup ?? {};
  return {
    ...toItem(remark, now),
    place: placeOfBackups(remark.resource, scope.inventory),
    at: stamp(at ?? undefined),
    lastSuccessAt: stamp(lastSuccessAt ?? undefined),
    succeededSince,
  };
}

/** An open alert is among the problems, unless the list of open alerts could not be read in full. */
function changeRows(history: History | undefined, judgement: Judgement): Briefing["changes"] {
  const { alerts, scope, symptoms } = judgement;
  // Pulse's alert about a connection is only in its history, where it has no state and no end.
  const failingSources = new Set(
    symptoms.filter(({ kind }) => kind === "source").map(({ resource, subject }) => resource?.name ?? subject?.name),
  );
  const isOfFailingSource = (item: History["items"][number]): boolean =>
    item.what === "alert" && !item.state && !item.ended && failingSources.has(item.resource.name?.toString());
  const items = (history?.items ?? []).filter((item) => !(alerts?.whole && isOpen(item)) && !isOfFailingSource(item));
  return items.map((item) =>
    item.what === "alert"
      ? { ...item, place: placeOfPastAlert(scope.inventory.get(item.resource.id)) }
      : placed(item, item.resource, judgement),
  );
}
