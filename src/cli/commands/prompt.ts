import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { type Readable, Writable } from "node:stream";
import { ReadStream, WriteStream } from "node:tty";

export interface Terminal {
  input: Readable;
  output: Writable;
}

/** Opens the terminal that the command was typed on, even if stdin is a pipe. Returns `undefined` if there is none. */
export function openTerminal(): Terminal | undefined {
  const { stdin, stdout, stderr, platform } = process;
  if (stdin.isTTY && stderr.isTTY) return { input: stdin, output: stderr };
  // If all three streams are redirected, the caller is a program and not a person, even if it has a terminal.
  if (!stdin.isTTY && !stdout.isTTY && !stderr.isTTY) return undefined;
  const [keys, screen] = platform === "win32" ? ["\\\\.\\CONIN$", "\\\\.\\CONOUT$"] : ["/dev/tty", "/dev/tty"];
  try {
    return { input: new ReadStream(openSync(keys, "r+")), output: new WriteStream(openSync(screen, "r+")) };
  } catch {
    return stdin.isTTY ? { input: stdin, output: stderr } : undefined;
  }
}

/** Asks on the terminal. Ctrl-C and Ctrl-D give `undefined`. */
export async function promptFor(
  question: string,
  {
    hidden = false,
    terminal = { input: process.stdin, output: process.stderr },
  }: { hidden?: boolean; terminal?: Terminal } = {},
): Promise<string | undefined> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : terminal.output;
  const reader = createInterface({ input: terminal.input, output, terminal: true });
  if (hidden) terminal.output.write(question);
  const closed = new Promise<undefined>((resolve) => reader.once("close", () => resolve(undefined)));
  const answer = await Promise.race([reader.question(question).catch(() => undefined), closed]);
  reader.close();
  if (hidden || answer === undefined) terminal.output.write("\n");
  return answer;
}
