import { getMetrics, Metrics, MetricsInput } from "../../fleet/answers/get-metrics.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";
import type { MetricsData } from "./view-data.ts";

export const getMetricsTool = defineTool({
  ...INSIGHT,
  name: "get_metrics",
  description:
    "Why is it slow: a resource's load now, with mean, p95, peak, trend and a short series, beside its host's load.",
  buildsOn: ["get_resource_context"],
  input: MetricsInput,
  output: Metrics,
  view: "metrics",
  async run(args, call) {
    const {
      series = {},
      hostSeries,
      ...body
    } = await call.pulse.fleet.answer(call, (survey) => getMetrics(survey, args));
    return { body, viewData: (): MetricsData => ({ ...body, series, hostSeries }) };
  },
});
