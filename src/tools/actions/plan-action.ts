import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import type { Answer } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

export function planAction(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    // A plan runs nothing: the yes is for its approval.
    risk: "write",
    run: async (args, call) =>
      makePlan(capability, { ...args, resourceId: await targetOf(String(args.resourceId), call) }, call),
  });
}

/** Pulse plans only for a canonical id. A token that may plan need not be able to look a name up. */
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
  // A repeated plan gives the first one back, which may have been made with other parameters.
  if (!actions.recall(String(answer.body.actionId)))
    actions.note({ id: answer.body.actionId, request, plan: answer.body });
  return answer;
}
