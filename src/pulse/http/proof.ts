import { Failure } from "../../base/failure.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Reply } from "./response.ts";

/** How Pulse's answer to a write is told from that of a proxy, which shows nothing. */
export interface Proof {
  /** Pulse's answer has one of these fields, with one of its values if any are given. Without, any data will do. */
  fields?: Record<string, unknown[]>;
  /** Whether Pulse may answer 204, or answers nothing else. */
  empty?: boolean | "always";
  /** Every refusal of Pulse's is JSON, so any other may have come after the request got through. */
  refusesInJson?: boolean;
  /** The error codes with which Pulse declines under a 5xx status. */
  refusals?: string[];
  /** The request only tries something out, so a plain 500 leaves nothing in doubt. */
  harmless?: boolean;
}

/** What any server may say, about anything. */
const COMMON_FIELDS = ["message", "error"];
/** Whoever sends these has not let the request through. */
const NEVER_APPLIED = [301, 307, 308, 401, 407, 413, 429];
/** How a login proxy turns a request away. */
const TURNED_AWAY = [302, 403];
/** A gateway's ways of saying that it stopped waiting. */
const GAVE_UP = [408, 460, 499];

export function provenReply(reply: Reply, { fields = {}, empty }: Proof): Reply {
  const { status, value } = reply;
  const names = Object.keys(fields);
  const isPulses = isObject(value)
    ? (names.length > 0 ? names : Object.keys(value)).some(
        (name) => isKnown(value[name], fields[name]) && !COMMON_FIELDS.includes(name),
      )
    : names.length === 0 && Array.isArray(value);
  if (status === 204 ? empty : isPulses && empty !== "always" && !isErrorOnly(value)) return reply;
  const body = value === undefined ? "no body" : clip(stringifyJson(value), 100);
  throw outcomeUnknown(`HTTP ${status} came back with ${body}, which is not Pulse's answer.`);
}

/** An error under a 2xx, as a proxy may give it. Where Pulse has `error` in a good answer, it has more beside it. */
export function isErrorOnly(value: unknown): boolean {
  if (!isObject(value) || !value.error) return false;
  return Object.keys(value).every((name) => [...COMMON_FIELDS, "code", "statusCode", "details"].includes(name));
}

function isKnown(value: unknown, values: unknown[] = []): boolean {
  return values.length > 0 ? values.includes(value) : value !== undefined;
}

/** For a write that has left: the failure itself if it is a refusal, and else `outcome_unknown`. */
export function provenFailure(failure: Failure, { refusals = [], harmless, refusesInJson }: Proof): Failure {
  const { status = 0, fromPage, pulseBody } = failure.info;
  const mayBePulses = refusesInJson ? pulseBody !== undefined : !fromPage;
  const refused =
    NEVER_APPLIED.includes(status) ||
    (TURNED_AWAY.includes(status) && !refusesInJson) ||
    (status >= 400 && status < 500 && mayBePulses && !GAVE_UP.includes(status)) ||
    (status === 500 && harmless === true && !fromPage) ||
    (pulseBody !== undefined && refusals.includes(failure.code));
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
