// What the charts draw. Each is its tool's own answer, and so withholds the same, but unpaged and with its series.
import type { Attention } from "../../fleet/attention.ts";
import type { Outlook, StorageOutlook, StoreRow } from "../../fleet/forecast/outlook.ts";
import type { History } from "../../fleet/history.ts";
import type { Metrics, MetricsSummary } from "../../fleet/metrics.ts";

/** A client keeps this with the conversation, so it is limited too. */
const MAX_ROWS = 200;

/** Times and values, oldest first. */
export type Series = [number, number][];

export type AttentionData = Attention;

export interface ForecastData extends Outlook {
  total: number;
  stores: (StoreRow & { history?: Series })[];
}

export interface MetricsData extends MetricsSummary {
  series: Record<string, Series>;
  /** Absent if there is no host, or its history could not be read. */
  hostSeries: Record<string, Series> | undefined;
}

export function attentionData(attention: Attention): AttentionData {
  return { ...attention, items: attention.items.slice(0, MAX_ROWS) };
}

export function forecastData({ outlook, histories }: StorageOutlook): ForecastData {
  const stores = outlook.stores.slice(0, MAX_ROWS).map((row) => {
    const levels = histories.get(row) ?? [];
    return levels.length > 1 ? { ...row, history: levels.map(({ time, percent }) => sample(time, percent)) } : row;
  });
  return { ...outlook, total: outlook.stores.length, stores };
}

export async function metricsData({ summary, history, hostHistory }: Metrics): Promise<MetricsData> {
  const metrics = Object.keys(summary.metrics ?? {});
  const seriesOf = (source: History | undefined): Record<string, Series> =>
    Object.fromEntries(
      metrics.map((metric) => [
        metric,
        (source?.series.get(metric) ?? []).map(({ time, value }) => sample(time, value)),
      ]),
    );
  const host = metrics.length > 0 ? await hostHistory() : undefined;
  return { ...summary, series: seriesOf(history), hostSeries: host && seriesOf(host) };
}

function sample(time: number, value: number): [number, number] {
  return [Math.round(time), Number(value.toFixed(2))];
}
