// Pulse's PUT replaces the whole record, and its routes accept an id that names no resource.
// So every write first resolves the resource and reads the stored record, which it returns as `previous`.
import * as z from "zod";
import { type Failure, toFailure } from "../../base/failure.ts";
import { isObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import type { Resolved } from "../../fleet/model/names.ts";
import { SEVERITIES } from "../../fleet/model/severity.ts";
import { WORKLOAD_TYPES } from "../../fleet/model/workloads.ts";
import { unreadable } from "../../pulse/http/response.ts";
import { fillPath } from "../../pulse/http/route.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, answerIfLost, extend } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { callCapability } from "../from-manifest.ts";
import { describeCoverage, describeLostWindow } from "./maintenance.ts";

/** Every write reads the record first. */
export const READ_SCOPE = "monitoring:read";
export const NOT_SET = "operator_state_not_set";

const OPEN_ALERT = z.lazy(() =>
  z.object({
    severity: z.enum(SEVERITIES),
    on: z.string().optional().describe("The name of the resource."),
    message: z.string().optional(),
    alert: z.string().optional().describe("The handle for `update_alert`."),
    check: z.string().describe("The id of [its check](checks.md)."),
    count: z.int().optional().describe("How many alerts it stands for."),
  }),
);

const GUEST_RESULT = z.lazy(() =>
  z.object({
    id: z.string(),
    name: z.string().optional(),
    result: z.string().describe("`ok`, `not_sent` or an error code."),
    inherited: z.boolean().optional().describe("Its maintenance follows the host's record, and is not in its own."),
    replaced: z.looseObject({}).optional().describe("The earlier values that the change has replaced."),
  }),
);
export type GuestResult = z.output<typeof GUEST_RESULT>;

/** What the adapter adds to the record that Pulse has stored. */
export const STORED = z.lazy(() =>
  z.looseObject({
    resourceName: z.string().optional().describe("The name of the resource that was written."),
    guests: z.array(GUEST_RESULT).optional().describe("With `includeGuests`: what became of each."),
    localOnlyGuests: z.int().optional().describe("How many more it has reached, which are not named."),
    guestsNotice: z.string().optional().describe("Says whether a host's maintenance covers its guests."),
    windowNotice: z.string().optional().describe("Says that a window which was booked for later is gone."),
    previous: z.looseObject({}).nullable().describe("The record that was replaced, or `null` if there was none."),
    warning: z.string().optional().describe("Says that the change has not had all the effect that it asked for."),
    alertsStillOpen: z
      .array(z.union([OPEN_ALERT, z.string()]))
      .optional()
      .describe("With `--insights`: the alerts that muting has not closed. A last string counts any more."),
    alertsNotice: z.string().optional().describe("What to do about them, or that they could not all be read."),
  }),
);

export type Stored = z.output<typeof STORED>;
export type StoredAnswer = Answer<Stored>;

/** Makes the record to store from the one that is stored. */
export type Build = (stored: JsonObject) => JsonObject;

/** The types that something runs on or in. */
const TYPES_WITH_GUESTS = ["agent", "docker-host", "k8s-node", "k8s-cluster", "k8s-namespace", ...WORKLOAD_TYPES];
/** Pulse's form of a policy that limits nothing. */
const NO_POLICY = { enabled: false, capabilityNames: [] };

const RECORD_FIELDS = ["canonicalId", "intentionallyOffline", "neverAutoRemediate", "note"];

async function resolve({ path }: Capability, given: unknown, exact: boolean, call: Call): Promise<Resolved> {
  fillPath(path, { resourceId: given });
  return call.pulse.fleet.resolve(String(given), { signal: call.signal, exact });
}

export function resolveExactly(capability: Capability, given: unknown, call: Call): Promise<Resolved> {
  return resolve(capability, given, true, call);
}

/** Like `resolve`, but an id that names no resource stands for itself, since Pulse may hold a record under it. */
export function resolveOrOrphan(
  capability: Capability,
  given: unknown,
  exact: boolean,
  call: Call,
): Promise<{ resourceId: string; name?: string | undefined; notFound?: Failure }> {
  return resolve(capability, given, exact, call).then(
    ({ id, name }) => ({ resourceId: id, name }),
    (error) => {
      if (toFailure(error).code !== "resource_not_found") throw error;
      return { resourceId: String(given), notFound: error };
    },
  );
}

/** Reads the stored record with its secrets unmasked, because it is going to be written back. */
export async function readStored(
  { path }: Capability,
  resourceId: string,
  { pulse, signal }: Call,
): Promise<JsonObject | null> {
  try {
    const record = await pulse.http.get(fillPath(path, { resourceId }), { signal, unmasked: true });
    if (RECORD_FIELDS.some((field) => field in record)) return record;
    throw unreadable("is not the stored record, so nothing was changed");
  } catch (error) {
    if (toFailure(error).code === NOT_SET) return null;
    throw error;
  }
}

/** Sends the write. `previous` is returned even when Pulse's answer is lost, since it may then be the only copy. */
export async function overwrite(
  capability: Capability,
  args: JsonObject,
  { previous, resourceName }: { previous: JsonObject | null; resourceName: string | undefined },
  call: Call,
): Promise<StoredAnswer> {
  const answer = await callCapability(capability, args, call).catch(answerIfLost);
  const masked = call.pulse.http.connection.secrets.parse(stringifyJson(previous)).value;
  const windowNotice = !answer.failed && describeLostWindow(previous ?? {}, args, call.clock.now());
  return extend(answer, {
    resourceName,
    ...(windowNotice && { windowNotice }),
    previous: isObject(masked) ? withPolicyStated(masked) : null,
  });
}

/** `set_operator_state` keeps a policy that it is not given, so a record that is to undo a change must state its own. */
export function withPolicyStated(record: JsonObject): JsonObject {
  return { ...record, autoRemediationPolicy: record.autoRemediationPolicy ?? NO_POLICY };
}

/** Writes the one resource that `given` names, and says what that has left as it was. */
export async function store(capability: Capability, given: unknown, call: Call, build: Build): Promise<StoredAnswer> {
  const resource = await resolveExactly(capability, given, call);
  const answer = await storeIn(capability, resource, call, build);
  if (answer.failed) return answer;
  const type = typeOfId(resource.id);
  const guestsNotice =
    TYPES_WITH_GUESTS.includes(type) &&
    describeCoverage(type, answer.body.previous ?? {}, answer.body, call.clock.now());
  const open = await call.pulse.fleet.alertsLeftOpen(resource.id, answer.body, call.signal);
  return extend(answer, { ...(guestsNotice && { guestsNotice }), ...open });
}

/** Pulse's id for a resource is its type and a hash. */
function typeOfId(id: string): string {
  return id.slice(0, id.lastIndexOf("-"));
}

export async function storeIn(
  capability: Capability,
  { id: resourceId, name: resourceName }: Resolved,
  call: Call,
  build: Build,
): Promise<StoredAnswer> {
  const previous = await readStored(capability, resourceId, call);
  const record = build(previous ?? {});
  const answer = await overwrite(capability, { ...record, resourceId }, { previous, resourceName }, call);
  const ignored = Object.keys(record).filter(
    (field) => typeof record[field] === "boolean" && answer.body[field] === !record[field],
  );
  const warning = `Pulse stored another value for ${ignored.join(" and ")}: monitoringMode overrides intentionallyOffline.`;
  return ignored.length > 0 ? extend(answer, { warning }) : answer;
}
