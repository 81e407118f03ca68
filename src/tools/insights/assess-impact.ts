import { assessImpact, ImpactInput, ImpactResult, MAX_IMPACT_BYTES } from "../../fleet/answers/assess-impact.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const assessImpactTool = defineTool({
  ...INSIGHT,
  name: "assess_impact",
  description:
    "Can I reboot it, or take it away? For a node, host, store or guest: what stops, the reasons to wait (running or missing backups, local disks, degraded storage, peers down), and where its guests fit. One call covers all this.",
  pageBytes: MAX_IMPACT_BYTES,
  input: ImpactInput,
  output: ImpactResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => assessImpact(survey, args)) };
  },
});
