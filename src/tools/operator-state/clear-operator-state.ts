import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { fromManifest } from "../from-manifest.ts";
import { overwrite, READ_SCOPE, readStored, resolveOrOrphan } from "./record.ts";

export function clearOperatorState(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    description: `${capability.description} Returns the removed record as previous, which is null if there was none.`,
    scopes: [capability.scope, READ_SCOPE],
    async run(args, call) {
      const { resourceId, name, notFound } = await resolveOrOrphan(capability, args.resourceId, true, call);
      const previous = await readStored(capability, resourceId, call);
      if (notFound && !previous) throw notFound;
      return overwrite(capability, { ...args, resourceId }, { previous, resourceName: name }, call);
    },
  });
}
