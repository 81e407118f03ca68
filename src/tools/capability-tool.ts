import { asObject, type JsonObject, parseJson } from "../base/json.ts";
import { redact, secretsIn } from "../base/secrets.ts";
import type { CallOptions, PulseClient } from "../pulse/http/client.ts";
import type { Capability } from "../pulse/manifest/manifest.ts";
import { toRequest } from "../pulse/manifest/request.ts";
import { type Answer, answerOf } from "../runtime/result.ts";
import { capabilitySchema } from "../schema/capability-schema.ts";
import type { Tool } from "./tool.ts";

/** The tool of a capability that needs no special care, which includes any that Pulse adds later. */
export function capabilityTool(client: PulseClient, capability: Capability): Tool {
  const { name, title, description, category, mode, scope, outputSchema } = capability;
  return {
    name,
    title,
    description,
    category,
    mode,
    scopes: [scope],
    inputSchema: capabilitySchema(capability),
    outputSchema,
    pathNames: capability.pathNames,
    meta: metaOf(capability),
    run: (args, { signal }) => callCapability(client, capability, args, { signal }),
  };
}

export async function callCapability(
  client: PulseClient,
  capability: Capability,
  args: JsonObject,
  options: CallOptions,
): Promise<Answer> {
  const request = toRequest(capability, args);
  if (capability.mode === "read") return answerOf(await client.read(request, options));
  const answer = answerOf(await client.write(request, options));
  // Some of Pulse's routes may report a failure under a 2xx.
  if (answer.body.success !== false && answer.body.status !== "error") return answer;
  const text = redact(answer.text ?? "", secretsIn(args));
  return { body: asObject(parseJson(text)), text, failed: true };
}

function metaOf(capability: Capability): JsonObject {
  const { name, category, scope, method, path, mode, approvalPolicy, errorCodes, requestBodyShape, responseShape } =
    capability;
  return {
    name,
    category,
    scope,
    route: { method, path },
    governance: { actionMode: mode, approvalPolicy, approvalSummary: approvalSummary(capability) },
    requestBodyShape,
    responseShape,
    errorCodes: errorCodes.length > 0 ? errorCodes : undefined,
  };
}

function approvalSummary({ mode, approvalPolicy }: Capability): string {
  if (approvalPolicy === "action_plan") return "runs only as part of an approved action plan";
  if (approvalPolicy !== "scope_only") return `governed by the policy ${approvalPolicy}`;
  return mode === "read" ? "needs no approval" : "needs only the token's scope";
}
