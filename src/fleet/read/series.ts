import type { Limits, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { METRIC_HISTORY } from "../../pulse/monitoring/metrics.ts";
import type { Resource } from "../model/resource.ts";
import type { Series } from "../model/series.ts";
import type { Survey } from "./survey.ts";

export interface ResourceSeries {
  /** The present moment by Pulse's clock, if Pulse was asked. */
  end: number | undefined;
  /** By metric. How full a store is goes under `disk`, and how hot a disk is under `temperature`. */
  series: Map<string, Series>;
}

export interface SeriesQuery {
  range: string;
  maxPoints: number;
}

const SAME_AS = new Map([
  ["usage", "disk"],
  ["smart_temp", "temperature"],
]);

/** Throws if Pulse refuses. A resource that Pulse keeps no metrics of has no series. */
export function readSeries(survey: Survey, resource: Resource, query: SeriesQuery): Promise<ResourceSeries> {
  return survey.share({
    key: `${METRIC_HISTORY.path} ${resource.id} ${JSON.stringify(query)}`,
    read: (limits) => fetchSeries(survey.api, resource, query, limits),
  });
}

/** The same without sharing, for a caller that keeps something smaller than every series. */
export async function fetchSeries(
  api: MonitoringApi,
  resource: Resource,
  query: SeriesQuery,
  limits: Limits,
): Promise<ResourceSeries> {
  // For a resource's own id Pulse answers 200 with no samples, and it refuses its own Kubernetes types.
  const { resourceType = "", resourceId } = resource.row.metricsTarget ?? {};
  const target = { resourceType: /^(pod$|k8s-)/.test(resourceType) ? "k8s" : resourceType, resourceId };
  const body = resourceId ? await api.get(METRIC_HISTORY, { ...target, ...query }, limits) : undefined;
  // The source "live" is one sample that Pulse makes from the present value, or from nothing.
  if (!body || body.source === "live") return { end: body?.end, series: new Map() };
  const lists = Object.entries(body.metric ? { [body.metric]: body.points } : body.metrics);
  const series = lists.map(([name, points]): [string, Series] => [SAME_AS.get(name) ?? name, toSeries(points)]);
  return { end: body.end, series: new Map(series.filter(([, samples]) => samples.length > 0)) };
}

/** Leaves out the negative values, which are Pulse's way to say "unknown". */
export function toSeries(points: Read<typeof METRIC_HISTORY>["points"]): Series {
  const samples = points.flatMap(({ timestamp: time, value = -1, max = value, min = value }) =>
    time === undefined || value < 0 ? [] : [{ time, value, peak: Math.max(value, max), low: Math.min(value, min) }],
  );
  return samples.sort((a, b) => a.time - b.time);
}
