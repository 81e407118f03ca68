import { Attention, AttentionInput, getAttention } from "../../fleet/answers/get-attention.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";
import { attentionData } from "./view-data.ts";

export const getAttentionTool = defineTool({
  ...INSIGHT,
  name: "get_attention",
  description:
    "What is wrong now, worst first, one item a cause: alerts, faults with no alert, sources that Pulse cannot reach, Patrol findings. Start here. A resource includes what runs on it. What is in unchecked is not known to be well.",
  input: AttentionInput,
  output: Attention,
  view: "attention",
  async run(args, call) {
    const body = await call.pulse.fleet.answer(call, (survey) => getAttention(survey, args));
    return { body, viewData: () => attentionData(body) };
  },
});
