import { toFailure } from "../../base/failure.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

/** A read of one resource. Pulse takes ids and some names itself, so the resolver is asked only about the rest. */
export function byName(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    run: (args, call) =>
      callCapability(capability, args, call).catch(async (error) => {
        const given = String(args.resourceId);
        if (toFailure(error).code !== "resource_not_found" || isCanonicalId(given)) throw error;
        const { id } = await call.pulse.fleet.resolve(given, { signal: call.signal, exact: false }).catch((doubt) => {
          throw toFailure(doubt).code === "ambiguous_resource" ? doubt : error;
        });
        return callCapability(capability, { ...args, resourceId: id }, call);
      }),
  });
}
