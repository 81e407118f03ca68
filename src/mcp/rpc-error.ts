import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { toFailure } from "../base/failure.ts";

const RESOURCE_NOT_FOUND = -32002;
const CODES = new Map([
  ["unknown_tool", ErrorCode.InvalidParams],
  ["invalid_arguments", ErrorCode.InvalidParams],
  ["cursor_expired", ErrorCode.InvalidParams],
  ["unknown_method", ErrorCode.MethodNotFound],
  ["resource_not_found", RESOURCE_NOT_FOUND],
]);

/** A failure in the shape that the SDK sends as a JSON-RPC error. */
export function toRpcError(error: unknown): Error {
  const { code, message } = toFailure(error);
  return Object.assign(new Error(message), { code: CODES.get(code) ?? ErrorCode.InternalError, data: { error: code } });
}
