import { toFailure } from "../../base/failure.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

/**
 * A tool that reads one resource. Pulse accepts ids and some names itself, so the adapter resolves a name only after
 * Pulse has failed to find it.
 */
export function byName(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      try {
        return await callCapability(capability, args, call);
      } catch (error) {
        const given = String(args.resourceId);
        if (toFailure(error).code !== "resource_not_found" || isCanonicalId(given)) throw error;
        const { id } = await call.pulse.fleet.resolve(given, { signal: call.signal, exact: false }).catch((doubt) => {
          // Only a list of candidates says more than Pulse's own error does.
          throw toFailure(doubt).code === "ambiguous_resource" ? doubt : error;
        });
        return callCapability(capability, { ...args, resourceId: id }, call);
      }
    },
  });
}
