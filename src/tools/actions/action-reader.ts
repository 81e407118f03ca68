import type * as z from "zod";
import { READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { findCapability, type Manifest } from "../../pulse/manifest/manifest.ts";
import type { Tool } from "../../runtime/tool.ts";
import { fromManifest, withFallbacks } from "../from-manifest.ts";

/**
 * The adapter's tools that read actions stand in for Pulse's of the same name, because they add the outcome. Where the
 * manifest has such a capability, this makes the adapter's tool accept its scope and its arguments too.
 */
export function inPlaceOfPulses(tool: Tool, manifest: Manifest | undefined): Tool {
  const capability = findCapability(manifest, tool.name);
  if (!capability) return tool;
  return {
    ...tool,
    buildsOn: [capability.name],
    scopes: [capability.scope && [...new Set([capability.scope, READ_ACTIONS_SCOPE])]],
    input: withFallbacks(fromManifest(capability).input, tool.input.shape as z.ZodRawShape),
  };
}
