// The fields that the adapter reads from Pulse's record of an action. A field of the wrong shape reads as absent.
// A result that shows the record is made from Pulse's own body, so it keeps the fields that are not named here.
import * as z from "zod";
import { asText, isObject, type JsonObject } from "../../base/json.ts";
import { flag, list, part, text } from "../monitoring/lenient.ts";

export const ACTION_STATES = [
  "planned",
  "pending_approval",
  "approved",
  "rejected",
  "expired",
  "executing",
  "completed",
  "failed",
] as const;

export type ActionState = (typeof ACTION_STATES)[number];

/** Text that is passed on to a client, so an empty string stays as it is. */
const verbatim = z.string().optional().catch(undefined);
const namedResource = part({ id: text, name: verbatim });

export const ACTION = z.lazy(() =>
  z.object({
    id: text,
    state: text,
    createdAt: text,
    updatedAt: text,
    request: part({
      resourceId: verbatim,
      capabilityName: verbatim,
      reason: verbatim,
      requestedBy: verbatim,
      params: z.custom<JsonObject>(isObject).optional().catch(undefined),
    }),
    plan: part({
      planHash: text,
      expiresAt: text,
      rollbackAvailable: flag,
      predictedBlastRadius: list(text),
      preflight: part({ currentState: text }),
    }),
    result: part({ output: text }),
    resource: namedResource,
    blastRadius: list(namedResource),
  }),
);

export type Action = z.output<typeof ACTION>;

export function readAction(record: JsonObject): Action {
  return ACTION.parse(record);
}

/**
 * The resource as it was when the action was planned. Pulse fills in `resource` only while it lists that id, so this is
 * the only name of a container that an update has replaced.
 */
export function resourceAsPlanned({ plan }: Action): { name: string | undefined; status: string | undefined } {
  const [, name, status] = /^(.+) is (\w+)$/.exec(plan?.preflight?.currentState ?? "") ?? [];
  return { name, status };
}

export function resourceNameOf(action: Action): string | undefined {
  return action.resource?.name ?? resourceAsPlanned(action).name;
}

/** Docker's id of the container that an update made. */
export function replacementOf({ result }: Action): string | undefined {
  return /\breplacement=([\da-f]+)/.exec(result?.output ?? "")?.[1];
}

/** What a capability does, in one spelling. Pulse treats "reboot" and "restart" as one action. */
export function verbOf(capabilityName: unknown): string | undefined {
  const verb = asText(capabilityName)?.trim().toLowerCase();
  return verb === "reboot" ? "restart" : verb;
}

/** `undefined` for a state that a later Pulse has added. */
export function knownState(state: unknown): ActionState | undefined {
  return ACTION_STATES.find((known) => known === state);
}
