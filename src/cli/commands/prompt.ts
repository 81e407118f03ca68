import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";

/** Asks on the terminal. Ctrl-C and Ctrl-D give `undefined`. */
export async function promptFor(question: string, { hidden = false } = {}): Promise<string | undefined> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  if (hidden) process.stderr.write(question);
  const closed = new Promise<undefined>((resolve) => terminal.once("close", () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
  terminal.close();
  if (hidden) process.stderr.write("\n");
  return answer;
}
