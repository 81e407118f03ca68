import { asObject } from "../../base/json.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import type { ResourceDirectory } from "../../pulse/resource-directory.ts";
import type { Answer } from "../../runtime/result.ts";
import { withProperties } from "../../schema/capability-schema.ts";
import { callCapability, capabilityTool } from "../capability-tool.ts";
import type { Tool, ToolFamily } from "../tool.ts";
import { ActionBook } from "./action-book.ts";
import { Executor } from "./executor.ts";
import { actionReadTools } from "./read-tools.ts";
import { PLAN_HASH_FIELD, PlanReviewer } from "./review.ts";

/** Plan, decide and execute, with the user's consent to one plan and an honest outcome. */
export function actionTools(client: PulseClient, directory: ResourceDirectory): ToolFamily {
  const book = new ActionBook(client);
  const reviewer = new PlanReviewer(book, directory);
  const executor = new Executor(client, book);

  function planTool(capability: Capability): Tool {
    return {
      ...capabilityTool(client, capability),
      async run(request, { signal }) {
        const answer = await callCapability(client, capability, request, { signal });
        // A repeated plan gives the first one back, which may have been made with other parameters.
        if (!book.recall(String(answer.body.actionId)))
          book.note({ id: answer.body.actionId, request, plan: answer.body });
        return answer;
      },
    };
  }

  function decideTool(capability: Capability): Tool {
    const tool = capabilityTool(client, capability);
    return {
      ...tool,
      inputSchema: withProperties(tool.inputSchema, PLAN_HASH_FIELD),
      async run(given, call) {
        const rejects = given.outcome === "rejected";
        const headline = rejects ? undefined : "Approve this action? A yes also allows its execution.";
        const { args, question, key } = await reviewer.review(capability, given, call, headline);
        const proceed = async (): Promise<Answer> => {
          const answer = await callCapability(client, capability, args, { signal: call.signal });
          book.note(asObject(answer.body.audit));
          return answer;
        };
        return rejects ? proceed() : { question, key, proceed };
      },
    };
  }

  function executeTool(capability: Capability): Tool {
    const tool = capabilityTool(client, capability);
    return {
      ...tool,
      description: `${tool.description} Trust outcome, not success. If outcome.execution is "running", follow it with get_action; never repeat this call.`,
      inputSchema: withProperties(tool.inputSchema, PLAN_HASH_FIELD),
      async run(given, call) {
        if (executor.isOpen(String(given.actionId))) return executor.execute(capability, given, call);
        const { args, question, key } = await reviewer.review(capability, given, call, "Execute this action now?");
        return { question, key, proceed: () => executor.execute(capability, args, call) };
      },
    };
  }

  return (manifest) => {
    const [plan, decide, execute] = ["plan", "decide", "execute"].map((verb) =>
      findCapability(manifest, `${verb}_action`),
    );
    const base = decide ?? execute;
    const writes = [plan && planTool(plan), decide && decideTool(decide), execute && executeTool(execute)];
    return [
      ...writes.filter((tool) => tool !== undefined),
      ...(base ? actionReadTools(client, book, base.category) : []),
    ];
  };
}
