// A guest or a container that runs out of its own memory: slowly, suddenly, or so far that it is killed.

import { lowest } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { DAY, HOUR, isoSeconds, MINUTE } from "../../base/time.ts";
import { memoryTrend } from "../analysis/forecast/memory.ts";
import type { Resource } from "../model/resource.ts";
import type { Period, Series } from "../model/series.ts";
import { meanIn, overlaps, peakIn, within } from "../model/series.ts";
import { span } from "../present/figures.ts";
import { type Case, type Cause, type Figure, type Inquiry, STRENGTH, usualAround, usualOf } from "./cause.ts";
import { ownLimitCauses } from "./own-limits.ts";
import type { ResourceHistory } from "./read.ts";

/** A reading is taken every few seconds, so the last one before a kill may be this far short of the limit. */
const NEAR_THE_LIMIT = 92;
/** Growth slows nothing while there is room. Above this level, it begins to squeeze out the caches. */
const SHORT_OF_MEMORY = 85;
/** Memory that is full within this many days is a cause even while there is room. */
const SOON = 7;

/** `restarts` are the times in the examined period at which Pulse saw it restart. */
export function inquireIntoMemory(question: Case, restarts: number[]): Inquiry {
  const { tracks } = question.subject;
  const kill = killOf(question, restarts);
  const growth = growthOf(question);
  const found = [kill, growth].filter((cause) => cause !== undefined);
  const causes = found.length > 0 ? found : ownLimitCauses(question, "memory", "It used all of its memory.");
  const peak = round(peakIn(tracks.memory, question.period), 0);
  const usual = round(usualOf(within(tracks.memory, question.period)), 0);
  // What is normal about a host's memory is said with its load.
  const isNormal = causes.length === 0 && peak !== undefined && question.host !== question.subject;
  return { causes, ruledOut: [isNormal && `Its memory: about ${usual}%, at most ${peak}%, with no sign of a leak.`] };
}

function isMarkedAsKilled({ row: { docker, kubernetes } }: Resource): boolean {
  return (
    docker?.oomKilled === true || (kubernetes?.podContainers.some(({ reason }) => reason === "OOMKilled") ?? false)
  );
}

/** Docker clears its mark when a container starts again. A restart just after the memory was full says the same. */
function killOf({ subject, host, period, now }: Case, restarts: number[]): Cause | undefined {
  const { resource, tracks } = subject;
  const afterFullMemory = restarts.filter((time) => wasFullBefore(tracks.memory, time));
  const isMarked = isMarkedAsKilled(resource);
  if (!isMarked && afterFullMemory.length === 0) return undefined;

  const lastFull = tracks.memory.findLast(({ peak }) => peak >= NEAR_THE_LIMIT)?.to;
  // Pulse may have logged only the later restarts of a loop, and the memory shows when the loop began.
  const first = lowest([...afterFullMemory, isMarked ? lastFull : undefined]) ?? lowest(restarts);
  const last = isMarked ? now : Math.max(...afterFullMemory);
  const when = first === undefined ? undefined : { from: Math.min(first, last), to: last };
  if (when && !overlaps(when, period)) return undefined;

  const limit = resource.row.metrics?.memory?.total;
  const hostsPeak = host && peakIn(host.tracks.memory, when ?? period);
  const isHostFull = hostsPeak !== undefined && hostsPeak >= NEAR_THE_LIMIT;
  const atLimit =
    limit && !isHostFull && limit < (host?.resource.memory?.total ?? Infinity)
      ? ` at its limit of ${sizeInWords(limit)}`
      : "";
  const sentences = [
    isMarked
      ? `It was killed for lack of memory${atLimit}.`
      : `Its restart coincides with its memory running full${atLimit}.`,
    restarts.length > 1 && `It has restarted ${restarts.length} times.`,
    isHostFull && "Its host was out of memory too.",
    hostsPeak !== undefined &&
      !isHostFull &&
      "Its host has memory to spare, so it needs a higher limit; a restart will not help.",
  ];
  const figures = when && [memoryFigure("its memory", tracks.memory, when.from), host && hostFigure(host, when)];
  const message = sentences.filter(Boolean).join(" ");
  return { kind: "out_of_memory", resource, period: when, strength: STRENGTH.killed, message, figures };
}

function wasFullBefore(memory: Series, time: number): boolean {
  const before = peakIn(memory, { from: time - 6 * MINUTE, to: time }) ?? 0;
  // A guest whose memory is always full is not killed for that, and restarts for other reasons.
  return before >= NEAR_THE_LIMIT && before - (usualOf(memory) ?? 0) >= 10;
}

function memoryFigure(of: string, memory: Series, time: number): Figure | undefined {
  const during = round(peakIn(memory, { from: time - 6 * MINUTE, to: time }), 0);
  const usual = round(usualOf(memory), 0);
  return during === undefined || usual === undefined ? undefined : { of, unit: "percent", during, usual };
}

function hostFigure(host: ResourceHistory, { from }: Period): Figure | undefined {
  return memoryFigure(`memory of ${host.resource.name}`, host.tracks.memory, from);
}

function counted(days: number): string {
  return days === 1 ? "a day" : `${days} days`;
}

function growthOf({ subject, moment, now }: Case): Cause | undefined {
  const { resource, tracks, weekOfMemory } = subject;
  const time = moment?.time ?? now;
  const isPresent = now - time < 15 * MINUTE && !resource.staleSince;
  const percent = isPresent ? resource.usage.memory : meanIn(tracks.memory, { from: time - 15 * MINUTE, to: time });
  if (percent === undefined) return undefined;
  const { growthPercentPerDay: growth, daysUntilFull = Infinity } = memoryTrend(weekOfMemory, { time, value: percent });
  if (growth === undefined || (percent < SHORT_OF_MEMORY && daysUntilFull > SOON)) return undefined;

  const lowPoint = lowest(weekOfMemory.map(({ value }) => value)) ?? percent;
  const began =
    weekOfMemory.findLast((sample) => sample.time < time && sample.value <= lowPoint + growth / 8)?.time ?? time;
  const before = usualAround(tracks.memory, { from: began, to: now + HOUR }) ?? lowPoint;
  const outlook = isPresent ? `, and is full in about ${span(daysUntilFull * DAY)}` : ` by ${isoSeconds(time)}`;
  const days = Math.max(1, Math.round((time - began) / DAY));
  return {
    kind: "memory_growth",
    resource,
    period: { from: began, to: time },
    strength: percent >= SHORT_OF_MEMORY ? STRENGTH.squeezed : STRENGTH.nearby,
    message: `Its memory has grown ${round(growth, 0)} points a day for ${counted(days)}${outlook}.`,
    figures: [{ of: "its memory", unit: "percent", during: Math.round(percent), usual: Math.round(before) }],
  };
}
