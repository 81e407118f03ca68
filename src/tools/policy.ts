import { Failure } from "../base/failure.ts";
import { scopeAdvice } from "../pulse/http/response.ts";
import type { Manifest } from "../pulse/manifest/manifest.ts";
import { allowsScope } from "../pulse/manifest/scopes.ts";
import type { Tool } from "./tool.ts";

export interface Policy {
  readOnly: boolean;
  /** Manifest categories, or `undefined` for all. */
  toolsets: string[] | undefined;
}

export interface Exclusion {
  reason: string;
  /** What a call to the tool is answered with. */
  failure: Failure;
}

/** Why a tool is neither listed nor run, if it is not. */
export function exclusionOf(tool: Tool, policy: Policy, scopes: string[] | undefined): Exclusion | undefined {
  const switchedOff = (reason: string): Exclusion => ({
    reason,
    failure: new Failure("unknown_tool", `The tool ${tool.name} is not available: ${reason}.`),
  });
  if (policy.readOnly && tool.mode !== "read") return switchedOff("--read-only is set");
  if (policy.toolsets && !policy.toolsets.includes(tool.category)) {
    return switchedOff(`--toolsets leaves out ${tool.category}`);
  }
  const requiredScope = tool.scopes.find((scope) => !allowsScope(scopes, scope));
  if (requiredScope === undefined) return undefined;
  return {
    reason: `the token lacks the scope ${requiredScope}`,
    failure: new Failure("missing_scope", scopeAdvice([requiredScope]), { details: { requiredScope } }),
  };
}

export function unknownToolsets(manifest: Manifest, toolsets: string[] = []): string[] {
  const categories = [...new Set(manifest.capabilities.map(({ category }) => category))];
  return toolsets
    .filter((name) => !categories.includes(name))
    .map((name) => `--toolsets names "${name}", which is no category of this Pulse. It has: ${categories.join(", ")}.`);
}
