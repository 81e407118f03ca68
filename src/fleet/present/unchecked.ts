import { distinct, groupBy, unlessEmpty } from "../../base/lists.ts";
import type { Limit, Unchecked } from "../model/gaps.ts";
import { combine, shorten } from "./redact.ts";

const MAX_LENGTH = 200;

/** One entry for each reason, which names all that the reason applies to. Those beyond `most` share a last entry. */
export function listUnchecked(gaps: Unchecked[], most = Number.POSITIVE_INFINITY, length = MAX_LENGTH): Unchecked[] {
  const byReason: [string, Unchecked[]][] = [...groupBy(gaps, ({ why }) => why)];
  const rest = byReason.splice(most).flatMap(([, same]) => same);
  if (rest.length > 0) byReason.push(["Each for a reason of its own.", rest]);
  return byReason.map(([why, same]) => ({
    what: combine(
      same.map(({ what }) => what),
      (names) => shorten(distinct(names).join(", "), length),
    ),
    why: shorten(why, length),
  }));
}

/** Each limit once, in an order that does not depend on which read ended first. */
export function listLimits(limits: Limit[], length = MAX_LENGTH): string[] | undefined {
  const byWords = new Map(limits.map(({ sentence }) => [String(sentence), sentence]));
  return unlessEmpty([...byWords.values()].sort().map((sentence) => shorten(sentence, length)));
}
