import * as z from "zod";
import { asObject, type JsonObject, withFields } from "../../base/json.ts";
import { outcomeOf } from "../../pulse/actions/outcome.ts";
import { ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { rowsOf } from "../../pulse/http/response.ts";
import { withQuery } from "../../pulse/http/route.ts";
import { defineTool } from "../../runtime/tool.ts";

export const listActions = defineTool({
  name: "list_actions",
  description: "List actions, newest first, each with its outcome.",
  buildsOn: ["decide_action"],
  risk: "read",
  scopes: [READ_ACTIONS_SCOPE],
  input: z.object({
    view: z
      .enum(["pending", "settled"])
      .default("pending")
      .describe("pending: awaiting approval, approved or running. settled: finished, rejected or expired."),
    limit: z.int().min(1).max(500).default(20),
    brief: z.boolean().optional().describe("Prefer true: leaves out the plans, which are 5 KB each."),
  }),
  async run({ view, limit, brief }, { pulse, signal }) {
    const body = await pulse.actions.read(withQuery(ACTIONS_PATH, { view, limit }), signal);
    const actions = rowsOf(body.actions, "actions").map((action) => {
      const outcome = outcomeOf(action);
      pulse.actions.note(action);
      pulse.executions.told(String(action.id), outcome);
      return withFields(brief ? briefOf(action) : action, { outcome });
    });
    const notice = `These are the newest ${limit}. Raise limit to see whether there are more.`;
    return { body: { ...body, actions, ...(actions.length === limit && { notice }) } };
  },
});

function briefOf({ id, state, updatedAt, request, resource }: JsonObject): JsonObject {
  const { resourceId, capabilityName, reason, requestedBy } = asObject(request);
  return {
    id,
    state,
    updatedAt,
    capabilityName,
    resource: { id: resourceId, name: asObject(resource).name },
    reason,
    requestedBy,
  };
}
