import * as z from "zod";
import { withFields } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import { auditOf } from "../../pulse/actions/action-book.ts";
import { OUTCOME, outcomeOf } from "../../pulse/actions/outcome.ts";
import { ACTION_PATH, READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { defineTool } from "../../runtime/tool.ts";

export const getAction = defineTool({
  name: "get_action",
  description:
    "Read one action: its plan, approvals, result, and an outcome that says whether it ran and was verified.",
  buildsOn: ["decide_action"],
  risk: "read",
  scopes: [READ_ACTIONS_SCOPE],
  input: z.object({
    actionId: z
      .string()
      .max(128)
      .regex(/^[a-zA-Z0-9_-]+$/),
  }),
  output: z.lazy(() =>
    z.looseObject({
      audit: z.looseObject({}).describe("Pulse's record of the action: its request, plan, approvals and result."),
      outcome: OUTCOME,
    }),
  ),
  async run(args, { pulse, signal }) {
    const body = await pulse.actions.read(fillPath(ACTION_PATH, args), signal);
    const audit = auditOf(body);
    const outcome = outcomeOf(audit);
    pulse.actions.note(readAction(audit));
    pulse.executions.told(args.actionId, outcome);
    return { body: { ...withFields(body, { outcome }), audit } };
  },
});
