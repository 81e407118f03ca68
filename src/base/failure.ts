import type { JsonObject } from "./json.ts";

interface FailureOptions {
  /** Fields that go beside `error` and `message`. */
  details?: JsonObject;
  status?: number;
  /** Pulse's own JSON error, which takes the place of the adapter's. */
  pulseBody?: { text: string; value: JsonObject };
  /** What to do about `pulseBody`, where that does not say. */
  advice?: string | undefined;
  retryAfter?: number | undefined;
  /** The answer was HTML, and so not from Pulse's API. */
  fromPage?: boolean;
  cause?: unknown;
}

/** Anything that goes wrong in a way that a model or a user should hear of, under a stable code. */
export class Failure extends Error {
  constructor(
    readonly code: string,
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
