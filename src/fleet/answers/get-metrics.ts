import * as z from "zod";
import { invalidArguments, toFailure } from "../../base/failure.ts";
import { distinct, highest, unlessEmpty } from "../../base/lists.ts";
import { DAY, HOUR, isoSeconds, MINUTE, parseDuration } from "../../base/time.ts";
import { noticeOf, round, stamp } from "../figures.ts";
import { filesystemWithHistory, isSumOfFilesystems } from "../forecast/stores.ts";
import { collectUnchecked } from "../problems/collect.ts";
import { about } from "../redact.ts";
import { lookUpMeasured, readHostOf } from "../resolve/measured.ts";
import { Scope } from "../resolve/scope.ts";
import { isDiskUseUnknown } from "../resources/facts/index.ts";
import { sizeInWords } from "../resources/filesystem-names.ts";
import { Identity, identityOf, Load, loadOf } from "../resources/identity.ts";
import { Inventory } from "../resources/inventory.ts";
import type { Resource } from "../resources/resource.ts";
import { hasDiskThatFills } from "../resources/usage.ts";
import { type ResourceSeries, readSeries, type Sample, type Series, type SeriesQuery } from "../series/read.ts";
import { downsample, mean, percentile, TRENDS, trendOf } from "../series/statistics.ts";
import type { Survey } from "../survey.ts";
import { type Line, toLine } from "./chart.ts";
import { Head, headOf, number, resourceId, text } from "./fields.ts";

const Metric = z.enum(["cpu", "memory", "disk", "diskread", "diskwrite", "netin", "netout", "temperature"]);
export type Metric = z.output<typeof Metric>;

export const MetricsInput = z.object({
  resourceId,
  range: text.describe("Such as 1h (default), 24h or 7d. More needs a Pulse licence."),
  metrics: z.array(Metric).optional(),
});

const MetricSummary = z.object({
  unit: z.enum(["percent", "celsius", "bytes/s"]),
  now: number.describe("Absent if the newest reading is old."),
  mean: number,
  p95: number.describe("Of the buckets' means."),
  peak: number.describe("The highest single reading."),
  trend: z.enum(TRENDS),
  series: z.array(number).describe("Up to 12 means, oldest first."),
  from: text,
  to: text,
});
export type MetricSummary = z.output<typeof MetricSummary>;

export const Metrics = Head.extend({
  resource: z.object({ ...Identity.shape, ...Load.shape, lastSeen: text }),
  range: text,
  metrics: z.partialRecord(Metric, MetricSummary).optional(),
  noData: z.array(Metric).optional().describe("The metrics of which Pulse has no history in this range."),
  parent: z.object({ ...Identity.shape, ...Load.shape }).optional(),
});
export type Metrics = z.output<typeof Metrics>;

/** Every sample, which only a chart has a use for. */
export interface MetricsCharts {
  series?: Record<string, Line>;
  /** Absent if there is no host, or its history could not be read. */
  hostSeries?: Record<string, Line> | undefined;
}

const UNITS: Partial<Record<Metric, MetricSummary["unit"]>> = {
  cpu: "percent",
  memory: "percent",
  disk: "percent",
  temperature: "celsius",
};
const MAX_SAMPLES = 120;
const SERIES_LENGTH = 12;
/** For how long after the end of its bucket the last sample still stands for the present. */
const STILL_NOW = 5 * MINUTE;

