// Pulse's PUT replaces the whole record, and all its routes take any id. These keep that from losing anything.
import { type Failure, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { fillPath } from "../../pulse/http/route.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, answerOfFailure, extend } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { callCapability } from "../from-manifest.ts";

/** Every write reads the record first. */
export const READ_SCOPE = "monitoring:read";
export const NOT_SET = "operator_state_not_set";

export async function resolveId({ path }: Capability, given: unknown, exact: boolean, call: Call): Promise<string> {
  fillPath(path, { resourceId: given });
  return (await call.pulse.fleet.resolve(String(given), { signal: call.signal, exact })).id;
}

/** Like `resolveId`, but an id that names no resource stands for itself, since Pulse may hold a record under it. */
export function resolveOrOrphan(
  capability: Capability,
  given: unknown,
  exact: boolean,
  call: Call,
): Promise<{ resourceId: string; notFound?: Failure }> {
  return resolveId(capability, given, exact, call).then(
    (resourceId) => ({ resourceId }),
    (error) => {
      if (toFailure(error).code !== "resource_not_found") throw error;
      return { resourceId: String(given), notFound: error };
    },
  );
}

export async function readStored(
  { path }: Capability,
  resourceId: string,
  { pulse, signal }: Call,
): Promise<JsonObject | null> {
  try {
    return await pulse.http.get(fillPath(path, { resourceId }), { signal });
  } catch (error) {
    if (toFailure(error).code === NOT_SET) return null;
    throw error;
  }
}

/** When the answer is lost, `previous` may be the only copy of the record. */
export async function overwrite(
  capability: Capability,
  args: JsonObject,
  previous: JsonObject | null,
  call: Call,
): Promise<Answer> {
  const answer = await callCapability(capability, args, call).catch((error) => {
    if (toFailure(error).code !== "outcome_unknown") throw error;
    return answerOfFailure(error);
  });
  return extend(answer, { previous });
}

export async function store(
  capability: Capability,
  given: unknown,
  call: Call,
  build: (stored: JsonObject) => JsonObject,
): Promise<Answer> {
  const resourceId = await resolveId(capability, given, true, call);
  const previous = await readStored(capability, resourceId, call);
  const record = build(previous ?? {});
  const answer = await overwrite(capability, { ...record, resourceId }, previous, call);
  const ignored = Object.keys(record).filter(
    (field) => typeof record[field] === "boolean" && answer.body[field] === !record[field],
  );
  const warning = `Pulse stored another value for ${ignored.join(" and ")}: monitoringMode overrides intentionallyOffline.`;
  const open = answer.failed ? undefined : await call.pulse.fleet.alertsLeftOpen(resourceId, answer.body, call.signal);
  return extend(answer, { ...(ignored.length > 0 && { warning }), ...open });
}
