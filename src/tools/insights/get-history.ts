import * as z from "zod";
import { whatChanged } from "../../fleet/past.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId, since } from "./common.ts";

export const getHistory = defineTool({
  ...INSIGHT,
  name: "get_history",
  description: "What changed: alerts that began or ended, how often each flapped, and state changes.",
  input: z.object({ since, resourceId: resourceId.optional() }),
  async run(args, { pulse, signal }) {
    return { body: { ...(await whatChanged(await pulse.fleet.survey(signal), args)) } };
  },
});
