import { toFailure } from "../../base/failure.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { NOT_SET, resolveOrOrphan } from "./record.ts";

export function getOperatorState(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      const { resourceId, notFound } = await resolveOrOrphan(capability, args.resourceId, false, call);
      return callCapability(capability, { ...args, resourceId }, call).catch((error) => {
        throw notFound && toFailure(error).code === NOT_SET ? notFound : error;
      });
    },
  });
}
