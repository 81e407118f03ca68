import { getHistory, History, HistoryInput } from "../../fleet/answers/get-history.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const getHistoryTool = defineTool({
  ...INSIGHT,
  name: "get_history",
  description:
    "What happened or changed overnight or last week, and which past alerts mattered: how long each lasted, which recur or are noise, and state changes.",
  input: HistoryInput,
  output: History,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getHistory(survey, args)) };
  },
});
