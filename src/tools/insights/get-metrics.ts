import { invalidArguments } from "../../base/failure.ts";
import { asTexts, type JsonObject } from "../../base/json.ts";
import { HOUR, isoSeconds, MINUTE, parseDuration } from "../../base/time.ts";
import { fetchHistory, type Point, seriesOf } from "./history.ts";
import { type Insight, objectSchema, RESOURCE_ARGUMENT, type Sources } from "./insight.ts";
import { identityOf, LOCAL_ONLY_NOTE, type Resource, round, usageOf } from "./resource.ts";
import { downsample, mean, percentile, trendOf } from "./statistics.ts";

const PERCENTAGES = ["cpu", "memory", "disk"];
const METRICS = [...PERCENTAGES, "diskread", "diskwrite", "netin", "netout"];
const MAX_POINTS = 120;
const SERIES_LENGTH = 12;

export function getMetrics({ api, inventory }: Sources): Insight {
  return {
    name: "get_metrics",
    description:
      "Why is it slow: a resource's load now, with mean, p95, peak, trend and a short series for each metric, and its host's load beside it.",
    buildsOn: "get_resource_context",
    inputSchema: objectSchema(
      {
        resourceId: RESOURCE_ARGUMENT,
        range: {
          type: "string",
          default: "1h",
          description: "How far back, such as 1h, 24h or 7d. More than 7d needs a Pulse licence.",
        },
        metrics: { type: "array", items: { type: "string", enum: METRICS }, description: "Default: all." },
      },
      ["resourceId"],
    ),
    async answer(args, signal) {
      const range = pulseRange(String(args.range ?? "1h"));
      const resource = await inventory.resolve(String(args.resourceId));
      if (resource.localOnly)
        return { asOf: isoSeconds(Date.now()), resource: identityOf(resource), notice: LOCAL_ONLY_NOTE };
      const [history, parent] = await Promise.all([
        fetchHistory(api, resource, { range, maxPoints: MAX_POINTS }, signal),
        resource.parentId ? inventory.byId(resource.parentId) : undefined,
      ]);
      const wanted = asTexts(args.metrics).length > 0 ? asTexts(args.metrics) : METRICS;
      const measured = wanted.filter((metric) => seriesOf(history, metric).length > 0);
      const noData = wanted.filter((metric) => !measured.includes(metric));
      return {
        asOf: isoSeconds(history.end),
        resource: { ...identityOf(resource), ...usageOf(resource), lastSeen: resource.lastSeen },
        range,
        metrics: Object.fromEntries(
          measured.map((metric) => [metric, summarise(metric, seriesOf(history, metric), resource)]),
        ),
        ...(noData.length > 0 && {
          noData,
          notice: "Pulse has no data in this range for the metrics in noData. That does not mean that they are zero.",
        }),
        parent: parent && { ...identityOf(parent), ...usageOf(parent) },
      };
    },
  };
}

/** Pulse silently reads a range that it cannot parse as 24 hours. */
function pulseRange(text: string): string {
  const duration = parseDuration(text);
  if (!duration || duration < MINUTE)
    throw invalidArguments("range takes a length with its unit, such as 30m, 24h or 7d.");
  if (duration > 24 * HOUR && duration % (24 * HOUR) === 0) return `${duration / (24 * HOUR)}d`;
  return duration % HOUR === 0 ? `${duration / HOUR}h` : `${Math.round(duration / MINUTE)}m`;
}

function summarise(metric: string, points: Point[], resource: Resource): JsonObject {
  const isPercent = PERCENTAGES.includes(metric);
  const shown = (value: number | undefined): number | undefined => round(value, isPercent ? 1 : 0);
  const values = points.map(({ value }) => value);
  return {
    unit: isPercent ? "percent" : "bytes/s",
    now: shown(resource.usage[metric as keyof Resource["usage"]] ?? values.at(-1)),
    mean: shown(mean(values)),
    p95: shown(percentile(values, 0.95)),
    peak: shown(points.reduce((highest, { peak }) => Math.max(highest, peak), -Infinity)),
    trend: trendOf(values, isPercent ? 1 : 0),
    series: downsample(values, SERIES_LENGTH).map(shown),
    from: isoSeconds(points[0]?.time ?? 0),
    to: isoSeconds(points.at(-1)?.time ?? 0),
  };
}
