import { Failure, messageOf } from "../base/failure.ts";
import { asObject } from "../base/json.ts";
export const FAILED = 1;
export const BAD_USAGE = 2;

/** Ends the program with a message and an exit code. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = FAILED,
    /** What the user can choose from. Each is printed on a line of its own, below the message. */
    readonly choices: string[] = [],
  ) {
    super(message);
  }
}

export function usageError(message: string): CliError {
  return new CliError(message, BAD_USAGE);
}

/** A name that means several resources is refused with their ids, which a person could not otherwise know. */
export function withCandidates(error: unknown): unknown {
  const candidates = error instanceof Failure && error.info.details?.candidates;
  if (!Array.isArray(candidates)) return error;
  const lines = candidates.map(asObject).map(({ id, name, type }) => `${id}  ${name} (${type})`);
  return new CliError(messageOf(error), FAILED, lines);
}
