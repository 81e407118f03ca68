import * as z from "zod";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { MAX_GUESTS, storeWithGuests } from "./guests.ts";
import { applyChange, readChange } from "./merge.ts";
import { STORED, store } from "./record.ts";
import { setOperatorState } from "./set-operator-state.ts";

/** New descriptions for the fields where Pulse's own speak of replacing the whole record. */
const REWORDED = new Map([
  ["maintenanceStartAt", "Default: now."],
  ["maintenanceEndAt", "Or give maintenanceFor."],
  ["criticality", "How much the resource matters."],
]);

/** This tool takes whichever fields `set_operator_state` has in this version of Pulse. */
export function updateOperatorState(setter: Capability): Tool {
  const { resourceId: _, ...stored } = setOperatorState(setter).input.shape as Record<string, z.ZodType>;
  const fields = Object.entries(stored).map(([name, field]) => {
    const words = REWORDED.get(name);
    return [name, words ? field.optional().describe(words) : field.optional()];
  });
  return defineTool({
    name: "update_operator_state",
    description:
      "Change some of a resource's operator state, such as a maintenance window, a note or intentionallyOffline, and keep every other field. Only clear erases. Returns the stored record, and the earlier one as previous.",
    buildsOn: [setter.name, "get_operator_state"],
    risk: "write",
    input: z.object({
      resourceId: z.string().describe("The resource's id or name."),
      ...(Object.fromEntries(fields) as z.ZodRawShape),
      maintenanceFor: z.string().optional().describe('Length of the maintenance window, such as "90m", "2h" or "1d".'),
      includeGuests: z.boolean().optional().describe(`Also change up to ${MAX_GUESTS} guests of this host.`),
      clear: z
        .array(z.enum(["maintenance", ...Object.keys(stored)]))
        .optional()
        .describe('Fields to erase. "maintenance" ends the window.'),
    }),
    output: STORED,
    outputSchema: setter.outputSchema,
    run(args, call) {
      const change = readChange(args, call.clock.now());
      const write = args.includeGuests ? storeWithGuests : store;
      return write(setter, args.resourceId, call, (record) => applyChange(record, change, call.clock.now()));
    },
  });
}
