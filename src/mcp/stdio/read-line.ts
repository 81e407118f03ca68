import { parseJson } from "../../base/json.ts";
import { type Incoming, readMessages, refusal, TOO_LARGE } from "../incoming.ts";
import { INVALID_REQUEST } from "../rpc-error.ts";
import type { Line } from "./lines.ts";

const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*${ID}`);
const TRAILING_ID = new RegExp(String.raw`${ID}\s*\}\s*$`);

/** Reads the messages in a line. A line that is too long is refused, with its id if that is at either end. */
export function readLine(line: Line): Incoming | Incoming[] {
  if ("text" in line) return readMessages(line.text);
  const [, id = "null"] = LEADING_ID.exec(line.oversized.head) ?? TRAILING_ID.exec(line.oversized.tail) ?? [];
  return refusal(parseJson(id), INVALID_REQUEST, TOO_LARGE);
}
