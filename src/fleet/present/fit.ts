import { jsonBytes } from "../../base/json.ts";
import { type Disclosure, redact } from "./redact.ts";

/** The answer at the first of `details` with which it fits `maxBytes` as its reader will get it, or else at the last. */
export function fitToSize<Detail, Answer>(
  details: Detail[],
  answerWith: (detail: Detail) => Answer,
  maxBytes: number,
  disclosure: Disclosure,
): Answer {
  const fits = (detail: Detail): boolean => jsonBytes(redact(answerWith(detail), disclosure)) <= maxBytes;
  return answerWith(details.find(fits) ?? (details.at(-1) as Detail));
}
