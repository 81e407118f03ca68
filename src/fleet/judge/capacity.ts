// What runs out: stores, filesystems and guests' memory.

import { mapConcurrently } from "../../base/concurrently.ts";
import { distinct } from "../../base/lists.ts";
import { type MemoryTrend, memoryTrend } from "../analysis/forecast/memory.ts";
import { type Forecast, forecast } from "../analysis/forecast/predict.ts";
import type { Symptom } from "../checks/symptom.ts";
import { joinCauses, memorySymptom, storeSymptom } from "../forecast/symptoms.ts";
import type { Alerts } from "../model/alert.ts";
import { isGroup } from "../model/groups.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import type { Point } from "../model/series.ts";
import { canFill, type Store, storesOf } from "../model/stores.ts";
import { isGuest } from "../model/types.ts";
import { noticeOf } from "../present/figures.ts";
import { toModel } from "../present/redact.ts";
import { alertSymptoms } from "../problems/alert-symptoms.ts";
import { chooseAmong } from "../read/choose-weeks.ts";
import type { Survey } from "../read/survey.ts";
import { isWeekAtHand, readWeek, type Unread, type Week } from "../read/week.ts";

export interface StoreForecast {
  store: Store;
  forecast: Omit<Forecast, "forecast"> & { forecast: Forecast["forecast"] | Unread };
  /** How full it was in the last week. */
  levels: Point[];
  /** Present if the store is full soon enough to matter. */
  symptom: Symptom | undefined;
}

export interface CapacityExamination {
  /** Fullest first. For the whole fleet, a guest's disks are here only if they have a symptom. */
  forecasts: StoreForecast[];
  symptoms: Symptom[];
}

/** By resource id. A resource whose week was not asked for is absent. */
type Weeks = Map<string, Week | Unread>;

/** Examines what is likeliest to run out. With `everyStore`, it also examines all that `forecast_storage` lists. */
export async function examineCapacity(
  survey: Survey,
  scope: Scope,
  alerts: Alerts | undefined,
  { everyStore = false, notesShortHistories = true } = {},
): Promise<CapacityExamination> {
  const isListed = (resource: Resource): boolean => scope.resource !== undefined || !isGuest(resource);
  const isAskedAbout = (resource: Resource): boolean => everyStore && resource === scope.resource && !isGroup(resource);
  const resources = scope.resources.filter((each) => canFill(each) || isAskedAbout(each));
  const stores = resources.flatMap(storesOf).sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
  const guests = resources.filter((each) => isGuest(each) && each.usage.memory !== undefined && !each.staleSince);

  const withHistory = stores.filter(({ hasHistory }) => hasHistory).map(({ resource }) => resource);
  const inUse = withHistory.filter(({ status, disk }) => status !== "offline" && disk !== undefined);
  const required = everyStore ? withHistory.filter(isListed) : [];
  const weeks = await readWeeks(survey, scope, distinct([...inUse, ...guests]), required);

  const forecasts = stores.map((store) => examineStore(store, weeks, survey.now));
  const trends = new Map(guests.map((guest) => [guest, trendOf(guest, weeks, survey.now)]));
  const symptoms = distinct([
    ...forecasts.map(({ symptom }) => symptom),
    ...guests.map((guest) => memorySymptom(guest, trends.get(guest))),
  ]);
  if (notesShortHistories) noteShortHistories(survey, forecasts, trends);
  return {
    forecasts: forecasts.filter(({ store, symptom }) => symptom || isListed(store.resource)),
    symptoms: joinCauses(symptoms, alertSymptoms(alerts?.open ?? [], scope.inventory)),
  };
}

async function readWeeks(survey: Survey, scope: Scope, candidates: Resource[], required: Resource[]): Promise<Weeks> {
  const isRequired = new Set(required);
  const optional = candidates.filter((resource) => !isRequired.has(resource));
  const chosen = await chooseAmong(survey, optional, scope.inventory);
  const wanted = distinct([...required, ...chosen, ...optional.filter((each) => isWeekAtHand(survey, each))]);
  const weeks: Weeks = new Map(
    await mapConcurrently(
      wanted,
      async (each) => [each.id, await readWeek(survey, each, wanted.length === 1)] as const,
    ),
  );

  noteSkipped(
    survey,
    wanted.filter(({ id }) => weeks.get(id) === "not_examined"),
  );
  const left = optional.filter(({ id }) => !weeks.has(id));
  const kinds = optional.every(isGuest) ? "guests" : "stores, hosts and guests";
  const advice = toModel("Give one, or its host, as resourceId.");
  if (left.length > 0)
    survey.noteNotCovered(
      noticeOf(`The growth of ${left.length} of ${optional.length} ${kinds}, the least likely to run out.`, advice),
      { source: "history", resources: left },
    );
  return weeks;
}

function noteSkipped(survey: Survey, skipped: Resource[]): void {
  const guests = skipped.filter(isGuest);
  const stores = skipped.filter((each) => !isGuest(each));
  if (stores.length > 0)
    survey.note({
      source: "history",
      code: "skipped",
      resources: stores,
      what: `${stores.length} stores`,
      why: "This minute's requests, or the time, ran out.",
    });
  if (guests.length > 0)
    survey.note({
      source: "history",
      code: "skipped",
      resources: guests,
      what: `${guests.length} guests`,
      why: "No requests or time were left to read how fast they fill.",
    });
}

function noteShortHistories(
  survey: Survey,
  forecasts: StoreForecast[],
  trends: Map<Resource, MemoryTrend | undefined>,
): void {
  const ofDisks = forecasts
    .filter(
      ({ store, forecast }) =>
        store.resource.status !== "offline" && store.percent !== undefined && hasNoBasis(forecast),
    )
    .map(({ store }) => store.resource);
  const ofMemory = [...trends.keys()].filter((guest) => trends.get(guest)?.trend === "too_little_history");
  const resources = distinct([...ofDisks, ...ofMemory]);
  const count = resources.length;
  if (count > 0)
    survey.noteNotCovered(
      `Growth on ${count} ${count === 1 ? "resource" : "resources"} where Pulse has too little history of a disk or memory.`,
      { source: "history", resources },
    );
}

function hasNoBasis({ forecast }: StoreForecast["forecast"]): boolean {
  return forecast === "no_data" || forecast === "too_little_history";
}

function examineStore(store: Store, weeks: Weeks, now: number): StoreForecast {
  const { resource, percent, hasHistory } = store;
  const week = hasHistory ? (weeks.get(resource.id) ?? "not_examined") : undefined;
  const history = typeof week === "object" ? week.disk : [];
  const present = percent === undefined ? history.at(-1) : { time: resource.staleSince ?? now, value: percent };
  const predicted: Forecast = present ? forecast(history, present, now) : { forecast: "no_data" };
  // A store that is full needs no history to show it.
  const result: StoreForecast["forecast"] =
    typeof week === "string" && predicted.forecast !== "full" ? { forecast: week } : predicted;
  return {
    store,
    forecast: result,
    levels: history,
    symptom: storeSymptom({ ...store, percent: present?.value }, result),
  };
}

function trendOf({ id, usage }: Resource, weeks: Weeks, now: number): MemoryTrend | undefined {
  const week = weeks.get(id);
  return typeof week === "object" ? memoryTrend(week.memory, { time: now, value: usage.memory ?? 0 }) : undefined;
}
