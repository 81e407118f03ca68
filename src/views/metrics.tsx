import type { JSX } from "preact";
import prettyBytes from "pretty-bytes";
import { forDisplay } from "../base/display.ts";
import type { Metric, MetricSummary } from "../fleet/answers/metric-summary.ts";
import type { Identity } from "../fleet/present/identity.ts";
import type { Metrics, MetricsData } from "../tools/insights/get-metrics.ts";
import { linesOf } from "./metrics-lines.ts";
import { Chart } from "./parts/chart.tsx";
import { Badge, Heading, Key, NotCovered, Notice, State, Unchecked } from "./parts/parts.tsx";
import { dotted, percent, timeOf } from "./words.ts";

export function MetricsView({ data }: { data: MetricsData }): JSX.Element {
  const { resource, parent, noData } = data;
  const metrics = Object.entries(data.metrics ?? {}) as [Metric, MetricSummary][];
  const roles = new Set(metrics.flatMap(([metric]) => linesOf(data, metric)).map(({ role }) => role));
  return (
    <>
      <Heading title={resource.name ?? "Unnamed"} asOf={data.asOf} />
      <div class="spread tally small muted">
        <span>
          {resource.staleFor && <Badge tone="warning">No reading for {resource.staleFor}</Badge>}{" "}
          {forDisplay(subtitleOf(data))}
        </span>
        <span>
          {roles.size > 1 && <Key of="main">{resource.name}</Key>}
          {roles.has("peak") && <Key of="peak">its peaks</Key>}
          {roles.has("beside") && <Key dashed>{parent?.name}</Key>}
        </span>
      </div>
      {metrics.length === 0 && <NothingToDraw data={data} />}
      <Unchecked gaps={data.unchecked} />
      <div class="cards">
        {metrics.map(([metric, summary]) => (
          <Card key={metric} metric={metric} summary={summary} data={data} />
        ))}
      </div>
      {metrics.length > 0 && noData && (
        <p class="muted small note">
          No data, which is not zero: {noData.map((metric) => titleOf(metric, resource)).join(", ")}.
        </p>
      )}
      {data.metrics && <Notice notice={data.notice} asFootnote />}
      <NotCovered limits={data.notCovered} />
    </>
  );
}

function NothingToDraw({ data: { metrics, noData, notice } }: { data: MetricsData }): JSX.Element {
  if (!metrics) return <State badge={["neutral", "Withheld"]}>{notice}</State>;
  if (!noData) return <State badge={["critical", "Its history could not be read"]} />;
  return (
    <State badge={["neutral", "Nothing to draw"]}>
      Pulse has no history in this range. That does not mean that the load is zero.
    </State>
  );
}

function Card({ metric, summary, data }: { metric: Metric; summary: MetricSummary; data: MetricsData }): JSX.Element {
  const title = titleOf(metric, data.resource);
  const format = formatOf(summary);
  const figures = figuresOf(summary);
  const lines = linesOf(data, metric);
  const times = lines.flatMap(({ samples }) => samples.map(([time]) => time));
  const { from = data.asOf, to = data.asOf } = data.period ?? {};
  const { diskPercent: fullest = 0 } = data.resource;
  return (
    <section class="card">
      <div class="spread">
        <h3>
          {title} {summary.trend !== "unknown" && <span class="muted small">{summary.trend.replace("_", " ")}</span>}
        </h3>{" "}
        {summary.now === undefined ? (
          <span class="muted">unknown now</span>
        ) : (
          <span>
            <span class="figure">{format(summary.now)}</span> <span class="muted small">now</span>
          </span>
        )}
      </div>
      <p class="muted small">{figures}</p>
      {metric === "disk" && fullest > (summary.now ?? 100) && (
        <p class="small">Its fullest filesystem is at {percent(fullest)}.</p>
      )}
      <Chart
        label={`${title}: ${figures}`}
        lines={lines}
        from={Math.min(Date.parse(from), ...times)}
        to={Math.max(Date.parse(to), ...times)}
        top={summary.unit === "percent" ? 100 : undefined}
        height={130}
        format={format}
      />
    </section>
  );
}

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

function figuresOf(summary: MetricSummary): string {
  const format = formatOf(summary);
  const figure = (name: "mean" | "p95" | "peak"): string | false =>
    summary[name] !== undefined && `${name} ${format(summary[name])}`;
  return dotted(figure("mean"), figure("p95"), figure("peak"));
}

function subtitleOf({ resource, range, period, asOf }: Metrics): string {
  const isPast = period !== undefined && period.to !== asOf;
  return dotted(
    resource.type,
    resource.host && `on ${resource.host}`,
    resource.status,
    isPast ? `${timeOf(period.from)} to ${timeOf(period.to)}` : range && `last ${range}`,
  );
}
