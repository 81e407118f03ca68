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
  const safe = text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\r" ? "" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return new Promise((resolve) => process.stdout.write(`${safe}\n`, () => resolve()));
}
