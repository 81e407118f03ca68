// Pulse keeps one record for each resource, so a change to a host and its guests is one write for each of them.
// Since Pulse 6.4, maintenance is the exception: the host's window can cover all that Pulse lists under the host.
import { isDeepStrictEqual } from "node:util";
import { invalidArguments, toFailure } from "../../base/failure.ts";
import { asObject, asText, type JsonObject, omit } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import type { Resolved } from "../../fleet/model/names.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { WITH_DESCENDANTS } from "../../pulse/monitoring/contexts.ts";
import { type AnswerOrFailure, extend } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { coversDescendants, GUESTS_RELEASED, MAINTENANCE, SCHEDULE } from "./maintenance.ts";
import { applyChange, endsWindow, SERVER_FIELDS, type StateChange } from "./merge.ts";
import {
  type GuestResult,
  readStored,
  resolveExactly,
  type Stored,
  type StoredAnswer,
  storeIn,
  withPolicyStated,
} from "./record.ts";

/** Each costs two requests, and the insight tools leave 200 of the 500 that Pulse allows in a minute. */
const MAX_GUESTS = 80;
const TIME_TO_LIST = 20 * SECOND;
/** No further write is begun after this, because clients give up on a call after about 60 s. */
const TIME_TO_WRITE = 30 * SECOND;
/** After one of these, the next guest would fare no better. */
const ENDS_THE_RUN = ["cancelled", "rate_limited", "audit_failed", "missing_scope"];
const NOT_SENT = "not_sent";
const ALSO_COVERED =
  "The host's window covers all else that Pulse lists under it too, such as its stores, its disks and guests that arrive later.";

interface Request {
  change: StateChange;
  /** Whether this Pulse lets a host's window cover what it lists under the host. */
  canInherit: boolean;
}

interface Plan {
  host: Resolved;
  hostChange: StateChange;
  /** A guest has no `change` if the host's record does all that was asked for it. */
  guests: { guest: Resolved; isLocalOnly: boolean; inherited: true | undefined; change: StateChange | undefined }[];
  guestsNotice: string | undefined;
}

/** Makes one change to a host and to all that runs on it. It is a success only if it reached all of them. */
export async function storeWithGuests(
  capability: Capability,
  given: unknown,
  call: Call,
  request: Request,
): Promise<AnswerOrFailure<Stored>> {
  const { host, hostChange, guests, guestsNotice } = await planWrites(capability, given, call, request);
  const storeOnRecord = async (resource: Resolved, change: StateChange): Promise<StoredAnswer> => {
    call.noteResource(resource.id, "outcome_unknown");
    try {
      const answer = await storeIn(capability, resource, call, (stored) =>
        applyChange(stored, change, call.clock.now()),
      );
      call.noteResource(resource.id, resultOf(answer));
      return answer;
    } catch (error) {
      call.noteResource(resource.id, toFailure(error).code);
      throw error;
    }
  };

  const ofHost = await storeOnRecord(host, hostChange);
  const results: GuestResult[] = [];
  let hasStopped = ofHost.failed === true;
  for (const { guest, inherited, change } of guests) {
    if (!change) {
      results.push({ ...guest, inherited, result: resultOf(ofHost) });
      continue;
    }
    hasStopped ||= call.clock.monotonic() - call.startedAt > TIME_TO_WRITE;
    const outcome = hasStopped ? { result: NOT_SENT } : await outcomeOf(storeOnRecord(guest, change));
    hasStopped ||= ENDS_THE_RUN.includes(outcome.result);
    results.push({ ...guest, inherited, ...outcome });
  }

  // Naming a local-only guest says where it runs, so it is named only if the caller has to retry or undo its write.
  const localOnly = new Set(guests.filter(({ isLocalOnly }) => isLocalOnly).map(({ guest }) => guest.id));
  const named = results.filter(({ id, result, replaced }) => !localOnly.has(id) || result !== "ok" || replaced);
  const localOnlyGuests = results.length - named.length || undefined;
  const unwritten = results.filter(({ result }) => result !== "ok");
  if (!ofHost.failed && unwritten.length === 0) {
    const open = await call.pulse.fleet.alertsLeftOpen(host.id, ofHost.body, call.signal);
    return extend(ofHost, { guests: named, localOnlyGuests, ...(guestsNotice && { guestsNotice }), ...open });
  }
  const message = `The host was written, but ${unwritten.length} of its ${guests.length} guests were not, or not for certain. See guests, and call again for those alone.`;
  const failure = ofHost.failed ? {} : { error: "not_applied", message };
  const unwrittenFirst = [...unwritten, ...named.filter(({ result }) => result === "ok")];
  return {
    body: { ...failure, ...ofHost.body, guests: unwrittenFirst, localOnlyGuests },
    advice: ofHost.advice,
    failed: true,
  };
}

