// The last week of many resources at once, from the routes that draw Pulse's charts.

import { mapConcurrently } from "../../base/concurrently.ts";
import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { groupBy } from "../../base/lists.ts";
import { SECOND } from "../../base/time.ts";
import { withQuery } from "../../pulse/http/route.ts";
import type { Limits, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { RawPoint } from "../../pulse/monitoring/lenient.ts";
import { HOST_CHARTS, STORAGE_CHARTS, WORKLOAD_CHARTS } from "../../pulse/monitoring/metrics.ts";
import type { Week } from "../analysis/forecast/capacity.ts";
import { inPresentSize } from "../analysis/forecast/size.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { added } from "../model/series.ts";
import { sharesFreeSpace } from "../model/stores.ts";
import { isGuest, isHost, isStore } from "../model/types.ts";
import { toSeries } from "./series.ts";
import type { Survey } from "./survey.ts";
import { type History, KEEP_WEEK_FOR } from "./week.ts";

/** For fewer resources than this, their own histories cost no more than a chart and the closer looks that follow it. */
const FEWEST = 8;
/** A resource's own history is as large as this many resources are in a chart. */
const COST_OF_HISTORY = 5;
/** The charts may take this share of the time that is left, since the histories have to follow them. */
const SHARE_OF_TIME = 1 / 2;
/** Pulse can take half a minute over a chart whose histories it gives singly in a second or two. */
const PATIENCE = 3 * SECOND;
/** Pulse thins a week by dropping hours. With this many left, they fall on all hours of the day, or on all but one. */
const POINTS_OF_GUEST = 37;

/** By the key under which the chart has each. */
type Histories = Map<string, History>;

interface Chart {
  path: string;
  /** The resources that it serves for, and the types of all that it holds. */
  serves(resource: Resource): boolean;
  holds: string[];
  /** With more resources than this, its answer would be over the limit of a million values. */
  most: number;
  /** The id by which it can be asked for one Proxmox node. It takes any other id to mean the whole fleet. */
  idOfNode?(node: Resource): string | undefined;
  keysOf(resource: Resource): (string | undefined)[];
  read(api: MonitoringApi, query: JsonObject, limits: Limits): Promise<Histories>;
}

const CHARTS: Chart[] = [
  {
    path: WORKLOAD_CHARTS.path,
    serves: isGuest,
    holds: ["vm", "system-container", "app-container", "pod"],
    most: 950,
    idOfNode: ({ row }) => row.proxmox?.sourceId,
    keysOf: ({ id, links: { proxmox } }) => [`${proxmox.instance}:${proxmox.node}:${proxmox.vmid}`, id],
    async read(api, query, limits) {
      const { data } = await api.get(WORKLOAD_CHARTS, { range: "7d", maxPoints: POINTS_OF_GUEST, ...query }, limits);
      return historiesIn(data ?? {}, ({ disk, memory }) => historyOf(disk, memory));
    },
  },
  {
    path: STORAGE_CHARTS.path,
    serves: isStore,
    holds: ["storage", "physical_disk"],
    most: 600,
    idOfNode: ({ id, row }) => row.proxmox && id,
    keysOf: ({ row }) => [row.metricsTarget?.resourceId],
    async read(api, query, limits) {
      // This route takes its range in minutes.
      const { pools } = await api.get(STORAGE_CHARTS, { range: 7 * 24 * 60, ...query }, limits);
      return historiesIn(pools, ({ usage, used, avail }) => {
        const free = toSeries(avail);
        return { ...historyOf(usage), free, size: free.length > 0 ? added(toSeries(used), free) : [] };
      });
    },
  },
  {
    path: HOST_CHARTS.path,
    serves: isHost,
    holds: ["agent", "docker-host"],
    most: 1500,
    keysOf: ({ row }) => [row.metricsTarget?.resourceId],
    async read(api, query, limits) {
      const charts = await api.get(HOST_CHARTS, { range: "7d", metrics: "disk", ...query }, limits);
      // A machine may be in all three under one id. Its own history is then its agent's.
      return historiesIn({ ...charts.dockerHostData, ...charts.nodeData, ...charts.agentData }, ({ disk }) =>
        historyOf(disk),
      );
    },
  },
];

function historiesIn<Entry>(entries: Record<string, Entry | undefined>, read: (entry: Entry) => History): Histories {
  return new Map(Object.entries(entries).flatMap(([key, entry]) => (entry ? [[key, read(entry)]] : [])));
}

function historyOf(disk: RawPoint[], memory: RawPoint[] = []): History {
  return { used: toSeries(disk), size: [], free: [], memory: toSeries(memory) };
}

/** By resource id. A resource is absent if no chart is worth its request, or if its chart fails or lacks it. */
export async function readRoughWeeks(
  survey: Survey,
  resources: Resource[],
  inventory: Inventory,
): Promise<Map<string, Week>> {
  const now = survey.clock.monotonic();
  const deadline = now + SHARE_OF_TIME * (survey.limits.deadline - now);
  const requests = CHARTS.flatMap((chart) => planRequests(chart, resources.filter(chart.serves), inventory));
  const weeks = new Map<string, Week>();
  await mapConcurrently(requests, async ({ chart, query, served }) => {
    const histories = await readChart(survey, chart, query, deadline);
    for (const resource of served) {
      const history = chart.keysOf(resource).flatMap((key) => histories?.get(key ?? "") ?? [])[0];
      if (!history) continue;
      const disk = inPresentSize(history, resource.disk?.total, sharesFreeSpace(resource));
      weeks.set(resource.id, { disk, months: [], memory: history.memory });
    }
  });
  return weeks;
}

interface Request {
  chart: Chart;
  query: JsonObject;
  served: Resource[];
}

/** The chart of the whole fleet, or else of each node. The plan depends on the inventory alone, never on a cache. */
function planRequests(chart: Chart, resources: Resource[], inventory: Inventory): Request[] {
  if (resources.length < FEWEST) return [];
  const held = chart.holds.flatMap((type) => inventory.ofType(type)).length;
  const byNode = [...groupBy(resources, (resource) => inventory.hostOf(resource))];
  const ofNodes = byNode.flatMap(([host, served]) => {
    const node = host && chart.idOfNode?.(host);
    return node && served.length >= FEWEST ? [{ chart, query: { node }, served }] : [];
  });
  const isOfOneNode = byNode.length === 1 && ofNodes.length === 1;
  const isWorthWhole = inventory.whole && held <= Math.min(chart.most, resources.length * COST_OF_HISTORY);
  return isWorthWhole && !isOfOneNode ? [{ chart, query: {}, served: resources }] : ofNodes;
}

/** A failure is not noted, because each resource's own history is then read instead. */
function readChart(survey: Survey, chart: Chart, query: JsonObject, deadline: number): Promise<Histories | undefined> {
  const read = (limits: Limits): Promise<Histories | undefined> =>
    chart
      .read(survey.api, query, { ...limits, deadline, timeout: PATIENCE, bulk: true, onLoss: undefined })
      // That a chart is too slow is remembered, so that the next call does not make Pulse begin it again.
      .catch((error) => (toFailure(error).code === "timeout" ? undefined : Promise.reject(error)));
  const key = `the week of ${withQuery(chart.path, query)}`;
  return survey.share({ key, read, isPast: true, keepFor: () => KEEP_WEEK_FOR }).catch(() => undefined);
}
