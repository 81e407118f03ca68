import { asObject, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR } from "../rpc-error.ts";
import type { Line } from "./lines.ts";

const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*${ID}`);
const TRAILING_ID = new RegExp(String.raw`${ID}\s*\}\s*$`);

/** A message that an SDK will take, or the answer to one that it would drop without a word. */
export type Incoming = { message: JsonObject } | { refusal: JsonObject };

export function refusal(id: unknown, code: number, message: string): { refusal: JsonObject } {
  return { refusal: { jsonrpc: "2.0", id: isId(id) ? id : null, error: { code, message } } };
}

/** A list is a batch. */
export function readLine(line: Line): Incoming | Incoming[] {
  if ("oversized" in line) {
    const [, id = "null"] = LEADING_ID.exec(line.oversized.head) ?? TRAILING_ID.exec(line.oversized.tail) ?? [];
    return refusal(parseJson(id), INVALID_REQUEST, "The message is over 4 MiB. Send less.");
  }
  const value = parseJson(line.text);
  if (value !== undefined)
    return Array.isArray(value) && value.length > 0 ? value.map(readMessage) : readMessage(value);
  try {
    const { id } = asObject(JSON.parse(line.text));
    return refusal(
      id,
      INVALID_REQUEST,
      "The message is over 256 levels deep, or has over a million values. Send less.",
    );
  } catch {
    return refusal(null, PARSE_ERROR, "The line is not JSON. Send one JSON-RPC message a line.");
  }
}

function readMessage(value: unknown): Incoming {
  const { jsonrpc, id, method, params, result, error } = asObject(value);
  // An answer is never answered, or two confused peers would go on for ever.
  if (method === undefined && (result !== undefined || error !== undefined)) return { message: asObject(value) };
  if (jsonrpc !== "2.0" || typeof method !== "string" || (id !== undefined && !isId(id)))
    return refusal(id, INVALID_REQUEST, "That is not a JSON-RPC 2.0 message.");
  if (id === undefined) return { message: { jsonrpc, method, params: params ?? {} } };
  if (params != null && !isObject(params)) return refusal(id, INVALID_PARAMS, "params must be an object.");
  return { message: { jsonrpc, id, method, params: params ?? {} } };
}

function isId(id: unknown): boolean {
  return typeof id === "string" || Number.isSafeInteger(id);
}
