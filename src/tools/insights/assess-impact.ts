import { assessImpact, ImpactInput, ImpactResult, MAX_IMPACT_BYTES } from "../../fleet/answers/assess-impact.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const assessImpactTool = defineTool({
  ...INSIGHT,
  name: "assess_impact",
  description:
    "Is it safe to reboot, restart or shut down a host, store, VM or container? Changes nothing. Says what stops, reasons to wait (backups, local disks, storage, peers), and where its guests fit.",
  pageBytes: MAX_IMPACT_BYTES,
  input: ImpactInput,
  output: ImpactResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => assessImpact(survey, args)) };
  },
});
