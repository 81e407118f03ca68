import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { toFailure } from "../base/failure.ts";

const RESOURCE_NOT_FOUND = -32002;
const CODES = new Map([
  ["unknown_tool", ErrorCode.InvalidParams],
  ["invalid_arguments", ErrorCode.InvalidParams],
  ["cursor_expired", ErrorCode.InvalidParams],

  ["resource_not_found", RESOURCE_NOT_FOUND],
]);

export function toRpcError(error: unknown): { code: number; message: string; data: object } {
  const { code, message } = toFailure(error);
  return { code: CODES.get(code) ?? ErrorCode.InternalError, message, data: { error: code } };
}
