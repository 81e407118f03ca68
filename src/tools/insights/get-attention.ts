import { Attention, AttentionInput, getAttention } from "../../fleet/answers/get-attention.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";
import { attentionData } from "./view-data.ts";

export const getAttentionTool = defineTool({
  ...INSIGHT,
  name: "get_attention",
  description:
    "What is wrong now: the fleet's health problems, worst first: alerts, faults with no alert, backups, what runs out within a week, unreachable sources, Patrol findings. Start here. A resource includes what runs on it. What is in unchecked is not known to be well.",
  input: AttentionInput,
  output: Attention,
  view: "attention",
  alwaysLoad: true,
  async run(args, call) {
    const body = await call.pulse.fleet.answer(call, (survey) => getAttention(survey, args));
    return { body, viewData: () => attentionData(body) };
  },
});
