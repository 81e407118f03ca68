import { parseJson } from "../../base/json.ts";
import { type Incoming, MAX_MESSAGE_BYTES, readMessages, refusal, TOO_LARGE } from "../incoming.ts";
import { INVALID_REQUEST } from "../rpc-error.ts";

const EDGE_BYTES = 200;
const NEWLINE = 0x0a;
const utf8 = new TextDecoder();

export type Line = { text: string } | { oversized: { head: string; tail: string } };

/** Splits bytes into lines. Of a line over 4 MiB it keeps only the two ends, where the request's id may be. */
export class LineSplitter {
  private pieces: Buffer[] = [];
  private bytes = 0;

  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.keep(chunk.subarray(start, end));
      lines.push(this.flush());
      start = end + 1;
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
    return lines;
  }

  /** Returns the bytes gathered so far as a line, and starts a new one. */
  flush(): Line {
    const whole = this.pieces.length === 1 ? (this.pieces[0] as Buffer) : Buffer.concat(this.pieces);
    const oversized = this.bytes > MAX_MESSAGE_BYTES;
    this.pieces = [];
    this.bytes = 0;
    if (!oversized) return { text: utf8.decode(whole) };
    return {
      oversized: { head: utf8.decode(whole.subarray(0, EDGE_BYTES)), tail: utf8.decode(whole.subarray(-EDGE_BYTES)) },
    };
  }

  private keep(piece: Buffer): void {
    this.pieces.push(piece);
    this.bytes += piece.length;
    if (this.bytes <= MAX_MESSAGE_BYTES) return;
    const whole = Buffer.concat(this.pieces);
    this.pieces = [Buffer.concat([whole.subarray(0, EDGE_BYTES), whole.subarray(-EDGE_BYTES)])];
  }
}

const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*${ID}`);
const TRAILING_ID = new RegExp(String.raw`${ID}\s*\}\s*$`);

/** Reads the messages in a line. A line that is too long is refused, with its id if that is at either end. */
export function readLine(line: Line): Incoming | Incoming[] {
  if ("text" in line) return readMessages(line.text);
  const [, id = "null"] = LEADING_ID.exec(line.oversized.head) ?? TRAILING_ID.exec(line.oversized.tail) ?? [];
  return refusal(parseJson(id), INVALID_REQUEST, TOO_LARGE);
}
