import { asObject, isObject, type JsonObject, omit, parseJson } from "../base/json.ts";
import { INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR } from "./rpc-error.ts";

export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
export const TOO_LARGE = "The message is over 4 MiB. Send less.";
export const MAX_OPEN_REQUESTS = 4096;
export const MAX_OPEN_MEMORY = 128 * 1024 * 1024;
export const TOO_MANY = "Too many requests are open, so nothing was done. Wait for some answers, and try again.";
export const STILL_OPEN = "A request with this id is still open. Nothing was done.";

const RELATED_TASK = "io.modelcontextprotocol/related-task";

/**
 * Either a message that is safe to hand to an SDK, or the error that answers it. The SDKs drop a malformed message
 * without any answer, which would leave the client waiting.
 */
export type Incoming = { message: JsonObject } | { refusal: JsonObject };

export function refusal(id: unknown, code: number, message: string): { refusal: JsonObject } {
  return { refusal: { jsonrpc: "2.0", id: isId(id) ? id : null, error: { code, message } } };
}

/** Reads one JSON-RPC message, or returns a list if the text is a batch. */
export function readMessages(text: string): Incoming | Incoming[] {
  const value = parseJson(text);
  if (value !== undefined)
    return Array.isArray(value) && value.length > 0 ? value.map(readMessage) : readMessage(value);
  try {
    const { id } = asObject(JSON.parse(text));
    return refusal(
      id,
      INVALID_REQUEST,
      "The message is over 256 levels deep, or has over a million values. Send less.",
    );
  } catch {
    return refusal(null, PARSE_ERROR, "That is not JSON. Send one JSON-RPC message in each line or body.");
  }
}

export function isRequest({ id, method }: JsonObject): boolean {
  return id !== undefined && method !== undefined;
}

/** The id of the request that a message cancels, if it does. */
export function cancelledBy({ method, params }: JsonObject): unknown {
  return method === "notifications/cancelled" ? asObject(params).requestId : undefined;
}

/**
 * Whether a message is taken even at the limits on open requests. Those may need a response, a cancellation or a ping
 * in order to end. In revision 2026-07-28, the answer to a question is a call that carries the question's state.
 */
export function isTakenAtLimit(message: JsonObject): boolean {
  const { method, params } = message;
  const isAnswer =
    method === "tools/call" && namesRevision(params) && typeof asObject(params).requestState === "string";
  return !isRequest(message) || method === "ping" || isAnswer;
}

/** From 2026-07-28 on there is no handshake, and each request names its revision. */
export function namesRevision(params: unknown): boolean {
  return "io.modelcontextprotocol/protocolVersion" in asObject(asObject(params)._meta);
}

export function isStatelessRevision(revision: string): boolean {
  return /^\d{4}-/.test(revision) && revision >= "2026-07-28";
}

function readMessage(value: unknown): Incoming {
  const { jsonrpc, id, method, params, result, error } = asObject(value);
  // A response is never refused, even a malformed one, or two confused peers could trade errors for ever.
  if (method === undefined && (result !== undefined || error !== undefined)) return { message: asObject(value) };
  if (jsonrpc !== "2.0" || typeof method !== "string" || (id !== undefined && !isId(id)))
    return refusal(id, INVALID_REQUEST, "That is not a JSON-RPC 2.0 message.");
  // The SDKs ignore a cancellation whose reason is not text, and the cancelled write would then be sent. So only the
  // request's id is passed on.
  if (id === undefined && method === "notifications/cancelled")
    return { message: { jsonrpc, method, params: { requestId: asObject(params).requestId } } };
  if (id === undefined) return { message: { jsonrpc, method, params: params ?? {} } };
  if (params != null && !isObject(params)) return refusal(id, INVALID_PARAMS, "params must be an object.");
  if (!isMeta(asObject(params)._meta)) return refusal(id, INVALID_PARAMS, "params._meta is not valid.");
  return { message: { jsonrpc, id, method, params: withoutTask(asObject(params)) } };
}

/** A server that offers no tasks must serve a request that asks for one like any other. The SDK would refuse it. */
function withoutTask(params: JsonObject): JsonObject {
  const plain = omit(params, ["task"]);
  return isObject(params._meta) ? { ...plain, _meta: omit(params._meta, [RELATED_TASK]) } : plain;
}

function isMeta(meta: unknown = {}): boolean {
  const { progressToken: token, [RELATED_TASK]: task } = asObject(meta);
  const isTask = task === undefined || typeof asObject(task).taskId === "string";
  return isObject(meta) && isTask && (token === undefined || isId(token));
}

function isId(id: unknown): boolean {
  return typeof id === "string" || Number.isSafeInteger(id);
}
