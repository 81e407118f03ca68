import { toFailure } from "../../base/failure.ts";
import { asText } from "../../base/json.ts";
import { isClusterTakenForCeph, type Resolved } from "../../fleet/model/names.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import type { Answer } from "../../runtime/result.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

/**
 * A tool that reads one resource. Pulse accepts ids and some names itself, so the adapter resolves a name only after
 * Pulse has failed to find it, or has taken a cluster's name for its Ceph row.
 */
export function byName(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      const given = String(args.resourceId);
      const resolve = (): Promise<Resolved> => call.pulse.fleet.resolve(given, { signal: call.signal, exact: false });
      const callWith = ({ id }: Resolved): Promise<Answer> =>
        callCapability(capability, { ...args, resourceId: id }, call);
      let answer: Answer;
      try {
        answer = await callCapability(capability, args, call);
      } catch (error) {
        if (toFailure(error).code !== "resource_not_found" || isCanonicalId(given)) throw error;
        const resolved = await resolve().catch((doubt) => {
          // Only a list of candidates says more than Pulse's own error does.
          throw toFailure(doubt).code === "ambiguous_resource" ? doubt : error;
        });
        return callWith(resolved);
      }
      return isAboutCephInstead(answer, given) ? callWith(await resolve()) : answer;
    },
  });
}

function isAboutCephInstead({ body }: Answer, given: string): boolean {
  const id = asText(body.canonicalId);
  return id !== undefined && isClusterTakenForCeph({ id, name: asText(body.resourceName) }, given);
}
