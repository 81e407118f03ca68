import * as z from "zod";
import { storageOutlook } from "../../fleet/forecast/outlook.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId } from "./common.ts";
import { forecastData } from "./view-data.ts";

export const forecastStorage = defineTool({
  ...INSIGHT,
  name: "forecast_storage",
  description:
    "Which store or host filesystem fills up first: days until its peak reaches 100%, soonest first, from the last 7 days. One with no date may still be nearly full.",
  input: z.object({ resourceId: resourceId.optional() }),
  view: "forecast",
  async run(args, { pulse, signal }) {
    const found = await storageOutlook(await pulse.fleet.survey(signal), args.resourceId);
    return { body: { ...found.outlook }, viewData: () => forecastData(found) };
  },
});
