import * as z from "zod";
import { mapConcurrently } from "../../base/concurrently.ts";
import { withFields } from "../../base/json.ts";
import { ACTION_STATES, type Action, readAction, resourceNameOf } from "../../pulse/actions/action.ts";
import { OUTCOME, type Outcome } from "../../pulse/actions/outcome.ts";
import { ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { rowsOf } from "../../pulse/http/response.ts";
import { withQuery } from "../../pulse/http/route.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { defineTool } from "../../runtime/tool.ts";
import { checkRecord, deadlineOfLooks } from "./check-after.ts";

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
  async run({ view = DEFAULT_VIEW, limit = DEFAULT_LIMIT, brief, ...more }, call) {
    const { pulse, signal } = call;
    const body = await pulse.actions.read(withQuery(ACTIONS_PATH, { view, limit, ...more }), signal);
    const outcomes = new Map<string, Outcome>();
    const deadline = deadlineOfLooks(call);
    const actions = await mapConcurrently(rowsOf(body.actions, "actions"), async (record) => {
      const action = readAction(record);
      const { outcome } = await checkRecord(record, call, deadline);
      pulse.actions.note(action);
      if (action.id) outcomes.set(action.id, outcome);
      return brief
        ? briefOf(action, outcome)
        : withFields(record, { resource: record.resource ?? targetIn(action), outcome });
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

function targetIn(action: Action): z.output<typeof BRIEF_ACTION>["resource"] {
  return { id: action.request?.resourceId, name: resourceNameOf(action) };
}

function briefOf(action: Action, outcome: Outcome): z.output<typeof BRIEF_ACTION> {
  const { id, state, updatedAt, request } = action;
  return {
    id,
    state,
    updatedAt,
    capabilityName: request?.capabilityName,
    resource: targetIn(action),
    reason: request?.reason,
    requestedBy: request?.requestedBy,
    outcome,
  };
}
