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
