import * as z from "zod";
import { omit, withFields } from "../../base/json.ts";
import { readAction } from "../../pulse/actions/action.ts";
import { auditOf } from "../../pulse/actions/action-book.ts";
import { AFTER } from "../../pulse/actions/after.ts";
import { OUTCOME } from "../../pulse/actions/outcome.ts";
import { ACTION_PATH, READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { fillPath, withQuery } from "../../pulse/http/route.ts";
import { defineTool } from "../../runtime/tool.ts";
import { noteEnd } from "./action-run.ts";
import { checkRecord } from "./check-after.ts";
import { TARGET, targetOf } from "./target.ts";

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
      resource: TARGET.optional(),
      outcome: OUTCOME,
      after: AFTER.optional(),
    }),
  ),
  async run(args, call) {
    const { pulse, signal } = call;
    const body = await pulse.actions.read(withQuery(fillPath(ACTION_PATH, args), omit(args, ["actionId"])), signal);
    const audit = auditOf(body);
    const record = readAction(audit);
    pulse.actions.note(record);
    noteEnd(audit, call);
    const checked = await checkRecord(audit, call);
    const resource = await targetOf(args.actionId, record, call);
    return {
      body: { ...withFields(body, { resource, ...checked }), audit },
      onDelivered: () => pulse.executions.told(args.actionId, checked.outcome),
    };
  },
});
