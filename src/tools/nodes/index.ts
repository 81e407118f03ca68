import { Failure, toFailure } from "../../base/failure.ts";
import { asObjects, type JsonObject } from "../../base/json.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import type { Answer } from "../../runtime/result.ts";
import { callCapability, capabilityTool } from "../capability-tool.ts";
import { question } from "../question.ts";
import type { Tool, ToolFamily } from "../tool.ts";
import { checkSpelling, NodeIds } from "./node-ids.ts";

const NODES_PATH = "/api/config/nodes";

/** Guards every write to a node against an id that has shifted, and asks before a removal. */
export function nodeTools(client: PulseClient): ToolFamily {
  const ids = new NodeIds();

  /** `undefined` for a token that may write nodes but not list them. */
  async function currentNodes(signal: AbortSignal): Promise<JsonObject[] | undefined> {
    try {
      const { value } = await client.read({ method: "GET", path: NODES_PATH }, { signal });
      if (value === null || Array.isArray(value)) return asObjects(value);
      throw new Failure(
        "unexpected_response",
        "Pulse's node list is not a list, so the id could not be checked. Nothing was sent.",
      );
    } catch (error) {
      if (toFailure(error).code === "missing_scope") return undefined;
      throw error;
    }
  }

  function listTool(capability: Capability): Tool {
    return {
      ...capabilityTool(client, capability),
      async run(args, { signal }) {
        const answer = await callCapability(client, capability, args, { signal });
        if (!signal.aborted) ids.noteListed(asObjects(answer.body.items));
        return answer;
      },
    };
  }

  function writeTool(capability: Capability): Tool {
    const tool = capabilityTool(client, capability);
    const removes = capability.method === "DELETE";
    const seenAtArrival = new WeakMap<JsonObject, JsonObject[] | undefined>();
    return {
      ...tool,
      adapt(args) {
        seenAtArrival.set(args, ids.snapshot());
        return args;
      },
      async run(args, { signal, willAsk }) {
        const id = String(args.nodeId);
        fillPath(capability.path, args);
        checkSpelling(id);
        let seen = seenAtArrival.get(args);
        const check = async (): Promise<JsonObject | undefined> => {
          const node = ids.check(id, seen, await currentNodes(signal));
          seen ??= ids.snapshot();
          return node;
        };
        const send = async (): Promise<Answer> => {
          await check();
          try {
            const answer = await callCapability(client, capability, args, { signal });
            if (removes) ids.noteRemoved(id);
            else if (capability.name === "update_node" && !answer.failed) ids.noteUpdated(id, args);
            return answer;
          } catch (error) {
            if (removes && toFailure(error).code === "outcome_unknown") ids.noteRemoved(id);
            throw error;
          }
        };
        if (!removes) return send();
        // The id is checked again after the answer: the list can shift while the user reads.
        return { question: removalQuestion(id, willAsk ? await check() : undefined), proceed: send };
      },
    };
  }

  return (manifest) => {
    const list = findCapability(manifest, "list_nodes");
    const writes = manifest.capabilities.filter(
      ({ mode, path, pathNames }) => mode !== "read" && path.startsWith(NODES_PATH) && pathNames.includes("nodeId"),
    );
    return [...(list ? [listTool(list)] : []), ...writes.map(writeTool)];
  };
}

function removalQuestion(id: string, node: JsonObject | undefined): string {
  return question("Remove this node from Pulse?", {
    Node: node ? `${node.name} (${node.type})` : "unknown: Pulse does not list it for this token",
    Host: node?.host,
    Id: id,
    Effect: "Pulse stops monitoring it and everything on it",
    Rollback: "none; it must be added again with its credentials",
  });
}
