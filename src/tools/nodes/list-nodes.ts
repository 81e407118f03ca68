import { asObjects } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

export function listNodes(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      const answer = await callCapability(capability, args, call);
      if (answer.failed) return answer;
      const onDelivered = (): void =>
        call.client.nodes.noteListed(asObjects(answer.body.items), call.clock.monotonic());
      return { ...answer, onDelivered };
    },
  });
}
