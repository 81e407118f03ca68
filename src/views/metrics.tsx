import type { JSX } from "preact";
import prettyBytes from "pretty-bytes";
import { parseDuration } from "../base/time.ts";
import type { Metric, MetricSummary } from "../fleet/series/summary.ts";
import type { MetricsData } from "../tools/insights/view-data.ts";
import { Chart, type ChartProps, withGaps } from "./parts/chart.tsx";
import { Badge, Heading, Key, State, Unchecked } from "./parts/parts.tsx";
import { dotted, percent } from "./words.ts";

const TITLES: Record<Metric, string> = {
  cpu: "CPU",
  memory: "Memory",
  disk: "Disk",
  diskread: "Disk reads",
  diskwrite: "Disk writes",
  netin: "Network in",
  netout: "Network out",
  temperature: "Temperature",
};
const FORMATS: Record<string, (value: number) => string> = {
  percent,
  celsius: (value) => `${Math.round(value)} °C`,
};
const perSecond = (bytes: number): string => `${prettyBytes(Math.round(bytes))}/s`;

export function MetricsView({ data }: { data: MetricsData }): JSX.Element {
  const { resource, parent, range, period, noData, hostSeries } = data;
  const metrics = Object.entries(data.metrics ?? {}) as [Metric, MetricSummary][];
  const hasHostLine = Object.values(hostSeries ?? {}).some((series) => series.length > 1);
  return (
    <>
      <Heading title={resource.name} asOf={data.asOf} />
      <div class="spread tally small muted">
        <span>
          {resource.staleFor && <Badge tone="warning">No reading for {resource.staleFor}</Badge>}{" "}
          {dotted(
            resource.type,
            resource.host && `on ${resource.host}`,
            resource.status,
            range && (period && period.to !== data.asOf ? `${range} up to ${period.to}` : `last ${range}`),
            parent && metrics.length > 0 && !hasHostLine && "no history of its host",
          )}
        </span>
        {hasHostLine && (
          <span>
            <Key main>{resource.name}</Key>
            <Key dashed>{parent?.name}</Key>
          </span>
        )}
      </div>
      <Unchecked gaps={data.unchecked} />
      <div class="cards">
        {metrics.map(([metric, summary]) => (
          <Card key={metric} metric={metric} summary={summary} data={data} />
        ))}
      </div>
      {metrics.length === 0 ? (
        <State badge={["neutral", "Nothing to draw"]}>
          {noData ? "Pulse has no history in this range. That does not mean that the load is zero." : data.notice}
        </State>
      ) : (
        noData && (
          <p class="muted small note">
            No data, which is not zero: {noData.map((metric) => TITLES[metric]).join(", ")}.
          </p>
        )
      )}
    </>
  );
}

function Card({ metric, summary, data }: { metric: Metric; summary: MetricSummary; data: MetricsData }): JSX.Element {
  const format = FORMATS[summary.unit] ?? perSecond;
  const figure = (name: "mean" | "p95" | "peak"): string | false =>
    summary[name] !== undefined && `${name} ${format(summary[name])}`;
  const own = data.series[metric] ?? [];
  const lines: ChartProps["lines"] = [
    { name: data.resource.name ?? "", role: "main", samples: withGaps(own) },
    { name: data.parent?.name ?? "", role: "beside", samples: withGaps(data.hostSeries?.[metric] ?? []) },
  ];
  const end = Date.parse(data.period?.to ?? data.asOf ?? "");
  const figures = dotted(figure("mean"), figure("p95"), figure("peak"));
  const { diskPercent: fullest = 0 } = data.resource;
  return (
    <section class="card">
      <div class="spread">
        <h3>
          {TITLES[metric]} {summary.trend !== "unknown" && <span class="muted small">{summary.trend}</span>}
        </h3>{" "}
        {summary.now === undefined ? (
          <span class="muted">unknown now</span>
        ) : (
          <span class="figure">{format(summary.now)}</span>
        )}
      </div>
      <p class="muted small">{figures}</p>
      {metric === "disk" && fullest > (summary.now ?? 100) && (
        <p class="small">Another filesystem is at {percent(fullest)}.</p>
      )}
      <Chart
        label={`${TITLES[metric]}: ${figures}`}
        lines={lines.filter(({ samples }) => samples.length > 1)}
        from={Math.min(end - (parseDuration(data.range ?? "") ?? 0), own[0]?.[0] ?? end)}
        to={Math.max(end, own.at(-1)?.[0] ?? end)}
        top={summary.unit === "percent" ? 100 : undefined}
        height={130}
        format={format}
      />
    </section>
  );
}
