import {
  ForecastInput,
  forecastStorage,
  StorageForecast,
  withoutCharts,
} from "../../fleet/answers/forecast-storage.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";
import { forecastData } from "./view-data.ts";

export const forecastStorageTool = defineTool({
  ...INSIGHT,
  name: "forecast_storage",
  description:
    "When will disk space run out? Which pool, datastore or host filesystem fills up first: days until its peak reaches 100%, soonest first, from the last 7 days. One with no date may still be nearly full.",
  input: ForecastInput,
  output: StorageForecast,
  view: "forecast",
  async run(args, call) {
    const forecast = await call.pulse.fleet.answer(call, (survey) => forecastStorage(survey, args));
    return { body: withoutCharts(forecast), viewData: () => forecastData(forecast) };
  },
});
