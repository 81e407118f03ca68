// The lines of one metric's chart.
import { parseDuration } from "../base/time.ts";
import type { Buckets, Line } from "../fleet/answers/chart.ts";
import type { Metric, MetricSummary } from "../fleet/answers/metric-summary.ts";
import type { MetricsData } from "../tools/insights/get-metrics.ts";
import type { ChartLine } from "./parts/chart.tsx";
import { type Sample, withGaps } from "./parts/samples.ts";

/** One sample may be missing, or late, before a line breaks. */
const BUCKETS_TO_A_GAP = 2.5;
/** A host's disk is another disk, and its traffic is so much more that it would flatten the resource's own line. */
const BESIDE_THE_HOST: Metric[] = ["cpu", "memory", "temperature"];

/** In the order in which they are drawn, so that the resource's own is on top. */
export function linesOf(data: MetricsData, metric: Metric): ChartLine[] {
  const { resource, parent, series, buckets, hostSeries, hostBuckets } = data;
  const [means, bucketsOfMetric] = [series[metric], buckets?.[metric]];
  if (!means) return dotsOfSummary(resource.name ?? "", data.metrics?.[metric]);
  const hasPeaks = bucketsOfMetric?.peaks.some(([, peak], index) => peak > (means[index]?.[1] ?? peak));
  const ofHost = BESIDE_THE_HOST.includes(metric) ? hostSeries?.[metric] : undefined;
  const lines: ChartLine[] = [
    { name: parent?.name ?? "", role: "beside", samples: samplesOf(ofHost, hostBuckets?.[metric]) },
    { name: "peak", role: "peak", samples: hasPeaks ? samplesOf(bucketsOfMetric?.peaks, bucketsOfMetric) : [] },
    { name: resource.name ?? "", role: "main", samples: samplesOf(means, bucketsOfMetric) },
  ];
  return lines.filter(({ samples }) => samples.length > 0);
}

function samplesOf(line: Line | undefined, buckets: Buckets | undefined): Sample[] {
  return line && buckets ? withGaps(line, BUCKETS_TO_A_GAP * buckets.length) : [];
}

/**
 * For when only the answer's text arrived. That has a few means and one peak, and does not say where readings were
 * missing between them, so they are dots, which no line joins.
 */
function dotsOfSummary(name: string, summary: MetricSummary | undefined): ChartLine[] {
  if (!summary) return [];
  const { series, times, from = "", step = "", peak, peakAt } = summary;
  const length = parseDuration(step) ?? 0;
  const means = series.map((mean, index): Sample => {
    const start = times ? Date.parse(times[index] ?? "") : Date.parse(from) + index * length;
    return [start + length / 2, mean ?? null];
  });
  const peaks: Sample[] = peak !== undefined && peakAt ? [[Date.parse(peakAt), peak]] : [];
  return [
    { name: "peak", role: "peak", samples: peaks },
    { name, role: "main", samples: withGaps(means, 0) },
  ];
}
