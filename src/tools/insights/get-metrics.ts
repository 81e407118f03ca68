import { getMetrics, Metrics, MetricsInput } from "../../fleet/answers/get-metrics.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";
import type { MetricsData } from "./view-data.ts";

export const getMetricsTool = defineTool({
  ...INSIGHT,
  name: "get_metrics",
  description:
    "CPU, memory, disk and network usage of a resource and its host over time: mean, peak and when, trend, series. For why, use diagnose.",
  buildsOn: ["get_resource_context"],
  input: MetricsInput,
  output: Metrics,
  view: "metrics",
  async run(args, call) {
    const answer = await call.pulse.fleet.answer(call, (survey) => getMetrics(survey, args));
    const { series = {}, buckets, hostSeries, hostBuckets, hostHistory, ...body } = answer;
    return { body, viewData: (): MetricsData => ({ ...body, series, buckets, hostSeries, hostBuckets, hostHistory }) };
  },
});
