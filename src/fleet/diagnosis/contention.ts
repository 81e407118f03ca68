// Whether the host ran out of CPU or memory, and who took it.

import { round } from "../../base/numbers.ts";
import { NEARLY_FULL, SATURATED, TIGHT } from "../model/limits.ts";
import { extended, meanIn, type Period, type Series } from "../model/series.ts";
import { type Cause, type Findings, figure, type Question, STRENGTH } from "./cause.ts";
import { covers, type Load, levelsInWords, trafficKept, UNHURT, usualAround } from "./load.ts";
import type { Neighbours } from "./neighbours.ts";
import {
  findSaturations,
  GAUGE_NAMES,
  rarityOf,
  type Saturation,
  stayedBelow,
  strengthOfSaturation,
} from "./saturation.ts";

/** A host has run out at `level` percent. Someone is to blame only if it rose to that by `rise` points. */
const LIMITS = { cpu: { level: TIGHT, rise: 15 }, memory: { level: NEARLY_FULL, rise: 8 } };
/** A neighbour is blamed if it accounts for this share of the host's rise. Two of them can be. */
const SHARE_TO_BLAME = 0.35;

export async function findContention(
  question: Question,
  host: Load,
  neighbours: Neighbours,
  gauge: "cpu" | "memory",
): Promise<Findings> {
  const { level, rise } = LIMITS[gauge];
  const series = host[gauge];
  const what = `${GAUGE_NAMES[gauge]} of ${host.resource.name}`;
  // A host that merely hovers around the limit has not run out.
  const saturations = findSaturations(question, host, gauge, level).filter(
    ({ period }) => riseIn(series, period) >= rise || (meanIn(series, period) ?? 0) >= SATURATED,
  );
  if (saturations.length === 0) {
    const isNormal = stayedBelow(question, host, gauge, level);
    return {
      causes: [],
      ruledOut: [isNormal && `The ${what}: ${levelsInWords(series, question.period)}. Nothing used it up.`],
    };
  }

  // The neighbours' histories are shared, but only so many are read. So the steepest rise has the first choice.
  const steepestFirst = saturations.sort((a, b) => riseIn(series, b.period) - riseIn(series, a.period));
  const causes: Cause[] = [];
  for (const saturation of steepestFirst) causes.push(...(await blame(question, host, neighbours, gauge, saturation)));
  const isBystander = question.subject !== host && causes.every(({ kind }) => kind === "neighbour");
  const isCleared = isBystander && covers(series, question.period);
  return { causes, ruledOut: [isCleared && `It was not itself what used up the ${what}.`] };
}

function riseIn(series: Series, period: Period): number {
  const during = meanIn(series, period) ?? 0;
  return during - (usualAround(series, period) ?? during);
}

async function blame(
  { survey, subject }: Question,
  host: Load,
  neighbours: Neighbours,
  gauge: "cpu" | "memory",
  { period, recurs }: Saturation,
): Promise<Cause[]> {
  const what = `${GAUGE_NAMES[gauge]} of ${host.resource.name}`;
  const ofHost = figure(what, host[gauge], period);
  const traffic = subject === host ? undefined : trafficKept(subject, period);
  const evidence = (rarity: number, isItself = false): Omit<Cause, "kind" | "resource" | "message"> => {
    const wasUnhurt = !isItself && traffic !== undefined && traffic > UNHURT;
    return {
      period,
      recurs,
      gauge,
      rarity,
      strength: wasUnhurt ? STRENGTH.crowded : strengthOfSaturation(rarity, traffic),
    };
  };
  const showsNoFall = subject !== host && covers(subject.traffic, period) && (traffic ?? 1) > UNHURT;
  const caveat = showsNoFall ? " The period only coincides with that: its own traffic shows no clear fall." : "";
  // A starved guest's own CPU need not rise. Its traffic shows better what it got done.
  const effects =
    subject === host
      ? []
      : [figure("its CPU", subject.cpu, period), figure("its traffic", subject.traffic, period, "bytes/s")];
  const ofWholeHost = (message: string): Cause[] => [
    {
      ...evidence(rarityOf(host[gauge], period)),
      kind: "host_load",
      resource: host.resource,
      message,
      figures: [ofHost, ...effects],
    },
  ];

  const hostsRise = riseIn(host[gauge], period);
  if (hostsRise < LIMITS[gauge].rise) {
    const during = round(meanIn(host[gauge], period), 0);
    return ofWholeHost(
      `The ${what} was at ${during}%, and hardly less before and after. It has too little for what runs on it.`,
    );
  }
  const { rises, unexamined } = await neighbours.risesIn(period, gauge, SHARE_TO_BLAME * hostsRise);
  if (rises.length === 0) {
    const skipped = `${unexamined} of what runs on ${host.resource.name}`;
    if (unexamined > 0)
      survey.note({
        source: "history",
        code: "skipped",
        resources: [host.resource],
        what: skipped,
        why: "Their load was not examined.",
      });
    return ofWholeHost(`Something used up the ${what}, and no one guest or container explains it.${caveat}`);
  }
  const culprits = rises.slice(0, 2).map(async ({ resource, series, added }): Promise<Cause> => {
    const rarity = rarityOf(extended(series, await neighbours.readWeek(resource, gauge)), period);
    const share = Math.min(100, Math.round((100 * added) / hostsRise));
    const deed = `used up the ${what}, and accounts for ${share}% of the rise.`;
    const figures = [ofHost, figure(`${GAUGE_NAMES[gauge]} of ${resource.name}`, series, period)];
    if (resource.id === subject.resource.id)
      return { ...evidence(rarity, true), kind: "own_limit", resource, message: `It ${deed}`, figures };
    const message = `${resource.name} ${deed}${caveat}`;
    return { ...evidence(rarity), kind: "neighbour", resource, message, figures: [...figures, ...effects] };
  });
  return Promise.all(culprits);
}
