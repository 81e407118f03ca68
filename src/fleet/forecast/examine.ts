import { mapConcurrently } from "../../base/concurrently.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { Severity } from "../problems/severity.ts";
import type { Symptom } from "../problems/symptom.ts";
import type { Scope } from "../resolve/scope.ts";
import type { Resource } from "../resources/resource.ts";
import { fetchSeries } from "../series/read.ts";
import type { Survey } from "../survey.ts";
import type { Level } from "./levels.ts";
import { type Forecast, forecast, inLatestCapacity } from "./predict.ts";
import { type Store, storesIn } from "./stores.ts";

/** A store that is full within these many days is critical, and a warning. */
const [CRITICAL_DAYS, WARNING_DAYS] = [7, 30];
/** The most history that needs no licence, in two-hour buckets. */
const WEEK = { range: "7d", maxPoints: 84 };
const KEEP_WEEK_FOR = 10 * MINUTE;
/** No more history is asked for when only this many of the minute's requests are left for the other tools. */
const RESERVE = 40;
/** Nor when the call has less time left than this. */
const LAST_SECONDS = 15 * SECOND;

/** Why a store has no history to go on, although Pulse may keep one. */
type Unread = "unavailable" | "not_examined";

export interface StoreForecast {
  store: Store;
  forecast: Omit<Forecast, "forecast"> & { forecast: Forecast["forecast"] | Unread };
  /** What the forecast was worked out from. */
  levels: Level[];
  /** Present if the store is full soon enough to matter. */
  symptom: Symptom | undefined;
}

/** A forecast for each store in the scope, fullest first. */
export async function examineStores(survey: Survey, scope: Scope): Promise<StoreForecast[]> {
  const stores = storesIn(scope);
  const forecasts = await mapConcurrently(stores, async (store): Promise<StoreForecast> => {
    const week = store.hasHistory ? await readWeek(survey, store.resource, stores.length === 1) : [];
    const result = forecastOf(store, week, survey.now);
    return { store, forecast: result, levels: Array.isArray(week) ? week : [], symptom: symptomOf(store, result) };
  });
  const skipped = forecasts.filter((each) => each.forecast.forecast === "not_examined").length;
  if (skipped > 0) survey.note(`${skipped} stores`, "This minute's requests, or the time, ran out.");
  return forecasts;
}

/** Only the past is kept between calls, so a fresher present figure always counts. */
async function readWeek(survey: Survey, resource: Resource, isAlone: boolean): Promise<Level[] | Unread> {
  const { clock, limits, api } = survey;
  const key = `the week of ${resource.id}`;
  const isSpent = api.allowance <= RESERVE || limits.deadline - clock.monotonic() < LAST_SECONDS;
  if (isSpent && !isAlone && !survey.reads.peek(key)) return "not_examined";
  const reading = survey.share({
    key,
    isPast: true,
    keepFor: () => KEEP_WEEK_FOR,
    async read(ownLimits) {
      const { series, end = clock.now() } = await fetchSeries(api, resource, WEEK, ownLimits);
      const peaks = (series.get("disk") ?? []).map(({ time, peak }) => ({ time, percent: peak }));
      // Pulse's clock may differ from this one.
      const skew = end - clock.now();
      return inLatestCapacity(peaks, series.get("total") ?? []).map((level) => ({ ...level, time: level.time - skew }));
    },
  });
  return (await survey.attempt(`the history of ${resource.name}`, reading)) ?? "unavailable";
}

function forecastOf({ resource, percent }: Store, week: Level[] | Unread, now: number): StoreForecast["forecast"] {
  const levels = Array.isArray(week) ? week : [];
  const present = percent === undefined ? levels.at(-1) : { time: resource.staleSince ?? now, percent };
  const result: Forecast = present ? forecast(levels, present, now) : { forecast: "no_data" };
  // A store that is full needs no history to show it.
  return Array.isArray(week) || result.forecast === "full" ? result : { forecast: week };
}

function symptomOf({ resource, label }: Store, { daysUntilFull }: StoreForecast["forecast"]): Symptom | undefined {
  if (daysUntilFull === undefined || daysUntilFull > WARNING_DAYS) return undefined;
  const severity: Severity = daysUntilFull <= CRITICAL_DAYS ? "critical" : "warning";
  const message = daysUntilFull === 0 ? "It is full" : `It is full in about ${Math.ceil(daysUntilFull)} days`;
  const cause = `${resource.id} capacity ${label}`;
  return { kind: "capacity", cause, severity, message, resource, minor: severity !== "critical" };
}
