import type { JsonObject } from "../../base/json.ts";
import { AlertUpdate, AlertUpdateInput, updateAlert } from "../../fleet/answers/update-alert.ts";
import { defineTool } from "../../runtime/tool.ts";

export const updateAlertTool = defineTool({
  name: "update_alert",
  description:
    "Acknowledge or suppress (silence) all alerts of one get_attention item, or undo that; or acknowledge or snooze its finding. Reads the state back.",
  buildsOn: ["get_fleet_context"],
  toolset: "alert",
  risk: "write",
  scopes: ["monitoring:read", ["monitoring:write", "ai:execute"]],
  input: AlertUpdateInput,
  output: AlertUpdate,
  async run(args, call) {
    const post = (path: string, body: JsonObject | undefined): Promise<unknown> =>
      call.write({ method: "POST", path, body, proof: { fields: { success: [true] } } });
    const body = await call.pulse.fleet.answer(call, (survey) => updateAlert(survey, args, post));
    return { body, failed: !body.success };
  },
});