async function planWrites(
  capability: Capability,
  given: unknown,
  call: Call,
  { change, canInherit }: Request,
): Promise<Plan> {
  if (change.set.maintenanceScope && change.set.maintenanceScope !== WITH_DESCENDANTS)
    throw invalidArguments("includeGuests contradicts that maintenanceScope. Give one of them.");
  const host = await resolveExactly(capability, given, call);
  const listed = await call.pulse.fleet.guestsOf(host.id, { signal: call.signal, timeLimit: TIME_TO_LIST });

  const opensForAll = canInherit && [...SCHEDULE, "maintenanceScope"].some((field) => field in change.set);
  // If the host's window does not cover the guests, then theirs are in their own records.
  const endsForAll =
    canInherit &&
    !opensForAll &&
    endsWindow(change) &&
    coversDescendants((await readStored(capability, host.id, call)) ?? {}, call.clock.now());
  const guests = listed.map(({ isDescendant, isLocalOnly, ...guest }) =>
    isDescendant && (opensForAll || endsForAll)
      ? { guest, isLocalOnly, inherited: true as const, change: withoutMaintenance(change) }
      : { guest, isLocalOnly, inherited: undefined, change },
  );

  const writes = guests.filter((guest) => guest.change).length;
  if (writes > MAX_GUESTS) {
    throw invalidArguments(
      `includeGuests writes at most ${MAX_GUESTS} guests, and this needs ${writes}. Nothing was changed. Change them one by one.`,
    );
  }
  const hostChange = opensForAll ? { ...change, set: { ...change.set, maintenanceScope: WITH_DESCENDANTS } } : change;
  const notice = opensForAll ? ALSO_COVERED : GUESTS_RELEASED;
  return { host, hostChange, guests, guestsNotice: guests.some(({ inherited }) => inherited) ? notice : undefined };
}

/** Gives `undefined` if nothing is left. */
function withoutMaintenance(change: StateChange): StateChange | undefined {
  const set = omit(change.set, MAINTENANCE);
  const clear = change.clear.filter((field) => !MAINTENANCE.includes(field));
  return Object.keys(set).length + clear.length > 0 ? { set, clear } : undefined;
}

async function outcomeOf(writing: Promise<StoredAnswer>): Promise<Pick<GuestResult, "result" | "replaced">> {
  try {
    const answer = await writing;
    return { result: resultOf(answer), replaced: replacedBy(answer) };
  } catch (error) {
    return { result: toFailure(error).code };
  }
}

function resultOf({ failed, body }: StoredAnswer): string {
  return failed ? (asText(body.error) ?? "error") : "ok";
}

/** Each guest's whole earlier record would flood the answer, so only the values that are gone are returned. */
function replacedBy({ body }: StoredAnswer): JsonObject | undefined {
  const stored: JsonObject = withPolicyStated(body);
  const earlier = Object.entries(omit(asObject(body.previous), SERVER_FIELDS));
  const gone = earlier.filter(([field, value]) => !isDeepStrictEqual(value, stored[field]));
  return gone.length > 0 ? Object.fromEntries(gone) : undefined;
}
