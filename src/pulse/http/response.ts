import { gunzipSync } from "node:zlib";
import type { Clock } from "../../base/clock.ts";
import { type ErrorCode, pulseCode } from "../../base/error-codes.ts";
import { Failure } from "../../base/failure.ts";
import { asObjects, asText, asTexts, isObject, type JsonObject, MAX_VALUES, measureJson } from "../../base/json.ts";
import type { Secrets } from "../../base/secrets.ts";
import { clip, oneLine } from "../../base/text.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { headerOf, MAX_RESPONSE_BYTES, type ResponseHead, responseTooLarge } from "./exchange.ts";

/** A 2xx answer. `value` is `undefined` where it has no body. */
export interface Reply extends ResponseHead {
  text: string;
  value: unknown;
}

/** What a request allows its answer to be, besides JSON. The answer to a write may be empty. */
export interface Expected {
  write: boolean;
  asksForYaml?: boolean | undefined;
}

const MAX_REQUESTED_WAIT = 5 * MINUTE;
const LOGIN_PROXY_ADVICE =
  "A login proxy stands before Pulse. Give its credentials with --header-env, or as user:password@ in PULSE_BASE_URL.";
const NO_OWNER_ADVICE =
  "Pulse lets a token decide or execute only if a user owns it, whatever its scopes. If this one has no owner, create another while signed in to Pulse as a user who may approve actions.";
const utf8 = new TextDecoder();

/** Turns a whole response into a reply, or throws the failure that it stands for. */
export function readResponse(
  head: ResponseHead,
  body: Buffer,
  { write, asksForYaml }: Expected,
  secrets: Secrets,
  clock: Clock,
): Reply {
  const { status, headers } = head;
  const { text, value } = secrets.parse(decode(head, body), status >= 300);
  const reply = { status, headers, text, value };
  if (status >= 300) throw refusal(reply, clock);
  if (value !== undefined || (text.trim() === "" && (write || status === 204))) return reply;
  if (isHtml(reply)) throw webPage();
  if (asksForYaml && /yaml/i.test(headerOf(head, "content-type") ?? ""))
    return { ...reply, text: JSON.stringify({ yaml: text }), value: { yaml: text } };
  throw measureJson(text).values > MAX_VALUES ? responseTooLarge() : unreadable("is not whole JSON");
}

function decode(head: ResponseHead, body: Buffer): string {
  if (body.length === 0 || !/gzip/i.test(headerOf(head, "content-encoding") ?? "")) return utf8.decode(body);
  try {
    return utf8.decode(gunzipSync(body, { maxOutputLength: MAX_RESPONSE_BYTES, chunkSize: 64 * 1024 }));
  } catch (error) {
    throw error instanceof RangeError ? responseTooLarge() : unreadable("is not whole gzip");
  }
}

function isHtml(reply: Reply): boolean {
  return /^\s*</.test(reply.text) || /html/i.test(headerOf(reply, "content-type") ?? "");
}

export function unreadable(fault: string): Failure {
  return new Failure("unexpected_response", `The answer ${fault}. Check what stands between here and Pulse.`);
}

export function webPage(): Failure {
  return new Failure(
    "unexpected_response",
    "The answer is an HTML page, not Pulse's API. Check the path in --base-url; a login proxy needs --header-env.",
    { details: { html: true }, fromPage: true },
  );
}

function refusal(reply: Reply, clock: Clock): Failure {
  const { status, text, value } = reply;
  const retryAfter = status === 429 ? retryAfterOf(reply, clock) : undefined;
  // Pulse refuses in JSON or plain text, so a page is someone else's refusal.
  const fromPage = isHtml(reply);
  const body = isObject(value) && Object.keys(value).length > 0 ? value : undefined;
  const isLoginPage = fromPage && (status === 401 || status === 403);
  const advice = isLoginPage ? LOGIN_PROXY_ADVICE : adviceFor(status, body ?? {}, retryAfter);
  const bareWords = fromPage ? "an HTML page" : text;
  const words = body ? (asText(body.message) ?? asText(body.error) ?? "") : bareWords;
  const said = oneLine(clip(words, 300)).replace(/\.$/, "") || "no message";
  return new Failure(codeOf(status, body), `Pulse answered HTTP ${status}: ${said}. ${advice ?? ""}`.trim(), {
    status,
    advice,
    retryAfter,
    fromPage,
    pulseBody: body && { text, value: body },
    details: { status, retryAfterSeconds: retryAfter && retryAfter / SECOND },
  });
}

function codeOf(status: number, body: JsonObject | undefined): ErrorCode {
  const sent = asText(body?.error);
  if (sent) return pulseCode(clip(sent, 100));
  if (status === 401) return "unauthorized";
  return status === 429 ? "rate_limited" : "http_error";
}

function adviceFor(status: number, body: JsonObject, retryAfter: number | undefined): string | undefined {
  if (retryAfter !== undefined) return `Wait ${retryAfter / SECOND} s before the next request.`;
  if (status === 401) {
    return "The API token is missing, wrong or revoked. Create one in Pulse under Settings → API Access. Then give it to pulse-mcp setup, put it in the --token-file, or restart pulse-mcp with it.";
  }
  if (body.error === "missing_scope") return scopeAdvice(asTexts([body.requiredScope, body.requiredScopes].flat()));
  if (body.error === "action_approval_forbidden" || body.error === "action_execution_forbidden") return NO_OWNER_ADVICE;
  if (body.error === "invalid_org" || body.error === "access_denied")
    return "Check --org against the token's organisation.";
  return undefined;
}

export function scopeAdvice(scopes: string[]): string {
  return `The API token needs the scope ${clip(scopes.join(" or "), 200)}. Only its owner can grant that, in Pulse under Settings → API Access.`;
}

function retryAfterOf(head: ResponseHead, clock: Clock): number {
  const header = headerOf(head, "retry-after") ?? "";
  const wait = /^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - clock.now();
  return Number.isFinite(wait) ? Math.max(0, Math.ceil(wait / SECOND)) * SECOND : MINUTE;
}

/** The rows of a list. Go writes an empty list as `null`, but a list that is missing is an error, not an empty one. */
export function rowsOf(list: unknown, what: string): JsonObject[] {
  if (list !== null && !Array.isArray(list)) throw unreadable(`has no list of ${what}`);
  return asObjects(list);
}

/** Whether Pulse has no such route at all, as opposed to no such record. */
export function isMissingRoute(failure: Failure): boolean {
  return (failure.info.status === 404 && !failure.info.pulseBody) || failure.info.details?.html === true;
}

/** How long a retry loop holds off because Pulse asked it to. */
export function requestedWait(failure: Failure): number {
  return Math.min(failure.info.retryAfter ?? 0, MAX_REQUESTED_WAIT);
}
