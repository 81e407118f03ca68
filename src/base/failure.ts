import type { ErrorCode } from "./error-codes.ts";
import type { JsonObject } from "./json.ts";

interface FailureOptions {
  /** Fields that go beside `error` and `message`. */
  details?: JsonObject;
  status?: number;
  /** Pulse's own JSON error, which takes the place of the adapter's. */
  pulseBody?: { text: string; value: JsonObject };
  /** What to do about the error in `pulseBody`, if Pulse's own message does not say. */
  advice?: string | undefined;
  retryAfter?: number | undefined;
  /** The answer was an HTML page, so it did not come from Pulse's API. */
  fromPage?: boolean;
  cause?: unknown;
}

/** Anything that goes wrong in a way that a model or a user should hear of, under a stable code. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly info: FailureOptions = {},
  ) {
    super(message, { cause: info.cause });
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure("internal_error", `pulse-mcp failed: ${messageOf(error)}. Please report this.`, {
    cause: error,
  });
}

export function invalidArguments(message: string): Failure {
  return new Failure("invalid_arguments", message);
}

export function cancelled(): Failure {
  return new Failure("cancelled", "The call was cancelled.");
}
