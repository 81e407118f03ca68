import type * as z from "zod";
import { messageOf } from "../base/failure.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { isErrorOnly } from "../pulse/http/proof.ts";
import { unreadable } from "../pulse/http/response.ts";
import type { Capability } from "../pulse/manifest/manifest.ts";
import { toRequest, toWriteRequest } from "../pulse/manifest/request.ts";
import { type Answer, answerOf } from "../runtime/result.ts";
import type { Call, Risk, Tool } from "../runtime/tool.ts";
import { capabilitySchema } from "../schema/capability-schema.ts";
import { toZod } from "../schema/to-zod.ts";

/** The writes that are known to be small, or easy to undo. Nobody is asked about them. */
const ROUTINE_WRITES = [
  ...["add_node", "update_node", "refresh_node_cluster_membership"],
  ...["test_node_credentials", "test_node_connection", "discover_lan"],
  ...["acknowledge_finding", "snooze_finding", "dismiss_finding", "resolve_finding"],
  // Their answers have the earlier record, which can be stored again.
  ...["set_operator_state", "clear_operator_state"],
];

/** The tool of a capability that needs no special care, which includes any that Pulse adds later. */
export function fromManifest(capability: Capability): Omit<Tool, "propose" | "withdraw"> {
  const { name, title, description, method, outputSchema } = capability;
  const risk = riskOf(capability);
  return {
    name,
    title,
    description,
    buildsOn: [name],
    risk,
    // Only the method states that a write deletes. A name such as "purge_cache" does not say what is lost.
    ...(risk === "confirm" && method === "DELETE" && { needsYes: () => true }),
    input: inputOf(capability),
    capability,
    outputSchema,
    run: (args, call) => callCapability(capability, args, call),
  };
}

function inputOf(capability: Capability): z.ZodObject {
  try {
    return toZod(capabilitySchema(capability));
  } catch (error) {
    throw new Error(`${capability.name}: its schema cannot be read (${messageOf(error)})`, { cause: error });
  }
}

/** Nothing is known about a write that Pulse has added, so its user is asked. */
function riskOf({ name, mode, method, approvalPolicy }: Capability): Risk {
  if (mode === "read" && method === "GET") return mode;
  if (approvalPolicy === "action_plan") return "confirm";
  if (ROUTINE_WRITES.includes(name)) return mode;
  return mode === "read" && method !== "DELETE" ? mode : "confirm";
}

/** Adds those fields of `more` that the manifest's schema lacks. */
export function withFallbacks(input: z.ZodObject, more: z.ZodRawShape): z.ZodObject {
  const missing = Object.entries(more).filter(([name]) => !(name in input.shape));
  return input.safeExtend(Object.fromEntries(missing) as Record<string, never>).meta(input.meta() ?? {});
}

export async function callCapability(capability: Capability, args: JsonObject, call: Call): Promise<Answer> {
  const { http } = call.pulse;
  if (riskOf(capability) === "read") {
    const reply = await http.read(toRequest(capability, args), { signal: call.signal });
    if (reply.value === undefined && capability.outputSchema) throw unreadable("is empty");
    return { ...answerOf(reply), failed: isErrorOnly(reply.value) };
  }
  const answer = answerOf(await call.write(toWriteRequest(capability, args)));
  // Some of Pulse's routes report a failure with a 2xx status. They may quote the request, so its secrets are masked.
  if (answer.body.success !== false && answer.body.status !== "error") return answer;
  const { text, value } = http.connection.secrets.with(args).parse(answer.text ?? "", true);
  return { body: asObject(value), text, failed: true };
}
