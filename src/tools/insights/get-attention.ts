import * as z from "zod";
import { attention } from "../../fleet/attention.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId } from "./common.ts";
import { attentionData } from "./view-data.ts";

export const getAttention = defineTool({
  ...INSIGHT,
  name: "get_attention",
  description:
    "What is wrong now, worst first, one item a cause: alerts, faults with no alert, sources that Pulse cannot reach, Patrol findings. Start here. A resource includes what runs on it. What is in unchecked is not known to be well.",
  input: z.object({ resourceId: resourceId.optional() }),
  view: "attention",
  async run(args, { pulse, signal }) {
    const found = await attention(await pulse.fleet.survey(signal), args.resourceId);
    return { body: { ...found }, viewData: () => attentionData(found) };
  },
});
