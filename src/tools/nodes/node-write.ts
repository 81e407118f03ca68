import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { rowsOf } from "../../pulse/http/response.ts";
import { fillPath } from "../../pulse/http/route.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, answerIfLost, extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { checkSpelling } from "../../runtime/writes/seen-nodes.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

const NODES_PATH = "/api/config/nodes";

export function isNodeWrite({ mode, path, pathNames }: Capability): boolean {
  return mode !== "read" && path.startsWith(NODES_PATH) && pathNames.includes("nodeId");
}

/**
 * A write to a node. A node's id is its position in a list, so this first checks that the id still means the same
 * node.
 */
export function nodeWrite(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      const node = await checkedNode(capability, args, call);
      const answer = await writeToNode(capability, args, node?.name, call);
      if (capability.name === "update_node" && !answer.failed) call.client.nodes.noteUpdated(String(args.nodeId), args);
      return answer;
    },
  });
}

/** Pulse's answer does not say which node it was, and an id is only a position in a list. */
export async function writeToNode(
  capability: Capability,
  args: JsonObject,
  nodeName: unknown,
  call: Call,
): Promise<Answer> {
  const answer = await callCapability(capability, args, call).catch(answerIfLost);
  const mayHaveWritten = !answer.failed || answer.body.error === "outcome_unknown";
  return nodeName && mayHaveWritten ? extend(answer, { nodeName }) : answer;
}

/** The node that `nodeId` means now, if the token can see it. Throws if the client meant another. */
export async function checkedNode(
  capability: Capability,
  args: JsonObject,
  call: Call,
): Promise<JsonObject | undefined> {
  const id = String(args.nodeId);
  fillPath(capability.path, args);
  checkSpelling(id);
  return call.client.nodes.check(id, call.arrivedAt, await currentNodes(call));
}

/** Returns `undefined` if the token may change nodes but may not list them. */
async function currentNodes({ pulse, signal }: Call): Promise<JsonObject[] | undefined> {
  try {
    const { value } = await pulse.http.read({ method: "GET", path: NODES_PATH }, { signal });
    return rowsOf(value, "nodes");
  } catch (error) {
    if (toFailure(error).code === "missing_scope") return undefined;
    throw error;
  }
}
