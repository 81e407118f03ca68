import prettyBytes from "pretty-bytes";
import type { Metric, MetricSummary } from "../fleet/answers/metric-summary.ts";
import type { Identity } from "../fleet/present/identity.ts";
import type { Metrics } from "../tools/insights/get-metrics.ts";
import { dotted, percent, timeOf } from "./words.ts";

const TITLES: Record<Metric, string> = {
  cpu: "CPU",
  memory: "Memory",
  disk: "Disk space used",
  diskread: "Disk reads",
  diskwrite: "Disk writes",
  netin: "Network in",
  netout: "Network out",
  temperature: "Temperature",
};

/** For these types, Pulse's `disk` is not how full something is. */
const OTHER_DISK_TITLES: Record<string, string> = {
  physical_disk: "Time busy",
  "app-container": "Writable layer",
};

const FORMATS: Record<MetricSummary["unit"], (value: number) => string> = {
  percent,
  celsius: (value) => `${Math.round(value)} °C`,
  "bytes/s": (value) => `${prettyBytes(Number(value.toPrecision(3)))}/s`,
};

export function titleOf(metric: Metric, { type = "" }: Identity): string {
  return (metric === "disk" && OTHER_DISK_TITLES[type]) || TITLES[metric];
}

export function formatOf({ unit }: MetricSummary): (value: number) => string {
  return FORMATS[unit];
}

export function figuresOf(summary: MetricSummary): string {
  const format = formatOf(summary);
  const figure = (name: "mean" | "p95" | "peak"): string | false =>
    summary[name] !== undefined && `${name} ${format(summary[name])}`;
  return dotted(figure("mean"), figure("p95"), figure("peak"));
}

export function subtitleOf({ resource, range, period, asOf }: Metrics): string {
  const isPast = period !== undefined && period.to !== asOf;
  return dotted(
    resource.type,
    resource.host && `on ${resource.host}`,
    resource.status,
    isPast ? `${timeOf(period.from)} to ${timeOf(period.to)}` : range && `last ${range}`,
  );
}
