import { getHistory, History, HistoryInput } from "../../fleet/answers/get-history.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const getHistoryTool = defineTool({
  ...INSIGHT,
  name: "get_history",
  description: "What changed: alerts that began or ended, how often each flapped, and state changes.",
  input: HistoryInput,
  output: History,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getHistory(survey, args)) };
  },
});
