import { asObject, type JsonObject } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { resolveTarget, type Target, targetOf } from "./target.ts";

/** Planning runs nothing, so the user is asked later, when the plan is approved. */
const ONLY_PLANS = { risk: "write", needsYes: undefined } as const;

export function planAction(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    ...ONLY_PLANS,
    async run(args, call) {
      const resource = await resolveTarget(String(args.resourceId), call);
      return extend(await makePlan(capability, args, resource, call), { resource });
    },
  });
}

export async function makePlan(
  capability: Capability,
  args: JsonObject,
  resource: Target,
  call: Call,
): Promise<Answer> {
  const { actions } = call.pulse;
  const request = { ...args, resourceId: resource.id };
  const answer = await callCapability(capability, request, call);
  // For a repeated request Pulse returns the first plan, which may have had other parameters. So the first note stays.
  if (!actions.recall(String(answer.body.actionId)))
    actions.note(readAction({ id: answer.body.actionId, request, resource, plan: answer.body }));
  return answer;
}

/** Makes a new plan in place of one that has expired or drifted. */
export function refreshAction(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    ...ONLY_PLANS,
    async run(args, call) {
      const answer = await callCapability(capability, args, call);
      const record = readAction(asObject(answer.body.audit));
      if (!record.id) return answer;
      call.pulse.actions.note(record);
      return extend(answer, { actionId: record.id, resource: await targetOf(record.id, record, call) });
    },
  });
}
