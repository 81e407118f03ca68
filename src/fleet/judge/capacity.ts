// Reads the weeks from which stores, filesystems and guests' memory are forecast.

import { mapConcurrently } from "../../base/concurrently.ts";
import { distinct } from "../../base/lists.ts";
import type { Capacity, StoreForecast, Weeks } from "../analysis/forecast/capacity.ts";
import { forecastCapacity } from "../analysis/forecast/capacity.ts";
import { sharesStore } from "../model/dependencies.ts";
import { isGroup } from "../model/groups.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import { canFill, storesOf } from "../model/stores.ts";
import { isGuest } from "../model/types.ts";
import { noticeOf } from "../present/figures.ts";
import { toModel } from "../present/redact.ts";
import { chooseAmong } from "../read/choose-weeks.ts";
import type { Survey } from "../read/survey.ts";
import { isWeekAtHand, readWeek } from "../read/week.ts";

/** Examines what is likeliest to run out. With `everyStore`, it also examines all that `forecast_storage` lists. */
export async function readCapacity(
  survey: Survey,
  scope: Scope,
  { everyStore = false, notesShortHistories = true } = {},
): Promise<Capacity> {
  const isListed = (resource: Resource): boolean => scope.resource !== undefined || !isGuest(resource);
  const isAskedAbout = (resource: Resource): boolean => everyStore && resource === scope.resource && !isGroup(resource);
  const shared = scope.dependencies.filter((each) => scope.resource && sharesStore(scope.resource, each));
  const resources = [...scope.resources, ...shared].filter((each) => canFill(each) || isAskedAbout(each));
  const stores = resources.flatMap(storesOf).sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
  const guests = resources.filter((each) => isGuest(each) && each.usage.memory !== undefined && !each.staleSince);

  const withHistory = stores.filter(({ hasHistory }) => hasHistory).map(({ resource }) => resource);
  const inUse = withHistory.filter(({ status, disk }) => status !== "offline" && disk !== undefined);
  const required = everyStore ? withHistory.filter(isListed) : [];
  const weeks = await readWeeks(survey, scope, distinct([...inUse, ...guests]), required);

  const capacity = forecastCapacity(stores, guests, weeks, survey.now);
  if (notesShortHistories) noteShortHistories(survey, capacity);
  return capacity;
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

function noteShortHistories(survey: Survey, { forecasts, memory: trends }: Capacity): void {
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
