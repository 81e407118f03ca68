// The resource that an action is for.

import * as z from "zod";
import { toFailure } from "../../base/failure.ts";
import { clip } from "../../base/text.ts";
import { SECOND } from "../../base/time.ts";
import type { Action } from "../../pulse/actions/action.ts";
import { resourceNameOf } from "../../pulse/actions/action.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import type { Call } from "../../runtime/tool.ts";

const NAME_TIMEOUT = 2 * SECOND;
const MAX_NAME_LENGTH = 80;

export const TARGET = z.lazy(() =>
  z
    .object({ id: z.string(), name: z.string().optional().describe("Absent if it could not be looked up.") })
    .describe("What the action is for."),
);

export type Target = z.output<typeof TARGET>;

/**
 * Turns a name into the canonical id, which is all that Pulse plans for. If the token may plan but may not
 * look a name up, the text goes to Pulse as it was given.
 */
export async function resolveTarget(given: string, call: Call): Promise<Target> {
  if (isCanonicalId(given)) return named({ id: given }, call);
  try {
    return named(await call.pulse.fleet.resolve(given, { signal: call.signal, exact: true }), call);
  } catch (error) {
    if (toFailure(error).code === "missing_scope") return { id: given };
    throw error;
  }
}

/** The resource of an action, from its record or else from its plan. It never throws, since the write is made. */
export async function targetOf(actionId: string, record: Action, call: Call): Promise<Target | undefined> {
  const planned = call.pulse.actions.recall(actionId);
  const id = record.request?.resourceId ?? planned?.request?.resourceId;
  return id ? named({ id, name: resourceNameOf(record) ?? (planned && resourceNameOf(planned)) }, call) : undefined;
}

async function named({ id, name }: Target, { pulse, clock, signal }: Call): Promise<Target> {
  const lookUp = (): Promise<Target | undefined> =>
    clock.within(pulse.directory.find(id), NAME_TIMEOUT, signal).catch(() => undefined);
  const found = name ?? (await lookUp())?.name;
  return { id, name: found && clip(found, MAX_NAME_LENGTH) };
}
