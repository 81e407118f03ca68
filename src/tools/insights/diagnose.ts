import { DiagnoseInput, Diagnosis, diagnose, MAX_DIAGNOSIS_BYTES } from "../../fleet/answers/diagnose.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const diagnoseTool = defineTool({
  ...INSIGHT,
  name: "diagnose",
  description:
    "Why is, or was, a VM, container or host slow or down? Why did it crash? Finds the causes, best first, with times and figures: a noisy neighbour, a backup, its own limit, a memory leak or kill, a restart, its host. Empty causes is a full answer.",
  pageBytes: MAX_DIAGNOSIS_BYTES,
  input: DiagnoseInput,
  output: Diagnosis,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => diagnose(survey, args)) };
  },
});
