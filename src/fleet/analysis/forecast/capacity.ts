// What runs out: stores, filesystems and guests' memory.

import type { Resource } from "../../model/resource.ts";
import type { Point, Series } from "../../model/series.ts";
import type { Store } from "../../model/stores.ts";
import { type MemoryTrend, memoryTrend } from "./memory.ts";
import { type Forecast, forecast } from "./predict.ts";

/** The last week of one resource, on this machine's clock. */
export interface Week {
  /** The peaks of its disk, in percent of its present size. */
  disk: Point[];
  /** The same for each day of the last months. It is empty unless the week leaves a store in doubt, and Pulse gives them. */
  months: Point[];
  memory: Series;
}

/** Why a resource has no history to go on, although Pulse may keep one. */
export type Unread = "unavailable" | "not_examined";

export interface StoreForecast {
  store: Store;
  /** How full it is: by its row or, where that does not say, by the end of its history. */
  percent: number | undefined;
  forecast: Omit<Forecast, "forecast"> & { forecast: Forecast["forecast"] | Unread };
  /** How full it was in the last week. */
  levels: Point[];
}

export interface Capacity {
  /** Fullest first. */
  forecasts: StoreForecast[];
  /** By guest. The trend is absent if its week was not read. */
  memory: Map<Resource, MemoryTrend | undefined>;
}

/** By resource id. A resource whose week was not asked for is absent. */
export type Weeks = Map<string, Week | Unread>;

export function forecastCapacity(stores: Store[], guests: Resource[], weeks: Weeks, now: number): Capacity {
  return {
    forecasts: stores.map((store) => examineStore(store, weeks, now)),
    memory: new Map(guests.map((guest) => [guest, trendOf(guest, weeks, now)])),
  };
}

function examineStore(store: Store, weeks: Weeks, now: number): StoreForecast {
  const { resource, percent, hasHistory } = store;
  const week = hasHistory ? (weeks.get(resource.id) ?? "not_examined") : undefined;
  const { disk: history = [], months = [] } = typeof week === "object" ? week : {};
  const present = percent === undefined ? history.at(-1) : { time: resource.staleSince ?? now, value: percent };
  const predicted: Forecast = present ? forecast(history, present, now, months) : { forecast: "no_data" };
  // A store that is full needs no history to show it.
  const result: StoreForecast["forecast"] =
    typeof week === "string" && predicted.forecast !== "full" ? { forecast: week } : predicted;
  return { store, percent: present?.value, forecast: result, levels: history };
}

function trendOf({ id, usage }: Resource, weeks: Weeks, now: number): MemoryTrend | undefined {
  const week = weeks.get(id);
  return typeof week === "object" ? memoryTrend(week.memory, { time: now, value: usage.memory ?? 0 }) : undefined;
}
