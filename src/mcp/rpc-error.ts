import { toFailure } from "../base/failure.ts";
import { clip } from "../base/text.ts";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
const RESOURCE_NOT_FOUND = -32002;
const MAX_MESSAGE_LENGTH = 1000;

const CODES = new Map([
  ["unknown_method", METHOD_NOT_FOUND],
  ["unsupported_revision", INVALID_REQUEST],
  ["unknown_tool", INVALID_PARAMS],
  ["invalid_arguments", INVALID_PARAMS],
  ["ambiguous_resource", INVALID_PARAMS],
  ["cursor_expired", INVALID_PARAMS],
  ["resource_not_found", RESOURCE_NOT_FOUND],
]);

/** Turns a failure into an error that either SDK sends on with its `code`, `message` and `data`. */
export function toRpcError(error: unknown): Error & { code: number; data: { error: string } } {
  const { code, message } = toFailure(error);
  return Object.assign(new Error(clip(message, MAX_MESSAGE_LENGTH)), {
    code: CODES.get(code) ?? INTERNAL_ERROR,
    data: { error: code },
  });
}
