import type * as z from "zod";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { fromManifest, withFallbacks } from "../from-manifest.ts";
import { execute } from "./execution.ts";
import { type PinnedPlan, PLAN_HASH_FIELD, pinned, review } from "./review.ts";

export function executeAction(capability: Capability): Tool {
  const tool = fromManifest(capability);
  return defineTool<z.ZodObject, PinnedPlan>({
    ...tool,
    description: `${tool.description} Trust outcome, not success. If outcome.execution is "running", follow it with get_action; never repeat this call.`,
    risk: "confirm",
    input: withFallbacks(tool.input, PLAN_HASH_FIELD),
    // If the action has already been sent, this call only reports on it, so the user is not asked.
    propose: (args, call) =>
      call.pulse.executions.open.get(String(args.actionId))
        ? execute(capability, args, call)
        : review(args, call, "Run now"),
    run: (args, call, plan) => execute(capability, pinned(capability, args, plan), call),
  });
}
