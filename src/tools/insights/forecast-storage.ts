import { Clock } from "../../base/clock.ts";
import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { DAY, isoSeconds, MINUTE, SECOND } from "../../base/time.ts";
import { fetchHistory, type History, seriesOf } from "./history.ts";
import { countBy, type Insight, objectSchema, RESOURCE_ARGUMENT, rankIn, type Sources } from "./insight.ts";
import { mapConcurrently, TRUNCATED } from "./monitoring-api.ts";
import { identityOf, type Resource, round } from "./resource.ts";
import { dailyGrowth, MIN_FORECAST_DAYS } from "./statistics.ts";

/** The most history that needs no licence, in two-hour buckets. */
const HISTORY = { range: "7d", maxPoints: 84 };
/** In percentage points a day. At less, even a half-full store has over a decade. */
const MIN_GROWTH = 0.01;
/** Requests left for the other insight tools. */
const RESERVE = 40;
/** Clients give up on a call after about 60 s. */
const TIME_LIMIT = 25 * SECOND;
const ORDER = [
  "full",
  "filling",
  "too_little_history",
  "no_data",
  "unavailable",
  "not_examined",
  "not_growing",
  "local_only",
];
const NOTICES = new Map([
  ["too_little_history", `too_little_history: a forecast needs ${MIN_FORECAST_DAYS} days of recent history.`],
  ["unavailable", "unavailable: Pulse answered with an error for the history of these."],
  ["not_examined", "not_examined: the fullest stores came first, to spare Pulse. Call again in a minute for the rest."],
]);

interface Forecast {
  forecast: string;
  daysUntilFull?: number | undefined;
  growthPercentPerDay?: number | undefined;
}

export function forecastStorage({ api, inventory }: Sources): Insight {
  const recent = new RecentMap<{ result: Forecast; at: number }>(5000, { clock: new Clock(), maxAge: 10 * MINUTE });
  return {
    name: "forecast_storage",
    description: "Which store fills up first: days until full for each, soonest first, from the last 7 days.",
    buildsOn: "get_fleet_context",
    inputSchema: objectSchema({ resourceId: RESOURCE_ARGUMENT }),
    async answer(args, signal) {
      const startedAt = Date.now();
      const listed = args.resourceId ? undefined : await inventory.list({ type: "storage" });
      const stores = listed?.all ?? [await inventory.resolve(String(args.resourceId))];
      let asOf = startedAt;
      const examine = async (store: Resource): Promise<Forecast> => {
        if (store.localOnly) return { forecast: "local_only" };
        let known = recent.get(store.id);
        if (!known) {
          if (listed && (api.allowance <= RESERVE || Date.now() - startedAt > TIME_LIMIT))
            return { forecast: "not_examined" };
          const history = await fetchHistory(api, store, HISTORY, signal).catch((error) => {
            // Trouble with one store's history must not hide the others.
            const { status = 0 } = toFailure(error).info;
            if (!listed || (status !== 400 && status < 500)) throw error;
          });
          if (!history) return { forecast: "unavailable" };
          known = { result: forecast(history, store), at: Date.now() };
          recent.set(store.id, known);
        }
        asOf = Math.min(asOf, known.at);
        return known.result;
      };
      const fullestFirst = stores.toSorted((a, b) => (b.usage.disk ?? -1) - (a.usage.disk ?? -1));
      const rows = await mapConcurrently(fullestFirst, async (store) => ({ store, ...(await examine(store)) }));
      rows.sort(
        (a, b) =>
          rankIn(ORDER, a.forecast) - rankIn(ORDER, b.forecast) || (a.daysUntilFull ?? 0) - (b.daysUntilFull ?? 0),
      );
      const counts = countBy(rows, (row) => row.forecast);
      const notices = [...Object.keys(counts).map((kind) => NOTICES.get(kind)), listed?.truncated && TRUNCATED];
      return {
        asOf: isoSeconds(asOf),
        counts,
        stores: rows.map(toRow),
        notice: notices.filter(Boolean).join(" ") || undefined,
      };
    },
  };
}

function toRow({ store, ...result }: Forecast & { store: Resource }): JsonObject {
  if (store.localOnly) return identityOf(store);
  return { id: store.id, name: store.name, usedPercent: store.usage.disk, ...result };
}

function forecast(history: History, store: Resource): Forecast {
  const points = seriesOf(history, "disk");
  if ((store.usage.disk ?? 0) >= 100) return { forecast: "full", daysUntilFull: 0 };
  if (points.length === 0) return { forecast: "no_data" };
  const growth = history.end - (points.at(-1)?.time ?? 0) > 2 * DAY ? undefined : dailyGrowth(points);
  if (!growth) return { forecast: "too_little_history" };
  const growthPercentPerDay = round(growth.perDay, 2);
  if (growth.perDay < MIN_GROWTH) return { forecast: "not_growing", growthPercentPerDay };
  // A store is full when its daily peak is, not its mean.
  const free = Math.max(0, 100 - Math.max(growth.peak, store.usage.disk ?? 0));
  return { forecast: "filling", daysUntilFull: round(free / growth.perDay), growthPercentPerDay };
}
