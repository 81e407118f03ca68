import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import type { Answer } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

export function planAction(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    // Planning runs nothing, so the user is asked later, when the plan is approved.
    risk: "write",
    run: async (args, call) =>
      makePlan(capability, { ...args, resourceId: await targetOf(String(args.resourceId), call) }, call),
  });
}

/**
 * Turns a name into the canonical id, which is all that Pulse plans for. If the token may plan but may not
 * look a name up, the text goes to Pulse as it was given.
 */
export async function targetOf(given: string, { pulse, signal }: Call): Promise<string> {
  if (isCanonicalId(given)) return given;
  try {
    return (await pulse.fleet.resolve(given, { signal, exact: true })).id;
  } catch (error) {
    if (toFailure(error).code === "missing_scope") return given;
    throw error;
  }
}

export async function makePlan(capability: Capability, request: JsonObject, call: Call): Promise<Answer> {
  const { actions } = call.pulse;
  const answer = await callCapability(capability, request, call);
  // For a repeated request Pulse returns the first plan, which may have had other parameters. So the first note stays.
  if (!actions.recall(String(answer.body.actionId)))
    actions.note(readAction({ id: answer.body.actionId, request, plan: answer.body }));
  return answer;
}
