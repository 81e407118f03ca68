// What the charts draw. Each is its tool's own answer, and so withholds the same, but unpaged and with its series.
import type { Line } from "../../fleet/answers/chart.ts";
import type { ChartedForecast } from "../../fleet/answers/forecast-storage.ts";
import type { Attention } from "../../fleet/answers/get-attention.ts";
import type { Metrics, MetricsCharts } from "../../fleet/answers/get-metrics.ts";
import { bySeverity } from "../../fleet/problems/severity.ts";

/** A client keeps this with the conversation, so it is limited too. */
const MAX_ROWS = 200;

export type AttentionData = Attention;

export interface ForecastData extends ChartedForecast {
  total: number;
}

export interface MetricsData extends Metrics, MetricsCharts {
  series: Record<string, Line>;
}

export function attentionData(attention: Attention): AttentionData {
  return { ...attention, items: attention.items.slice(0, MAX_ROWS) };
}

/** The worst come first, so that a store that is nearly full and has no date stands above one that has years. */
export function forecastData(forecast: ChartedForecast): ForecastData {
  return {
    ...forecast,
    total: forecast.stores.length,
    stores: forecast.stores.toSorted(bySeverity).slice(0, MAX_ROWS),
  };
}
