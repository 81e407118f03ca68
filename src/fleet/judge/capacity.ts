// Reads the weeks from which stores, filesystems and guests' memory are forecast.

import { mapConcurrently } from "../../base/concurrently.ts";
import { distinct, lowest } from "../../base/lists.ts";
import type { Capacity, StoreForecast, Week, Weeks } from "../analysis/forecast/capacity.ts";
import { forecastCapacity } from "../analysis/forecast/capacity.ts";
import { doubtAboutDisk, doubtAboutMemory } from "../analysis/forecast/screen.ts";
import { sharesStore } from "../model/dependencies.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import { canFill, storesOf } from "../model/stores.ts";
import { isGuest, isStore } from "../model/types.ts";
import { readRoughWeeks } from "../read/rough-weeks.ts";
import type { Survey } from "../read/survey.ts";
import { type Metric, mayReadWeek, needsMonths, readWeek } from "../read/week.ts";

/** A resource whose own history must be read. */
interface Suspect {
  resource: Resource;
  /** How soon it could run out. */
  days: number;
  /** If only this one is in doubt. */
  metric: Metric | undefined;
}

/**
 * Examines all in the scope, or of `only`, that can run out. Which of them get a close look depends only on what Pulse has, so the
 * verdict is the same whatever was asked before.
 */
export async function readCapacity(survey: Survey, scope: Scope, only?: Resource[]): Promise<Capacity> {
  const shared = scope.dependencies.filter((each) => scope.resource && sharesStore(scope.resource, each));
  const resources = only ?? [...scope.resources, ...shared];
  // A stopped guest cannot run out, and only an answer about it or its host lists its disks.
  const examined = resources.filter((each) => canFill(each) && (scope.resource || !isStoppedGuest(each)));
  const stores = examined.flatMap(storesOf).sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
  const guests = examined.filter(hasMemoryToWatch);
  const withHistory = stores.filter(({ hasHistory }) => hasHistory).map(({ resource }) => resource);
  const weeks = await readWeeks(survey, distinct([...withHistory, ...guests]), scope.inventory);

  const capacity = forecastCapacity(stores, guests, weeks, survey.now);
  noteShortHistories(survey, capacity);
  return capacity;
}

function isStoppedGuest(resource: Resource): boolean {
  return isGuest(resource) && resource.status === "offline";
}

function hasMemoryToWatch(resource: Resource): boolean {
  return isGuest(resource) && resource.usage.memory !== undefined && !resource.staleSince;
}

async function readWeeks(survey: Survey, resources: Resource[], inventory: Inventory): Promise<Weeks> {
  const roughWeeks = await readRoughWeeks(survey, resources, inventory);
  const suspects = resources.flatMap((resource) => screen(resource, roughWeeks.get(resource.id), survey.now) ?? []);
  const weeks: Weeks = new Map(roughWeeks);
  const skipped: Resource[] = [];
  await mapConcurrently(
    suspects.sort((a, b) => a.days - b.days),
    async ({ resource, metric }) => {
      const mayRead = suspects.length === 1 || mayReadWeek(survey, resource, metric);
      if (!mayRead) skipped.push(resource);
      const close = mayRead ? await readWeek(survey, resource, metric) : "not_examined";
      const rough = roughWeeks.get(resource.id);
      weeks.set(
        resource.id,
        rough && metric && typeof close === "object" ? { ...rough, [metric]: close[metric] } : close,
      );
    },
  );
  if (skipped.length > 0)
    survey.note({
      source: "history",
      code: "skipped",
      resources: skipped,
      what: `the growth of ${survey.namesOf(skipped, 3)}`,
      why: "They may be running out, but this minute's requests, or the time, ran out first. Ask again in a minute.",
    });
  return weeks;
}

/** Gives `undefined` for a resource that its rough week clears. */
function screen(resource: Resource, rough: Week | undefined, now: number): Suspect | undefined {
  const { disk = [], memory = [] } = rough ?? {};
  // The level must be the one that the forecast starts from, or a rough week could raise an alarm by itself.
  const percent = storesOf(resource).find(({ hasHistory }) => hasHistory)?.percent ?? disk.at(-1)?.value;
  const time = resource.staleSince ?? now;
  // A chart has no disk for a VM whose agent does not report one. Such a disk has no history of its own either.
  const isUnmeasured = rough !== undefined && percent === undefined;
  const ofDisk = isUnmeasured ? undefined : doubtAboutDisk(disk, { time, value: percent ?? 0 });
  const ofMemory = hasMemoryToWatch(resource)
    ? doubtAboutMemory(memory, { time, value: resource.usage.memory ?? 0 })
    : undefined;
  const days = lowest([ofDisk, ofMemory]) ?? (needsMonths(resource, disk, now) ? Number.MAX_VALUE : undefined);
  if (days === undefined) return undefined;
  // A store's forecast needs its sizes too.
  const needsAll = !rough || isStore(resource) || (ofDisk !== undefined && ofMemory !== undefined);
  return { resource, days, metric: needsAll ? undefined : ofDisk === undefined ? "memory" : "disk" };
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
