import type * as z from "zod";
import { asObject } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { fromManifest, withFallbacks } from "../from-manifest.ts";
import { checkExecution, ranInVain } from "./check-after.ts";
import { execute, needsSending, report } from "./execution.ts";
import { asError } from "./execution-answer.ts";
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
      return completed(await report(actionId, call), actionId, call);
    },
    run: async (args, call, plan) =>
      completed(await execute(capability, pinned(capability, args, plan), call), plan.actionId, call),
  });
}

/** Adds the resource and its reading after the action. Pulse's refusal of the request has no outcome, and is passed on untouched. */
async function completed(answer: Answer, actionId: string, call: Call): Promise<Answer> {
  if (!answer.body.outcome && answer.body.error !== "outcome_unknown") return answer;
  const resource = await targetOf(actionId, readAction(asObject(answer.body.audit)), call);
  const checked = await checkExecution(answer, call);
  const whole = extend(answer, { resource, ...checked });
  return checked && ranInVain(checked) ? asError(whole, "verification_failed", checked.outcome) : whole;
}
