// A disk can be saturated while every CPU idles, and Pulse has no figure for that. What it can show is that a guest
// got much less done than usual, just while a neighbour read or wrote much more.

import { HOUR, isoSeconds, MINUTE } from "../../base/time.ts";
import {
  lengthOf,
  meanIn,
  overlap,
  overlaps,
  type Period,
  periodsWhere,
  quantile,
  type Series,
} from "../model/series.ts";
import { type Cause, type Findings, figure, isOngoing, type Question, STRENGTH } from "./cause.ts";
import { covers, isBeyondWeek, LEAST_TRAFFIC, SLUMP, usualIn } from "./load.ts";
import type { Neighbours } from "./neighbours.ts";

const [SHORTEST_SLUMP, LONGEST_SLUMP] = [15 * MINUTE, 6 * HOUR];
/** A neighbour's disk is surging if it adds this many bytes a second, and is this many times as busy as usual. */
const [SURGE, SURGE_FACTOR] = [30_000_000, 5];

/** `explained` are the causes that were found by other means. */
export async function findSlumps(question: Question, neighbours: Neighbours, explained: Cause[]): Promise<Findings> {
  const { resource: subject, traffic } = question.subject;
  const slumps = slumpsIn(traffic).filter((slump) => overlaps(slump, question.period));
  const isExplained = (slump: Period): boolean =>
    explained.some(
      ({ period }) => period && overlap(period, slump) > lengthOf(slump) / 2 && lengthOf(period) < LONGEST_SLUMP,
    );
  const [longest] = slumps.filter((slump) => !isExplained(slump)).sort((a, b) => lengthOf(b) - lengthOf(a));
  if (!longest) {
    // A whole day's mean would not show one.
    const wasMeasured = covers(traffic, question.period) && !isBeyondWeek(question.period, question.now);
    const sentence = "Its traffic had no sudden fall of 15 minutes to 6 hours.";
    return { causes: [], ruledOut: [wasMeasured && slumps.length === 0 && sentence] };
  }

  const { rises } = await neighbours.risesIn(longest, "disk", SURGE);
  const surging = rises.find(({ resource }) => resource.id !== subject.id);
  const disk = surging && figure(`disk I/O of ${surging.resource.name}`, surging.series, longest, "bytes/s");
  if (!surging || !disk || disk.during < SURGE_FACTOR * disk.usual) {
    const end = isOngoing(longest, question.now) ? "until now" : `to ${isoSeconds(longest.to)}`;
    const remark = `Its traffic fell by about half or more from ${isoSeconds(longest.from)} ${end}, and Pulse does not show why.`;
    return { causes: [], remarks: [remark] };
  }
  const cause: Cause = {
    kind: "neighbour",
    resource: surging.resource,
    period: longest,
    strength: STRENGTH.slowed,
    message: `A fall in its traffic coincides with heavy disk use by ${surging.resource.name}, on the same host.`,
    figures: [disk, figure("its traffic", traffic, longest, "bytes/s")],
  };
  return { causes: [cause] };
}

function slumpsIn(traffic: Series): Period[] {
  const usual = quantile(traffic, 0.5) ?? 0;
  if (usual < LEAST_TRAFFIC) return [];
  return periodsWhere(traffic, ({ value }) => value < (SLUMP + 0.1) * usual, 5 * MINUTE).filter((period) => {
    // Traffic also falls at the end of a working day, but then it stays low for the night.
    const before = usualIn(traffic, { from: period.from - HOUR, to: period.from }) ?? 0;
    const after = usualIn(traffic, { from: period.to, to: period.to + HOUR }) ?? before;
    const isDeep = (meanIn(traffic, period) ?? Infinity) <= SLUMP * Math.min(before, after);
    return isDeep && lengthOf(period) >= SHORTEST_SLUMP && lengthOf(period) <= LONGEST_SLUMP;
  });
}
