import * as z from "zod";
import { CHANGES, changeAlert } from "../../fleet/alert-change.ts";
import { defineTool } from "../../runtime/tool.ts";

export const updateAlert = defineTool({
  name: "update_alert",
  description: "Acknowledge or suppress all alerts of one get_attention item, or undo that. Reads their state back.",
  buildsOn: ["get_fleet_context"],
  toolset: "alert",
  risk: "write",
  scopes: ["monitoring:read", ["monitoring:write", "ai:execute"]],
  input: z.object({
    alert: z.string().describe("The item's alert handle."),
    change: z.enum(CHANGES),
    for: z.string().optional().describe("To suppress: such as 4h, up to 30d."),
    reason: z.string().max(500).optional().describe("Needed to suppress."),
  }),
  async run(args, call) {
    const survey = await call.pulse.fleet.survey(call.signal);
    const proof = { fields: { success: [true] } };
    const body = await changeAlert(survey, args, (path, body) => call.write({ method: "POST", path, body, proof }));
    return { body, failed: !body.success };
  },
});
