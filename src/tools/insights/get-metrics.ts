import * as z from "zod";
import { METRICS, readMetrics } from "../../fleet/metrics.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId } from "./common.ts";
import { metricsData } from "./view-data.ts";

export const getMetrics = defineTool({
  ...INSIGHT,
  name: "get_metrics",
  description:
    "Why is it slow: a resource's load now, with mean, p95, peak, trend and a short series, beside its host's load.",
  buildsOn: ["get_resource_context"],
  input: z.object({
    resourceId,
    range: z.string().optional().describe("Such as 1h (default), 24h or 7d. More needs a Pulse licence."),
    metrics: z.array(z.enum(METRICS)).optional(),
  }),
  view: "metrics",
  async run(args, { pulse, signal }) {
    const found = await readMetrics(await pulse.fleet.survey(signal), args);
    return { body: { ...found.summary }, viewData: () => metricsData(found) };
  },
});
