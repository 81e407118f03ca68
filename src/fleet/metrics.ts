import { invalidArguments } from "../base/failure.ts";
import { highest, unlessEmpty } from "../base/lists.ts";
import { DAY, HOUR, MINUTE, parseDuration } from "../base/time.ts";
import { round, stamp } from "./figures.ts";
import { type History, type Point, readHistory } from "./history.ts";
import { readResource } from "./look-up.ts";
import type { Identity, Load } from "./presenter.ts";
import { type Resource, WITHHELD } from "./resource.ts";
import { downsample, mean, percentile, trendOf } from "./statistics.ts";
import type { Gap, Survey } from "./survey.ts";

export const METRICS = ["cpu", "memory", "disk", "diskread", "diskwrite", "netin", "netout", "temperature"] as const;
export type Metric = (typeof METRICS)[number];

const UNITS: Partial<Record<Metric, string>> = {
  cpu: "percent",
  memory: "percent",
  disk: "percent",
  temperature: "celsius",
};
const MAX_POINTS = 120;
const SERIES_LENGTH = 12;
/** How long after its bucket the last point still stands for now. */
const STILL_NOW = 5 * MINUTE;

export interface MetricSummary {
  unit: string;
  now: number | undefined;
  mean: number | undefined;
  p95: number | undefined;
  peak: number | undefined;
  trend: string;
  series: (number | undefined)[];
  from: string | undefined;
  to: string | undefined;
}

export interface MetricsSummary {
  asOf: string | undefined;
  resource: Identity & Partial<Load> & { lastSeen?: string | undefined };
  unchecked?: Gap[] | undefined;
  range?: string;
  metrics?: Partial<Record<Metric, MetricSummary>>;
  noData?: Metric[] | undefined;
  notice: string | undefined;
  parent?: (Identity & Load) | undefined;
}

export interface Metrics {
  summary: MetricsSummary;
  /** Every point, for a chart. */
  history: History | undefined;
  /** Costs one more request. Gives `undefined` if there is no host, or Pulse refuses. */
  hostHistory(): Promise<History | undefined>;
}

export async function readMetrics(
  survey: Survey,
  asked: { resourceId: string; range?: string | undefined; metrics?: Metric[] | undefined },
): Promise<Metrics> {
  const query = { range: pulseRange(asked.range ?? "1h"), maxPoints: MAX_POINTS };
  const { show } = survey;
  const resource = await survey.resolve(asked.resourceId, { fresh: true });
  if (resource.localOnly) {
    const summary = { asOf: stamp(survey.clock.now()), resource: show.identity(resource), notice: WITHHELD };
    return { summary, history: undefined, hostHistory: async () => undefined };
  }
  const { parentId } = resource.links;
  const [history, parent] = await Promise.all([
    // A range that the licence does not cover is the caller's to mend.
    readHistory(survey, resource, query).catch((error) =>
      error.info?.status === 402 ? Promise.reject(error) : survey.attempt("history", Promise.reject<History>(error)),
    ),
    parentId ? survey.attempt("its host's load", readResource(survey, parentId)) : undefined,
  ]);
  const pointsOf = (metric: Metric): Point[] => history?.series.get(metric) ?? [];
  const wanted = asked.metrics ?? METRICS.filter((metric) => metric !== "temperature" || pointsOf(metric).length > 1);
  const measured = wanted.filter((metric) => pointsOf(metric).length > 1);
  const noData = history && unlessEmpty(wanted.filter((metric) => !measured.includes(metric)));
  const end = history?.end ?? survey.clock.now();
  const notices = [
    measured.includes("disk") && resource.row.physicalDisk && "metrics.disk is how busy it is, not how full.",
    noData && "Pulse has no data in this range for the metrics in noData. That does not mean that they are zero.",
    wanted.includes("disk") &&
      resource.row.metrics?.disk &&
      !resource.row.physicalDisk &&
      resource.usage.disk === undefined &&
      "How full its disk is now is unknown.",
    measured.includes("disk") &&
      resource.disk &&
      resource.disk.percent !== resource.usage.disk &&
      "metrics.disk is of its main filesystem, and diskPercent of its fullest.",
  ];
  const summary: MetricsSummary = {
    asOf: stamp(end),
    resource: { ...show.identity(resource), ...show.load(resource), lastSeen: stamp(resource.row.lastSeen) },
    unchecked: survey.unchecked(),
    range: query.range,
    metrics: Object.fromEntries(measured.map((metric) => [metric, summarise(metric, pointsOf(metric), resource, end)])),
    noData,
    notice: notices.filter(Boolean).join(" ") || undefined,
    parent: parent && { ...show.identity(parent), ...show.load(parent) },
  };
  return {
    summary,
    history,
    hostHistory: async () => parent && readHistory(survey, parent, query).catch(() => undefined),
  };
}

/** Pulse silently reads a range that it cannot parse as 24 hours. */
function pulseRange(text: string): string {
  const duration = parseDuration(text);
  if (!duration || duration < MINUTE)
    throw invalidArguments("range takes a length with its unit, such as 30m, 24h or 7d.");
  if (duration > DAY && duration % DAY === 0) return `${duration / DAY}d`;
  return duration % HOUR === 0 ? `${duration / HOUR}h` : `${Math.round(duration / MINUTE)}m`;
}

function summarise(metric: Metric, points: Point[], resource: Resource, end: number): MetricSummary {
  const unit = UNITS[metric];
  const shown = (value: number | undefined): number | undefined => round(value, unit ? 1 : 0);
  const values = points.map(({ value }) => value);
  return {
    unit: unit ?? "bytes/s",
    now: shown(nowOf(metric, points, resource, end)),
    mean: shown(mean(values)),
    p95: shown(percentile(values, 0.95)),
    peak: shown(highest(points.map(({ peak }) => peak))),
    trend: trendOf(values, unit ? 1 : 0),
    series: downsample(values, SERIES_LENGTH).map(shown),
    from: stamp(points[0]?.time),
    to: stamp(points.at(-1)?.time),
  };
}

function nowOf(metric: Metric, points: Point[], resource: Resource, end: number): number | undefined {
  if (resource.staleSince) return undefined;
  if (metric === "disk") return resource.disk?.percent;
  if (metric === "temperature") return resource.temperature;
  const present = metric === "cpu" || metric === "memory" ? resource.usage[metric] : undefined;
  const [before, last] = points.slice(-2) as [Point, Point];
  const isRecent = resource.status !== "offline" && end - last.time <= last.time - before.time + STILL_NOW;
  return present ?? (isRecent ? last.value : undefined);
}
