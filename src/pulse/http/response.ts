import { gunzipSync } from "node:zlib";
import { Failure } from "../../base/failure.ts";
import { asText, asTexts, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { redact } from "../../base/secrets.ts";
import { clip, oneLine } from "../../base/text.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { Connection } from "./connection.ts";
import { headerOf, MAX_RESPONSE_BYTES, type ResponseHead, responseTooLarge } from "./exchange.ts";
import { outcomeUnknown } from "./network-failure.ts";

/** A 2xx answer. `value` is `undefined` where it has no body. */
export interface Reply extends ResponseHead {
  text: string;
  value: unknown;
}

/** Real tokens have 64 characters. A short one could be part of an honest value. */
const MIN_TOKEN_LENGTH = 16;
const MAX_REQUESTED_WAIT = 5 * MINUTE;
const LOGIN_PROXY_ADVICE =
  "A login proxy stands before Pulse. Give its credentials with --header-env, or as user:password@ in PULSE_BASE_URL.";
const utf8 = new TextDecoder();

/** Turns a whole response into a reply, or throws the failure that it stands for. */
export function readResponse(
  head: ResponseHead,
  body: Buffer,
  write: boolean,
  { token = "", secrets }: Pick<Connection, "token" | "secrets">,
): Reply {
  const raw = decode(head, body, write);
  if (head.status >= 300) throw refusal(head, redact(raw, secrets), write);

  const text = token.length >= MIN_TOKEN_LENGTH && raw.includes(token) ? redact(raw, [token]) : raw;
  const value = parseJson(text);
  if (value !== undefined || (text.trim() === "" && (write || head.status === 204)))
    return { status: head.status, headers: head.headers, text, value };
  throw isHtml(head, text) ? webPage(write) : unreadable("is not whole JSON", write);
}

function decode(head: ResponseHead, body: Buffer, write: boolean): string {
  if (body.length === 0 || !/gzip/i.test(headerOf(head, "content-encoding") ?? "")) return utf8.decode(body);
  try {
    return utf8.decode(gunzipSync(body, { maxOutputLength: MAX_RESPONSE_BYTES, chunkSize: 64 * 1024 }));
  } catch (error) {
    throw error instanceof RangeError ? responseTooLarge() : unreadable("is not whole gzip", write);
  }
}

function isHtml(head: ResponseHead, text: string): boolean {
  return /^\s*</.test(text) || /html/i.test(headerOf(head, "content-type") ?? "");
}

function unreadable(fault: string, write: boolean): Failure {
  if (write) return outcomeUnknown(`it ${fault}`);
  return new Failure(
    "unexpected_response",
    `The answer ${fault}. Try again, and check what stands between here and Pulse.`,
  );
}

export function webPage(write: boolean): Failure {
  const doubt = write ? " Nothing shows that the write took effect; read the current state before trying again." : "";
  return new Failure(
    "unexpected_response",
    `The answer is an HTML page, not Pulse's API. Check the path in --base-url; a login proxy needs --header-env.${doubt}`,
    { details: { html: true } },
  );
}

function refusal(head: ResponseHead, text: string, write: boolean): Failure {
  const { status } = head;
  const value = parseJson(text);
  const retryAfter = status === 429 ? retryAfterOf(head) : undefined;
  // Pulse refuses in JSON or plain text, so a page is someone else's refusal.
  const fromLoginProxy = (status === 401 || status === 403) && isHtml(head, text);
  const advice = fromLoginProxy ? LOGIN_PROXY_ADVICE : adviceFor(status, isObject(value) ? value : {}, retryAfter);
  // A gateway that gives up says nothing about what Pulse did behind it.
  if (write && [502, 504, 520, 524].includes(status)) return outcomeUnknown(`a gateway answered HTTP ${status}`);

  const fallbackCode = status === 401 ? "unauthorized" : status === 429 ? "rate_limited" : "http_error";
  if (isObject(value) && Object.keys(value).length > 0) {
    const said = clip(oneLine(asText(value.message) ?? asText(value.error) ?? "no message"), 300);
    return new Failure(
      asText(value.error) ?? fallbackCode,
      `Pulse answered HTTP ${status}: ${said}. ${advice ?? ""}`.trim(),
      {
        status,
        pulseBody: { text, value },
        advice,
        retryAfter,
      },
    );
  }
  const said = isHtml(head, text) ? "an HTML page" : clip(oneLine(text), 300).replace(/\.$/, "") || "no message";
  return new Failure(fallbackCode, `Pulse answered HTTP ${status}: ${said}. ${advice ?? ""}`.trim(), {
    status,
    advice,
    details: { status, ...(retryAfter !== undefined && { retryAfterSeconds: retryAfter / SECOND }) },
    retryAfter,
  });
}

function adviceFor(status: number, body: JsonObject, retryAfter: number | undefined): string | undefined {
  if (retryAfter !== undefined) return `Wait ${retryAfter / SECOND} s before the next request.`;
  if (status === 401) {
    return "The API token is missing, wrong or revoked. Create one in Pulse under Settings → API Access, and restart pulse-mcp with it.";
  }
  if (body.error === "missing_scope") return scopeAdvice(asTexts([body.requiredScope, body.requiredScopes].flat()));
  if (body.error === "invalid_org" || body.error === "access_denied")
    return "Check --org against the token's organisation.";
  return undefined;
}

export function scopeAdvice(scopes: string[]): string {
  return `The API token needs the scope ${clip(scopes.join(" or "), 200)}. Only its owner can grant that, in Pulse under Settings → API Access.`;
}

function retryAfterOf(head: ResponseHead): number {
  const header = headerOf(head, "retry-after") ?? "";
  const wait = /^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now();
  return Number.isFinite(wait) ? Math.max(0, Math.ceil(wait / SECOND)) * SECOND : MINUTE;
}

/** Whether Pulse has no such route at all, as opposed to no such record. */
export function isMissingRoute(failure: Failure): boolean {
  return (failure.info.status === 404 && !failure.info.pulseBody) || failure.info.details?.html === true;
}

/** How long a retry loop holds off because Pulse asked it to. */
export function requestedWait(failure: Failure): number {
  return Math.min(failure.info.retryAfter ?? 0, MAX_REQUESTED_WAIT);
}
