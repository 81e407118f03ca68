import { Failure } from "../../base/failure.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Reply } from "./response.ts";

/** How to tell Pulse's answer to a write from a proxy's. Only Pulse's own shows what became of the write. */
export interface Proof {
  /**
   * Pulse's answer has at least one of these fields, with one of the listed values if there are any. If no fields are
   * given, any data counts.
   */
  fields?: Record<string, unknown[]>;
  /** `true` if Pulse may answer 204, and `"always"` if that is its only successful answer. */
  empty?: boolean | "always";
  /** Pulse refuses this request only in JSON. Any other refusal is a proxy's, and the request may have got through. */
  refusesInJson?: boolean;
  /** The error codes with which Pulse declines under a 5xx status. */
  refusals?: string[];
  /** The request only tries something out, so a plain 500 leaves nothing in doubt. */
  harmless?: boolean;
}

/** Fields that any server may send, so they do not show that the answer is from Pulse. */
const COMMON_FIELDS = ["message", "error"];
/** These statuses mean that the request was not applied, whichever server sent them. */
const NEVER_APPLIED = [301, 307, 308, 401, 407, 413, 429];
/** How a login proxy turns a request away. */
const TURNED_AWAY = [302, 403];
/** A gateway's ways of saying that it stopped waiting. */
const GAVE_UP = [408, 460, 499];

export function provenReply(reply: Reply, { fields = {}, empty }: Proof): Reply {
  const { status, value } = reply;
  const hasPulsesData = empty !== "always" && looksLikePulses(value, fields) && !isErrorOnly(value);
  if (status === 204 ? empty : hasPulsesData) return reply;
  const body = value === undefined ? "no body" : clip(stringifyJson(value), 100);
  throw outcomeUnknown(`HTTP ${status} came back with ${body}, which is not Pulse's answer.`);
}

/**
 * Whether a body is nothing but an error, which a proxy may send with a 2xx status. When a successful answer of
 * Pulse's has an `error` field, it has other data too.
 */
export function isErrorOnly(value: unknown): boolean {
  if (!isObject(value) || !value.error) return false;
  return Object.keys(value).every((name) => [...COMMON_FIELDS, "code", "statusCode", "details"].includes(name));
}

function looksLikePulses(value: unknown, fields: Record<string, unknown[]>): boolean {
  const expected = Object.keys(fields);
  if (!isObject(value)) return expected.length === 0 && Array.isArray(value);
  const names = expected.length > 0 ? expected : Object.keys(value);
  return names.some((name) => !COMMON_FIELDS.includes(name) && isKnown(value[name], fields[name]));
}

function isKnown(value: unknown, values: unknown[] = []): boolean {
  return values.length > 0 ? values.includes(value) : value !== undefined;
}

/**
 * Judges the failure of a write that was sent. A definite refusal stays as it is, and anything else becomes
 * `outcome_unknown`.
 */
export function provenFailure(failure: Failure, { refusals = [], harmless, refusesInJson }: Proof): Failure {
  const { status = 0, fromPage, pulseBody } = failure.info;
  const mayBePulses = refusesInJson ? pulseBody !== undefined : !fromPage;
  const neverArrived = NEVER_APPLIED.includes(status) || (TURNED_AWAY.includes(status) && !refusesInJson);
  const isClientError = status >= 400 && status < 500 && mayBePulses && !GAVE_UP.includes(status);
  const isFailedTrial = status === 500 && harmless === true && !fromPage;
  const isDeclaredRefusal = pulseBody !== undefined && refusals.includes(failure.code);
  const refused = neverArrived || isClientError || isFailedTrial || isDeclaredRefusal;
  return refused || failure.code === "outcome_unknown" ? failure : outcomeUnknown(failure.message, failure);
}

export function outcomeUnknown(cause: string, error?: unknown): Failure {
  const { status, pulseBody } = error instanceof Failure ? error.info : {};
  return new Failure(
    "outcome_unknown",
    `The write was sent, and may have taken effect. Do not repeat it: read the current state first. ${cause}`,
    { details: { status, pulseError: pulseBody?.value }, cause: error },
  );
}
