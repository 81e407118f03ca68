import type { Read } from "../pulse/monitoring/lenient.ts";
import { METRIC_HISTORY } from "../pulse/monitoring/metrics.ts";
import type { Resource } from "./resource.ts";
import type { Survey } from "./survey.ts";

/** One bucket of Pulse's history: its mean and its highest sample. */
export interface Point {
  time: number;
  value: number;
  peak: number;
}

export interface History {
  /** Pulse's "now". */
  end: number;
  /** By metric, oldest point first. A store's percentage is `disk`, and a disk's heat `temperature`. */
  series: Map<string, Point[]>;
}

const SAME_AS = new Map([
  ["usage", "disk"],
  ["smart_temp", "temperature"],
]);

/** Throws if Pulse refuses. A local-only resource, like one that Pulse keeps no history of, has no series. */
export async function readHistory(
  survey: Survey,
  resource: Resource,
  query: { range: string; maxPoints: number },
): Promise<History> {
  // For a canonical id Pulse answers 200 with no points, and it refuses its own Kubernetes types.
  const { resourceType = "", resourceId } = resource.row.metricsTarget ?? {};
  const target = { resourceType: /^(pod$|k8s-)/.test(resourceType) ? "k8s" : resourceType, resourceId };
  const body = resourceId ? await survey.get(METRIC_HISTORY, { ...target, ...query }) : undefined;
  const end = body?.end ?? survey.clock.now();
  // "live" is one point that Pulse makes from the present value, or from nothing.
  if (!body || body.source === "live") return { end, series: new Map() };
  const lists = Object.entries(body.metric ? { [body.metric]: body.points } : body.metrics);
  const series = lists.map(([name, points]): [string, Point[]] => [SAME_AS.get(name) ?? name, toPoints(points)]);
  return { end, series: new Map(series.filter(([, points]) => points.length > 0)) };
}

/** A negative value is Pulse's "unknown". */
export function toPoints(raw: Read<typeof METRIC_HISTORY>["points"]): Point[] {
  const points = raw.flatMap(({ timestamp: time, value = -1, max = value }) =>
    time === undefined || value < 0 ? [] : [{ time, value, peak: Math.max(value, max) }],
  );
  return points.sort((a, b) => a.time - b.time);
}
