// Pulse keeps one record for each resource, so a change to a host and its guests is one write for each of them.
import { isDeepStrictEqual } from "node:util";
import { invalidArguments, toFailure } from "../../base/failure.ts";
import { asObject, asText, type JsonObject, omit } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import type { Resolved } from "../../fleet/model/names.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type AnswerOrFailure, extend } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { SERVER_FIELDS } from "./merge.ts";
import { type Build, type GuestResult, resolveExactly, type Stored, type StoredAnswer, storeIn } from "./record.ts";

/** Each costs two requests, and the insight tools leave 200 of the 500 that Pulse allows in a minute. */
export const MAX_GUESTS = 80;
const TIME_TO_LIST = 20 * SECOND;
/** No further write is begun after this, because clients give up on a call after about 60 s. */
const TIME_TO_WRITE = 30 * SECOND;
/** After one of these, the next guest would fare no better. */
const ENDS_THE_RUN = ["cancelled", "rate_limited", "audit_failed", "missing_scope"];
const NOT_SENT = "not_sent";

/** Makes one change to a host and to all that runs on it. It is a success only if all of them were written. */
export async function storeWithGuests(
  capability: Capability,
  given: unknown,
  call: Call,
  build: Build,
): Promise<AnswerOrFailure<Stored>> {
  const { host, guests } = await findHostAndGuests(capability, given, call);
  const storeOnRecord = async (resource: Resolved): Promise<StoredAnswer> => {
    call.noteResource(resource.id, "outcome_unknown");
    try {
      const answer = await storeIn(capability, resource, call, build);
      call.noteResource(resource.id, resultOf(answer));
      return answer;
    } catch (error) {
      call.noteResource(resource.id, toFailure(error).code);
      throw error;
    }
  };

  const ofHost = await storeOnRecord(host);
  const results: GuestResult[] = [];
  let hasStopped = ofHost.failed === true;
  for (const guest of guests) {
    hasStopped ||= call.clock.monotonic() - call.startedAt > TIME_TO_WRITE;
    const outcome = hasStopped ? { result: NOT_SENT } : await outcomeOf(storeOnRecord(guest));
    hasStopped ||= ENDS_THE_RUN.includes(outcome.result);
    results.push({ ...guest, ...outcome });
  }

  const unwritten = results.filter(({ result }) => result !== "ok");
  if (!ofHost.failed && unwritten.length === 0) {
    const open = await call.pulse.fleet.alertsLeftOpen(host.id, ofHost.body, call.signal);
    return extend(ofHost, { guests: results, ...open });
  }
  const message = `The host was written, but ${unwritten.length} of its ${guests.length} guests were not, or not for certain. See guests, and call again for those alone.`;
  const failure = ofHost.failed ? {} : { error: "not_applied", message };
  const unwrittenFirst = [...unwritten, ...results.filter(({ result }) => result === "ok")];
  return { body: { ...failure, ...ofHost.body, guests: unwrittenFirst }, advice: ofHost.advice, failed: true };
}

async function findHostAndGuests(
  capability: Capability,
  given: unknown,
  call: Call,
): Promise<{ host: Resolved; guests: Resolved[] }> {
  const host = await resolveExactly(capability, given, call);
  const guests = await call.pulse.fleet.guestsOf(host.id, { signal: call.signal, timeLimit: TIME_TO_LIST });
  if (guests.length <= MAX_GUESTS) return { host, guests };
  throw invalidArguments(
    `includeGuests takes at most ${MAX_GUESTS} guests, and this has ${guests.length}. Nothing was changed. Change them one by one.`,
  );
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
  const earlier = Object.entries(omit(asObject(body.previous), SERVER_FIELDS));
  const gone = earlier.filter(([field, value]) => !isDeepStrictEqual(value, body[field]));
  return gone.length > 0 ? Object.fromEntries(gone) : undefined;
}
