import type * as z from "zod";
import type { JsonObject } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { question, short } from "../../runtime/writes/question.ts";
import { label, stale } from "../../runtime/writes/seen-nodes.ts";
import { fromManifest } from "../from-manifest.ts";
import { checkedNode, writeToNode } from "./node-write.ts";

export function removeNode(capability: Capability): Tool {
  // The plan is the node that the question named.
  return defineTool<z.ZodObject, JsonObject | undefined>({
    ...fromManifest(capability),
    async propose(args, call) {
      const node = call.willAsk ? await checkedNode(capability, args, call) : undefined;
      const { name, type, host } = call.pulse.http.connection.secrets.maskArguments(node ?? {});
      const text = question(
        `Remove the node ${short(node ? name : args.nodeId)} from Pulse?`,
        node
          ? `Node: ${short(args.nodeId, 20)} (${short(type, 5)}) at ${short(host, 50)}`
          : "Node: unknown, as Pulse does not list it for this token",
        "Pulse stops monitoring it, and everything on it.",
        "Rollback: none; it must be added again with its credentials.",
      );
      return { question: text, plan: node && { name: node.name, host: node.host } };
    },
    async run(args, call, named) {
      const id = String(args.nodeId);
      // The ids may have shifted while the question was open, so the node is checked again.
      const node = await checkedNode(capability, args, call);
      if (named && (named.name !== node?.name || named.host !== node?.host))
        throw stale(id, `the user was asked about ${label(named)}, and it now means ${label(node)}`);
      // A client's own prompt shows only the id, so the user cannot tell that a retry would remove the next node.
      if (node && !named && call.runtime.settings.confirm !== "off") call.client.nodes.checkWasListed(id);
      // This throws only if the node was not removed. A removal whose answer was lost counts as made.
      const answer = await writeToNode(capability, args, node?.name, call);
      call.client.nodes.noteRemoved(id, call.arrivedAt);
      return answer;
    },
  });
}
