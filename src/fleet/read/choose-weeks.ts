// Which histories to read, where there are more than one answer may ask for.

import { highest, lowest } from "../../base/lists.ts";
import { DAY, HOUR } from "../../base/time.ts";
import type { Limits } from "../../pulse/monitoring/api.ts";
import { STORAGE_CHARTS, WORKLOAD_CHARTS } from "../../pulse/monitoring/metrics.ts";
import { levelAt } from "../analysis/forecast/levels.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Point } from "../model/series.ts";
import { isGuest, isStore } from "../model/types.ts";
import { toSeries } from "./series.ts";
import type { Survey } from "./survey.ts";
import { KEEP_WEEK_FOR, mayReadMore } from "./week.ts";

/** For charts and histories together. */
export const MAX_REQUESTS = 25;
/** A chart holds the whole fleet, at about 14 KB a workload and 26 KB a store. A larger one is not asked for. */
const MAX_CHARTED = 300;
/** The optional charts may not use up the time that the histories need. */
const CHART_TIME = 5000;
/** In points a day: the growth that is assumed with no chart, and the least that is assumed with one. */
const UNKNOWN_GROWTH = 2;
const LEAST_GROWTH = 0.25;
/** Growth is measured over each of these numbers of days, and the fastest counts. */
const DAYS_BACK = [1, 3, 6];

/** A rough week. The charts drop points and have no peaks, so they serve to choose and never to judge. */
type Sketch = Partial<Record<"memory" | "disk", Point[]>>;
/** By the platform's id. */
type Sketches = [id: string, sketch: Sketch][];

interface Chart {
  name: string;
  /** Whether the chart holds this resource, and whether it tells of a candidate. */
  holds(resource: Resource): boolean;
  helps(resource: Resource): boolean;
  read(survey: Survey, limits: Limits): Promise<Sketches>;
}

const CHARTS: Chart[] = [
  {
    name: "guests",
    holds: (resource) => isGuest(resource) || ["app-container", "pod"].includes(resource.type),
    helps: isGuest,
    async read({ api }, limits) {
      const { data } = await api.get(WORKLOAD_CHARTS, { range: "7d", maxPoints: 30 }, limits);
      return Object.entries(data ?? {}).map(([id, of]) => [
        id,
        { memory: toSeries(of?.memory ?? []), disk: toSeries(of?.disk ?? []) },
      ]);
    },
  },
  {
    name: "stores",
    holds: isStore,
    helps: isStore,
    async read({ api }, limits) {
      // This route takes its range in minutes.
      const { pools } = await api.get(STORAGE_CHARTS, { range: 7 * 24 * 60 }, limits);
      return Object.entries(pools).map(([id, of]) => [id, { disk: toSeries(of?.usage ?? []) }]);
    },
  },
];

/** The candidates that may run out soonest, as many as fit into `MAX_REQUESTS`. */
export async function chooseAmong(survey: Survey, candidates: Resource[], inventory: Inventory): Promise<Resource[]> {
  if (candidates.length <= MAX_REQUESTS) return candidates;
  const charts = CHARTS.filter(
    ({ holds, helps }) => candidates.some(helps) && inventory.all.filter(holds).length <= MAX_CHARTED,
  );
  const read = await Promise.all(charts.map((chart) => readSketches(survey, chart)));
  const sketches = new Map(read.flat().map(([id, sketch]) => [inventory.get(id)?.id, sketch]));
  return candidates
    .map((resource) => ({ resource, days: roughDaysLeft(resource, sketches.get(resource.id) ?? {}, survey.now) }))
    .sort((a, b) => a.days - b.days)
    .slice(0, MAX_REQUESTS - charts.length)
    .map(({ resource }) => resource);
}

/** Without its chart the choice is by level alone. No less is examined then, so a failure is not noted. */
async function readSketches(survey: Survey, chart: Chart): Promise<Sketches> {
  const key = `the rough week of all ${chart.name}`;
  if (!mayReadMore(survey)) return survey.reads.peek<Sketches>(key) ?? [];
  const deadline = survey.clock.monotonic() + CHART_TIME;
  return survey.share({
    key,
    isPast: true,
    keepFor: () => KEEP_WEEK_FOR,
    read: (limits) => chart.read(survey, { ...limits, deadline }).catch(() => []),
  });
}

function roughDaysLeft(resource: Resource, sketch: Sketch, now: number): number {
  const daysLeft = (percent: number | undefined, history: Point[] = []): number | undefined => {
    if (percent === undefined) return undefined;
    const growths = DAYS_BACK.map((days) => {
      const then = levelAt(history, now - days * DAY, 6 * HOUR);
      return then && (percent - then.value) / days;
    });
    return (100 - percent) / Math.max(LEAST_GROWTH, highest(growths) ?? UNKNOWN_GROWTH);
  };
  const ofMemory = isGuest(resource) ? daysLeft(resource.usage.memory, sketch.memory) : undefined;
  return lowest([daysLeft(resource.disk?.percent, sketch.disk), ofMemory]) ?? Number.MAX_VALUE;
}
