import { distinct, groupBy } from "../../base/lists.ts";
import type { Unchecked } from "../model/gaps.ts";
import { shorten } from "./redact.ts";

const MAX_LENGTH = 200;

/** One entry for each reason, which names all that the reason applies to. Those beyond `most` share a last entry. */
export function listUnchecked(gaps: Unchecked[], most = Number.POSITIVE_INFINITY, length = MAX_LENGTH): Unchecked[] {
  const byReason: [string, Unchecked[]][] = [...groupBy(gaps, ({ why }) => why)];
  const rest = byReason.splice(most).flatMap(([, same]) => same);
  if (rest.length > 0) byReason.push(["Each for a reason of its own.", rest]);
  return byReason.map(([why, same]) => ({
    what: shorten(distinct(same.map(({ what }) => what)).join(", "), length),
    why: shorten(why, length),
  }));
}
