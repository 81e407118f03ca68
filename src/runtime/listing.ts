import type { JsonObject } from "../base/json.ts";
import type { Capability } from "../pulse/manifest/manifest.ts";
import { titleOf } from "../pulse/manifest/parse-manifest.ts";
import { advertiseOutput } from "../schema/listing.ts";
import type { Parameters } from "../schema/parameters.ts";
import type { Tool } from "./tool.ts";

/** A tool as `tools/list` shows it. */
export function listingOf(tool: Tool, parameters: Parameters, withMeta: boolean): JsonObject {
  const { name, risk, capability, outputSchema } = tool;
  const read = risk === "read";
  const meta = {
    ...(withMeta && capability && { "pulse.capability": metaOf(capability) }),
    ...(tool.alwaysLoad && { "anthropic/alwaysLoad": true }),
  };
  return {
    name,
    title: tool.title ?? titleOf(name),
    description: [tool.description, ...parameters.rules].join(" "),
    inputSchema: parameters.listing,
    outputSchema: outputSchema && advertiseOutput(outputSchema),
    annotations: {
      readOnlyHint: read,
      destructiveHint: !read && risk !== "mixed",
      idempotentHint: read,
      openWorldHint: true,
    },
    _meta: Object.keys(meta).length > 0 ? meta : undefined,
  };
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
