// Whether a guest or a container ran out of what it was given, while its host may have had plenty.

import { round } from "../../base/numbers.ts";
import { peakIn, within } from "../model/series.ts";
import { isGuest } from "../model/types.ts";
import { type Case, type Cause, figureOf, type Inquiry, STRENGTH, usualOf } from "./cause.ts";
import { type Limit, saturationsOf } from "./saturation.ts";

const LIMITS: Record<"cpu" | "memory", Limit> = { cpu: { level: 90, rise: 15 }, memory: { level: 96, rise: 10 } };
/** A guest whose CPU is usually above this has too few cores. */
const ALWAYS_SATURATED = 95;

/** `shareOfHost` is the points of its host's CPU that one point of its own comes to. */
export function inquireIntoOwnCpu(question: Case, shareOfHost: number | undefined): Inquiry {
  const { resource, tracks } = question.subject;
  const peak = round(peakIn(tracks.cpu, question.period), 0);
  const usual = round(usualOf(within(tracks.cpu, question.period)), 0) ?? 0;
  if (peak === undefined) return { causes: [] };
  // A container's CPU is a share of its whole host, and Pulse does not know of any limit on it.
  if (!isGuest(resource))
    return { causes: [], ruledOut: [`Its CPU: about ${usual}% of its host's, at most ${peak}%.`] };

  const cores = resource.cores ? `its ${resource.cores} ${resource.cores === 1 ? "core" : "cores"}` : "its CPU";
  const causes = ownLimitCauses(question, "cpu", `It used all of ${cores}.`);
  if (causes.length > 0) return { causes };
  if (usual >= ALWAYS_SATURATED) {
    const message = `It uses ${usual}% of ${cores} all the time.`;
    return { causes: [{ kind: "own_limit", resource, period: question.period, strength: STRENGTH.starved, message }] };
  }
  const ofHost = shareOfHost ? `, which is ${Math.round(usual * shareOfHost)}% of ${resource.host}` : "";
  const ofWeek = round(usualOf(tracks.cpu), 0);
  const level = `about ${usual}% of ${cores}${ofHost}, at most ${peak}%, and ${ofWeek}% over the week`;
  return { causes, ruledOut: [`Its CPU: ${level}. It did not run out of its own cores.`] };
}

export function ownLimitCauses(question: Case, gauge: "cpu" | "memory", message: string): Cause[] {
  const { resource, tracks } = question.subject;
  return saturationsOf(tracks[gauge], LIMITS[gauge], question)
    .slice(0, 2)
    .map(({ recurs, ...period }) => {
      const figures = [figureOf(gauge === "cpu" ? "its CPU" : "its memory", tracks[gauge], period)];
      return { kind: "own_limit", resource, period, recurs, strength: STRENGTH.starved, message, figures };
    });
}
