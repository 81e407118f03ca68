import * as z from "zod";
import { SECOND } from "../../base/time.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { storeWithGuests } from "./guests.ts";
import { applyChange, endsWindow, readChange } from "./merge.ts";
import { STORED, type StoredAnswer, store } from "./record.ts";
import { setOperatorState } from "./set-operator-state.ts";

const TIME_TO_CHECK_HOSTS = 5 * SECOND;

/** New descriptions for the fields where Pulse's own speak of replacing the whole record. */
const REWORDED = new Map([
  ["maintenanceStartAt", "Default: now."],
  ["maintenanceEndAt", "Or give maintenanceFor."],
  ["maintenanceRecurrence", "A weekly window, in place of a single one. Minutes count from midnight."],
  ["maintenanceScope", "Or give includeGuests. A new window covers only the resource by default."],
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
      includeGuests: z.boolean().optional().describe("Make the change apply to this host's guests too."),
      clear: z
        .array(z.enum(["maintenance", ...Object.keys(stored)]))
        .optional()
        .describe('Fields to erase. "maintenance" ends the window, also a weekly one.'),
    }),
    output: STORED,
    outputSchema: setter.outputSchema,
    async run(args, call) {
      const change = readChange(args, call.clock.now());
      const canInherit = "maintenanceScope" in stored;
      const answer = args.includeGuests
        ? await storeWithGuests(setter, args.resourceId, call, { change, canInherit })
        : await store(setter, args.resourceId, call, (record) => applyChange(record, change, call.clock.now()));
      if (answer.failed || !canInherit || !endsWindow(change)) return answer;
      const warning = await warnIfStillCovered(String(answer.body.canonicalId), call);
      return warning ? extend(answer as StoredAnswer, { warning }) : answer;
    },
  });
}

/** Ending a guest's own window does not end one that it inherits. This never throws, since the write is made. */
async function warnIfStillCovered(id: string, { pulse, signal }: Call): Promise<string | undefined> {
  try {
    const host = await pulse.fleet.coveredBy(id, { signal, timeLimit: TIME_TO_CHECK_HOSTS });
    return host && `It is still in maintenance, because the window of ${host.name} (${host.id}) covers it.`;
  } catch {
    return "A host's window may still cover it. That could not be checked.";
  }
}
