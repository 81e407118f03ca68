import { toFailure } from "../../base/failure.ts";
import { isNamed, nameContains } from "../../fleet/model/names.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { NOT_SET, resolveOrOrphan } from "./record.ts";

export function getOperatorState(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      const { resourceId, name, notFound } = await resolveOrOrphan(capability, args.resourceId, false, call);
      const answer = await callCapability(capability, { ...args, resourceId }, call).catch((error) => {
        throw notFound && toFailure(error).code === NOT_SET ? notFound : error;
      });
      // Part of a name may match a resource that was not meant, and Pulse's record has no name. So the name is added.
      const given = String(args.resourceId);
      const isPartialMatch = given !== resourceId && nameContains(name, given) && !isNamed(name, given);
      return isPartialMatch ? extend(answer, { resourceName: name }) : answer;
    },
  });
}
