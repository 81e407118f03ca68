import { parseJson, restoreNumbers } from "../base/json.ts";
import type { Log } from "../base/log.ts";
import type { Secrets } from "../base/secrets.ts";
import { oneLine } from "../base/text.ts";

export function stderrLog(secrets?: Secrets): Log {
  return (message) => {
    // A client may close stderr and still use the session, so errors in writing to it are ignored.
    if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => {});
    process.stderr.write(`pulse-mcp: ${oneLine(secrets?.mask(message) ?? message)}\n`);
  };
}

/** Writes a command's output, and settles when it is out. Control characters are escaped as JSON would. */
export function print(text: string): Promise<void> {
  return printAsItIs(escaped(text));
}

/** Prints JSON text: indented for a person, and as it is for a program. */
export function printJson(text: string): Promise<void> {
  const value = process.stdout.isTTY ? parseJson(text) : undefined;
  return print(value === undefined ? text : restoreNumbers(JSON.stringify(value, null, 2)));
}

/** For output that is known to be safe, and whose colours and marks of direction must stay. */
export function printAsItIs(text: string): Promise<void> {
  // A write that fills the disk is cut short with no error. Only the next one fails, so the line's end goes by itself.
  process.stdout.write(text);
  return new Promise((resolve) => process.stdout.write("\n", () => resolve()));
}

/** Writes lines for a person that are not a command's output, such as the text before a question. */
export function say(...lines: string[]): void {
  for (const line of lines) process.stderr.write(`${escaped(line)}\n`);
}

function escaped(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\r" ? "" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Runs `action` for each signal that asks the program to end. */
export function onStopSignal(action: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, action);
}
