import { oneLine } from "./text.ts";

const [START_ISOLATE, END_ISOLATE] = ["\u2068", "\u2069"];

/** The blocks that Unicode keeps for Hebrew, Arabic and the other scripts that are written from right to left. */
const RIGHT_TO_LEFT = "\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}";

/** A word in such a script, with the digits and joining signs that a name has, as in "שרת-01". */
const WORD = `[${RIGHT_TO_LEFT}](?:[-_.]*[${RIGHT_TO_LEFT}\\d])*`;
const PHRASE = new RegExp(`${WORD}(?: ${WORD})*`, "gu");

/**
 * Makes a name or a sentence from Pulse safe to show to a person, in a page or in a terminal. It loses the characters
 * that move a cursor or reverse a line. Each right-to-left phrase is isolated, so that it cannot change places with
 * the name or the figure beside it. Applying this twice does no harm, but `oneLine` would undo it.
 */
export function forDisplay(text: string): string {
  const withoutIsolates = text.replaceAll(START_ISOLATE, "").replaceAll(END_ISOLATE, "");
  return oneLine(withoutIsolates).replace(PHRASE, `${START_ISOLATE}$&${END_ISOLATE}`);
}
