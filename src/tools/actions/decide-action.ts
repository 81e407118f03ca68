import type * as z from "zod";
import { asObject } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest, withFallbacks } from "../from-manifest.ts";
import { type PinnedPlan, PLAN_HASH_FIELD, pinned, review } from "./review.ts";
import { targetOf } from "./target.ts";

export function decideAction(capability: Capability): Tool {
  const tool = fromManifest(capability);
  return defineTool<z.ZodObject, PinnedPlan>({
    ...tool,
    risk: "confirm",
    input: withFallbacks(tool.input, PLAN_HASH_FIELD),
    propose: (args, call) => review(args, call, args.outcome === "rejected" ? undefined : "Approve and run"),
    async run(args, call, plan) {
      const answer = await callCapability(capability, pinned(capability, args, plan), call);
      const record = readAction(asObject(answer.body.audit));
      call.pulse.actions.note(record);
      return extend(answer, { resource: await targetOf(plan.actionId, record, call) });
    },
  });
}