export async function getMetrics(
  survey: Survey,
  asked: z.output<typeof MetricsInput>,
): Promise<Metrics & MetricsCharts> {
  const query = { range: pulseRange(asked.range ?? "1h"), maxPoints: MAX_SAMPLES };
  const resource = await lookUpMeasured(survey, asked.resourceId);
  const [own, host] = await Promise.all([
    readOwnSeries(survey, resource, query),
    resource.links.parentId ? survey.attempt("its host's load", readHostOf(survey, resource)) : undefined,
  ]);
  const [ofHost] = await Promise.all([
    host && readSeries(survey, host, query).catch(() => undefined),
    collectUnchecked(survey, new Scope(new Inventory(distinct([resource, host]), false), resource)),
  ]);

  const seriesOf = (metric: Metric): Series => own?.series.get(metric) ?? [];
  const isMeasured = (metric: Metric): boolean => seriesOf(metric).length > 1;
  // Most resources have no temperature, so its absence is worth a word only if it was asked for.
  const wanted = asked.metrics ?? Metric.options.filter((metric) => metric !== "temperature" || isMeasured(metric));
  const measured = wanted.filter(isMeasured);
  const noData = own && unlessEmpty(wanted.filter((metric) => !isMeasured(metric)));
  const end = own?.end ?? survey.now;
  return {
    ...headOf(survey),
    asOf: isoSeconds(end),
    resource: { ...identityOf(resource, survey.now), ...loadOf(resource), lastSeen: stamp(resource.row.lastSeen) },
    range: query.range,
    metrics: Object.fromEntries(measured.map((metric) => [metric, summarise(metric, seriesOf(metric), resource, end)])),
    noData,
    notice: noticeOf(
      noData && "Pulse has no data in this range for the metrics in noData. That does not mean that they are zero.",
      wanted.includes("disk") && noticeOnDisk(resource, isMeasured("disk")),
    ),
    parent: host && { ...identityOf(host, survey.now), ...loadOf(host) },
    series: linesOf(own, measured),
    hostSeries: host && ofHost && { ...about(host), ...linesOf(ofHost, measured) },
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

async function readOwnSeries(
  survey: Survey,
  resource: Resource,
  query: SeriesQuery,
): Promise<ResourceSeries | undefined> {
  const reading = readSeries(survey, resource, query);
  await reading.catch((error) => {
    // A range that Pulse's licence does not cover is the caller's to mend, so it fails the call.
    if (toFailure(error).info.status === 402) throw error;
  });
  return survey.attempt("history", reading);
}

function noticeOnDisk(resource: Resource, isMeasured: boolean): string | undefined {
  const { row, disk, filesystems, usage } = resource;
  if (isDiskUseUnknown(resource)) return "How full its disk is now is unknown.";
  if (!isMeasured) return undefined;
  if (row.physicalDisk) return "metrics.disk is how busy it is, not how full.";
  if (!hasDiskThatFills(row)) return "metrics.disk is its writable layer's share of its size, which fills nothing.";
  if (isSumOfFilesystems(resource)) return "metrics.disk is the sum of its filesystems, and diskPercent its fullest.";
  const isAnotherFuller = filesystemWithHistory(resource) !== filesystems[0] && disk?.percent !== usage.disk;
  if (!disk || !isAnotherFuller) return undefined;
  const size = disk.total ? ` (${sizeInWords(disk.total)})` : "";
  return `metrics.disk is of one filesystem${size}, and diskPercent of its fullest.`;
}

function summarise(metric: Metric, series: Series, resource: Resource, end: number): MetricSummary {
  const unit = UNITS[metric] ?? "bytes/s";
  const isRate = unit === "bytes/s";
  const rounded = (value: number | undefined): number | undefined => round(value, isRate ? 0 : 1);
  const values = series.map(({ value }) => value);
  return {
    unit,
    now: rounded(presentValueOf(metric, series, resource, end)),
    mean: rounded(mean(values)),
    p95: rounded(percentile(values, 0.95)),
    peak: rounded(highest(series.map(({ peak }) => peak))),
    trend: trendOf(values, isRate ? 0 : 1),
    series: downsample(values, SERIES_LENGTH).map(rounded),
    from: stamp(series[0]?.time),
    to: stamp(series.at(-1)?.time),
  };
}

function presentValueOf(metric: Metric, series: Series, resource: Resource, end: number): number | undefined {
  if (resource.staleSince) return undefined;
  if (metric === "disk") return resource.disk?.percent;
  if (metric === "temperature") return resource.temperature;
  const fromRow = metric === "cpu" || metric === "memory" ? resource.usage[metric] : undefined;
  const [before, last] = series.slice(-2) as [Sample, Sample];
  const step = last.time - before.time;
  const isRecent = resource.status !== "offline" && end - last.time <= step + STILL_NOW;
  return fromRow ?? (isRecent ? last.value : undefined);
}

function linesOf(read: ResourceSeries | undefined, metrics: Metric[]): Record<string, Line> {
  return Object.fromEntries(metrics.map((metric) => [metric, toLine(read?.series.get(metric) ?? [])]));
}
