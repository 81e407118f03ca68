import { toFailure } from "../../base/failure.ts";
import { isNamed, nameContains } from "../../fleet/names.ts";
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
      // The record has no name, and part of a name may have matched what was not meant.
      const given = String(args.resourceId);
      return given !== resourceId && nameContains(name, given) && !isNamed(name, given)
        ? extend(answer, { resourceName: name })
        : answer;
    },
  });
}
