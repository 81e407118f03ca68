// Whether a guest or a container ran out of the CPU that it was given, while its host may have had plenty.

import { round } from "../../base/numbers.ts";
import { EXHAUSTED, NEARLY_FULL, SATURATED, TIGHT } from "../model/limits.ts";
import type { Series } from "../model/series.ts";
import { meanIn, type Period, within } from "../model/series.ts";
import { isGuest } from "../model/types.ts";
import { type Cause, type Findings, figure, type Question } from "./cause.ts";
import { levelsInWords, trafficKept, usualIn } from "./load.ts";
import { findSaturations, GAUGE_NAMES, quietLevel, rarityOf, stayedBelow, strengthOfSaturation } from "./saturation.ts";

/** In points. A guest that works at 93% reaches 96% many times on every ordinary day. */
const CLEAR_RISE = 10;

/** `shareOfHost` is the points of its host's CPU that one point of its own comes to. */
export function findOwnCpuLimit(question: Question, shareOfHost: number | undefined): Findings {
  const { subject, period } = question;
  const { resource, cpu } = subject;
  const ownCores = resource.cores ? `its ${resource.cores} ${resource.cores === 1 ? "core" : "cores"}` : "its CPU";
  // A container's CPU is a share of its whole host.
  const cores = isGuest(resource) ? ownCores : "its host's CPU";
  const notCovered = [!isGuest(resource) && "A CPU limit on the container: Pulse does not know of any."];
  // A guest that always works at about 90% is doing what it was sized for, and has run out only when it has no more.
  const isAlwaysBusy = quietLevel(cpu) >= TIGHT;
  const limit = isAlwaysBusy ? limitOfBusy(cpu, period) : SATURATED;
  const causes = ownLimitCauses(question, "cpu", limit, cores);
  if (causes.length > 0) return { causes, notCovered };
  if (isAlwaysBusy && (usualIn(cpu, period) ?? 0) >= TIGHT)
    return { causes, notCovered, remarks: [`Its CPU: ${levelsInWords(cpu, period)}. It is nearly always that busy.`] };
  if (!stayedBelow(question, subject, "cpu", SATURATED)) return { causes, notCovered };

  const ofHost = round((usualIn(cpu, period) ?? 0) * (shareOfHost ?? 0), 0);
  const inHost = shareOfHost && isGuest(resource) ? `, which is ${ofHost}% of ${resource.host}` : "";
  const levels = levelsInWords(cpu, period, ` of ${cores}${inHost}`);
  return { causes, notCovered, ruledOut: [`Its CPU: ${levels}. It did not run out for as long as 10 minutes.`] };
}

/** Being nearly full counts if it lasts through the period. A moment of it counts only after a clear rise. */
function limitOfBusy(cpu: Series, period: Period): number {
  const isNearlyFullThroughout = quietLevel(within(cpu, period)) >= NEARLY_FULL;
  return isNearlyFullThroughout ? NEARLY_FULL : Math.min(EXHAUSTED, quietLevel(cpu) + CLEAR_RISE);
}

/** `what` is the gauge in words, such as "its memory". */
export function ownLimitCauses(question: Question, gauge: "cpu" | "memory", limit: number, what: string): Cause[] {
  const { subject } = question;
  const { resource, [gauge]: series } = subject;
  return findSaturations(question, subject, gauge, limit).map(({ period, recurs }) => {
    const rarity = rarityOf(series, period);
    const levels = figure(`its ${GAUGE_NAMES[gauge]}`, series, period);
    return {
      kind: "own_limit",
      resource,
      period,
      recurs,
      gauge,
      rarity,
      strength: strengthOfSaturation(rarity, trafficKept(subject, period)),
      message: levels
        ? `It used all of ${what}.`
        : `It uses ${round(meanIn(series, period), 0)}% of ${what} all the time.`,
      figures: [levels],
    };
  });
}
