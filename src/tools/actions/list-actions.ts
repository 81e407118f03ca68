import * as z from "zod";
import { withFields } from "../../base/json.ts";
import { ACTION_STATES, type Action, readAction } from "../../pulse/actions/action.ts";
import { OUTCOME, type Outcome, outcomeOf } from "../../pulse/actions/outcome.ts";
import { ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { rowsOf } from "../../pulse/http/response.ts";
import { withQuery } from "../../pulse/http/route.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { defineTool } from "../../runtime/tool.ts";

const DEFAULT_VIEW = "pending";
const DEFAULT_LIMIT = 20;
const ONLY_OWN = "This token sees only the actions that it planned itself. There may be others.";
const optionalText = z.string().optional();

const BRIEF_ACTION = z.lazy(() =>
  z
    .object({
      id: optionalText,
      state: z
        .enum(ACTION_STATES)
        .or(z.string())
        .optional()
        .describe("As Pulse gives it. A later Pulse may add states."),
      updatedAt: optionalText,
      capabilityName: optionalText.describe("What it does, such as restart."),
      resource: z.object({ id: optionalText, name: optionalText }).describe("What it acts on."),
      reason: optionalText,
      requestedBy: optionalText,
      outcome: OUTCOME,
    })
    .describe("With `brief`."),
);

const WHOLE_ACTION = z.lazy(() =>
  z.looseObject({ outcome: OUTCOME }).describe("Without `brief`: Pulse's whole record."),
);

export const listActions = defineTool({
  name: "list_actions",
  description: "List actions, newest first, each with its outcome.",
  buildsOn: ["decide_action"],
  risk: "read",
  scopes: [READ_ACTIONS_SCOPE],
  input: z.object({
    view: z
      .enum(["pending", "settled"])
      .default(DEFAULT_VIEW)
      .describe("pending: awaiting approval, approved or running. settled: finished, rejected or expired."),
    limit: z.int().min(1).max(500).default(DEFAULT_LIMIT),
    brief: z.boolean().optional().describe("Prefer true: leaves out the plans, which are 5 KB each."),
  }),
  output: z.lazy(() =>
    z.looseObject({
      actions: z.array(z.union([BRIEF_ACTION, WHOLE_ACTION])).describe("Newest first."),
      notice: optionalText.describe("Says that there may be more than `limit`, or than this token may see."),
    }),
  ),
  // The manifest's own arguments may replace these, and have no defaults.
  async run({ view = DEFAULT_VIEW, limit = DEFAULT_LIMIT, brief, ...more }, { pulse, signal }) {
    const body = await pulse.actions.read(withQuery(ACTIONS_PATH, { view, limit, ...more }), signal);
    const outcomes = new Map<string, Outcome>();
    const actions = rowsOf(body.actions, "actions").map((record) => {
      const action = readAction(record);
      const outcome = outcomeOf(record);
      pulse.actions.note(action);
      if (action.id) outcomes.set(action.id, outcome);
      return brief ? briefOf(action, outcome) : withFields(record, { outcome });
    });
    const notices = [
      actions.length === limit && `These are the newest ${limit}. Raise limit to see whether there are more.`,
      !allowsScope(pulse.live.token.scopes, READ_ACTIONS_SCOPE) && ONLY_OWN,
    ];
    const notice = notices.filter(Boolean).join(" ");
    // An action that paging has left out of the answer was not shown.
    const onDelivered = (text: string): void => {
      for (const [id, outcome] of outcomes) if (text.includes(id)) pulse.executions.told(id, outcome);
    };
    return { body: { ...body, actions, ...(notice && { notice }) }, onDelivered };
  },
});

function briefOf({ id, state, updatedAt, request, resource }: Action, outcome: Outcome): z.output<typeof BRIEF_ACTION> {
  return {
    id,
    state,
    updatedAt,
    capabilityName: request?.capabilityName,
    resource: { id: request?.resourceId, name: resource?.name },
    reason: request?.reason,
    requestedBy: request?.requestedBy,
    outcome,
  };
}
