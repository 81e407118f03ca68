// Whether the host ran out of CPU or memory, and who took it.

import { round } from "../../base/numbers.ts";
import type { Period } from "../model/series.ts";
import { peakIn, within } from "../model/series.ts";
import type { Survey } from "../read/survey.ts";
import {
  type Case,
  type Cause,
  type Figure,
  figureOf,
  type Inquiry,
  keptItsTraffic,
  STRENGTH,
  usualOf,
} from "./cause.ts";
import type { Neighbours } from "./neighbours.ts";
import type { ResourceHistory } from "./read.ts";
import { type Limit, type Saturation, saturationsOf } from "./saturation.ts";

const LIMITS: Record<"cpu" | "memory", Limit> = { cpu: { level: 85, rise: 15 }, memory: { level: 93, rise: 8 } };
const NAMES = { cpu: "CPU", memory: "memory" };
/** A host whose CPU is usually above this has too little of it, and no one period or neighbour is to blame. */
const ALWAYS_SATURATED = 90;
/** A neighbour is blamed if it accounts for this share of the host's rise. Two of them can be. */
const SHARE_TO_BLAME = 0.35;
const MAX_SATURATIONS = 3;

export async function inquireIntoContention(
  survey: Survey,
  question: Case,
  host: ResourceHistory,
  neighbours: Neighbours,
): Promise<Inquiry> {
  const causes: Cause[] = [];
  const ruledOut: string[] = [];
  for (const gauge of ["cpu", "memory"] as const) {
    const track = host.tracks[gauge];
    const peak = round(peakIn(track, question.period), 0);
    const usual = round(usualOf(within(track, question.period)), 0) ?? 0;
    const saturations = saturationsOf(track, LIMITS[gauge], question).slice(0, MAX_SATURATIONS);
    const blamed: Cause[] = [];
    for (const saturation of saturations)
      blamed.push(...(await blame(survey, question, host, neighbours, gauge, saturation)));
    causes.push(...blamed);
    const isBystander =
      question.subject !== host && blamed.length > 0 && blamed.every(({ kind }) => kind === "neighbour");
    if (isBystander) ruledOut.push(`It was not itself what used up the ${NAMES[gauge]} of ${host.resource.name}.`);
    if (saturations.length > 0 || peak === undefined) continue;

    const whose = `The ${NAMES[gauge]} of ${host.resource.name}`;
    if (gauge === "cpu" && usual >= ALWAYS_SATURATED) {
      const message = `${whose} is about ${usual}% busy all the time, so it has too little for what runs on it.`;
      causes.push({
        kind: "host_load",
        resource: host.resource,
        period: question.period,
        strength: STRENGTH.starved,
        message,
      });
    } else ruledOut.push(`${whose}: about ${usual}%, at most ${peak}%. Nothing used it up.`);
  }
  return { causes, ruledOut };
}

async function blame(
  survey: Survey,
  { subject }: Case,
  host: ResourceHistory,
  neighbours: Neighbours,
  gauge: "cpu" | "memory",
  saturation: Saturation,
): Promise<Cause[]> {
  const { recurs, ...period } = saturation;
  const what = `the ${NAMES[gauge]} of ${host.resource.name}`;
  const ofHost = figureOf(`${NAMES[gauge]} of ${host.resource.name}`, host.tracks[gauge], period);
  const hostsRise = Math.max(LIMITS[gauge].rise, (ofHost?.during ?? 0) - (ofHost?.usual ?? 0));
  const effects = subject === host ? [] : effectsOn(subject, saturation);
  const wasUnhurt = subject !== host && keptItsTraffic(subject, period);
  const common = { period, recurs, strength: wasUnhurt ? STRENGTH.crowded : STRENGTH.starved };
  const caveat = wasUnhurt ? " The period only coincides with that: its own traffic shows no clear fall." : "";

  const { rises, unexamined } = await neighbours.risesIn(period, gauge);
  const culprits = rises.filter(({ added }) => added / hostsRise >= SHARE_TO_BLAME).slice(0, 2);
  if (culprits.length === 0) {
    if (unexamined > 0)
      survey.note({
        source: "history",
        code: "skipped",
        what: `${unexamined} of what runs on ${host.resource.name}`,
        why: "Their load was not examined.",
      });
    const message = `Something used up ${what}, and no one guest or container explains it.${caveat}`;
    return [{ ...common, kind: "host_load", resource: host.resource, message, figures: [ofHost, ...effects] }];
  }
  return culprits.map(({ resource, track, added }): Cause => {
    const isItself = resource.id === subject.resource.id;
    const share = Math.min(100, Math.round((100 * added) / hostsRise));
    const deed = `used up ${what}, and accounts for ${share}% of the rise.`;
    const figures = [ofHost, figureOf(`${NAMES[gauge]} of ${resource.name}`, track, period)];
    if (isItself)
      return { ...common, kind: "own_limit", resource, strength: STRENGTH.starved, message: `It ${deed}`, figures };
    const message = `${resource.name} ${deed}${caveat}`;
    return { ...common, kind: "neighbour", resource, message, figures: [...figures, ...effects] };
  });
}

/** A starved guest's own CPU need not rise. Its traffic shows better what it got done. */
function effectsOn({ tracks }: ResourceHistory, period: Period): (Figure | undefined)[] {
  return [figureOf("its CPU", tracks.cpu, period), figureOf("its traffic", tracks.traffic, period, "bytes/s")];
}
