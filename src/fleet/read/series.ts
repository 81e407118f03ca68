import { toFailure } from "../../base/failure.ts";
import { median } from "../../base/numbers.ts";
import { DAY, HOUR, MINUTE, parseDuration } from "../../base/time.ts";
import type { Limits, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { RawPoint } from "../../pulse/monitoring/lenient.ts";
import { METRIC_HISTORY } from "../../pulse/monitoring/metrics.ts";
import type { Resource } from "../model/resource.ts";
import { pairs, type Series } from "../model/series.ts";
import { hasOnlyAssignedMemory } from "../model/usage.ts";
import { DAYS_KEPT_FOR } from "../model/when.ts";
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
  /** Without it, Pulse gives every metric. */
  metric?: string | undefined;
}

/** Pulse keeps one value an hour for this long. Before 6.9, it refuses a longer range without a licence. */
export const HOURS_KEPT_FOR = 7 * DAY;
export const ALL_DAYS: SeriesQuery = { range: pulseRange(DAYS_KEPT_FOR), maxPoints: DAYS_KEPT_FOR / DAY };
/** Samples that are further apart than this are taken to have gaps between them. */
const SLOWEST_POLL = 5 * MINUTE;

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
  const isUseful = ([name]: [string, unknown]): boolean => name !== "memory" || !hasOnlyAssignedMemory(resource.row);
  const series = lists
    .filter(isUseful)
    .map(([name, points]): [string, Series] => [SAME_AS.get(name) ?? name, toSeries(points, longestBucket(query))]);
  return { end: body.end, series: new Map(series.filter(([, samples]) => samples.length > 0)) };
}

export function needsLicence(error: unknown): boolean {
  return toFailure(error).info.status === 402;
}

/** The longest that a bucket can be in Pulse's answer to a query. */
function longestBucket({ range, maxPoints }: SeriesQuery): number {
  const length = parseDuration(range) ?? DAY;
  const kept = length > HOURS_KEPT_FOR ? DAY : length > DAY ? HOUR : SLOWEST_POLL;
  return Math.max(length / maxPoints, kept);
}

/**
 * Pulse stamps a bucket at its middle, and does not say how long it is. That is taken from the usual time between
 * two points, up to `longest`: a guest that ran for one sample each night has gaps, and no buckets of a day.
 */
export function toSeries(points: RawPoint[], longest = Infinity): Series {
  // A negative value is Pulse's way to say "unknown".
  const known = points
    .filter(({ timestamp, value = -1 }) => timestamp !== undefined && value >= 0)
    .map(({ timestamp: time = 0, value = 0, max = value, min = value }) => {
      return { time, value, peak: Math.max(value, max), low: Math.min(value, min) };
    })
    .sort((a, b) => a.time - b.time);
  const usualGap = median(pairs(known).map(([before, after]) => after.time - before.time));
  const half = Math.min(longest, usualGap || MINUTE) / 2;
  return known.map(({ time, value, peak, low }) => ({ time, value, peak, low, from: time - half, to: time + half }));
}

/** Pulse before 6.9 silently reads a range that it cannot parse as 24 hours. */
export function pulseRange(length: number): string {
  if (length > DAY && length % DAY === 0) return `${length / DAY}d`;
  return length % HOUR === 0 ? `${length / HOUR}h` : `${Math.round(length / MINUTE)}m`;
}
