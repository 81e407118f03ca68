import type * as z from "zod";
import { asObject } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { fromManifest, withFallbacks } from "../from-manifest.ts";
import { execute, needsSending, report } from "./execution.ts";
import { type PinnedPlan, PLAN_HASH_FIELD, pinned, review } from "./review.ts";
import { targetOf } from "./target.ts";

export function executeAction(capability: Capability): Tool {
  const tool = fromManifest(capability);
  return defineTool<z.ZodObject, PinnedPlan>({
    ...tool,
    description: `${tool.description} Trust outcome, not success. If outcome.execution is "running", the same call again only reports; never plan it anew.`,
    risk: "confirm",
    runsOnce: true,
    input: withFallbacks(tool.input, PLAN_HASH_FIELD),
    async propose(args, call) {
      const actionId = String(args.actionId);
      if (await needsSending(actionId, call)) return review(args, call, "Run now");
      // This call only reports, so the user is not asked.
      return withResource(await report(actionId, call), actionId, call);
    },
    run: async (args, call, plan) =>
      withResource(await execute(capability, pinned(capability, args, plan), call), plan.actionId, call),
  });
}

/** Pulse's refusal of the request has no outcome, and is passed on untouched. */
async function withResource(answer: Answer, actionId: string, call: Call): Promise<Answer> {
  if (!answer.body.outcome && answer.body.error !== "outcome_unknown") return answer;
  return extend(answer, { resource: await targetOf(actionId, readAction(asObject(answer.body.audit)), call) });
}
