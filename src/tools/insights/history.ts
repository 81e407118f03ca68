import { asNumber, asObject, asObjects, type JsonObject } from "../../base/json.ts";
import type { MonitoringApi } from "./monitoring-api.ts";
import type { Resource } from "./resource.ts";

/** One bucket of Pulse's history: its mean and its highest sample. */
export interface Point {
  time: number;
  value: number;
  peak: number;
}

export interface History {
  /** Pulse's "now". */
  end: number;
  /** By metric, oldest point first. */
  series: Map<string, Point[]>;
}

/** History is keyed by `metricsTarget`: for a canonical id Pulse answers 200 with no points. */
export async function fetchHistory(
  api: MonitoringApi,
  resource: Resource,
  query: JsonObject,
  signal?: AbortSignal,
): Promise<History> {
  const target = resource.internal.metricsTarget;
  const body = target ? await api.get("/api/metrics-store/history", { ...target, ...query }, signal) : {};
  const lists = Object.entries(body.points ? { [String(body.metric)]: body.points } : asObject(body.metrics));
  return {
    end: asNumber(body.end) ?? Date.now(),
    series: new Map(lists.map(([name, points]) => [name, toPoints(points)])),
  };
}

function toPoints(raw: unknown): Point[] {
  const points = asObjects(raw).flatMap(({ timestamp, value, max }) => {
    const [time, mean] = [asNumber(timestamp), asNumber(value)];
    return time === undefined || mean === undefined
      ? []
      : [{ time, value: mean, peak: Math.max(mean, asNumber(max) ?? mean) }];
  });
  return points.sort((a, b) => a.time - b.time);
}

/** A store calls the percentage `usage`, and everything else `disk`. */
export function seriesOf({ series }: History, metric: string): Point[] {
  return series.get(metric) ?? (metric === "disk" ? series.get("usage") : undefined) ?? [];
}
