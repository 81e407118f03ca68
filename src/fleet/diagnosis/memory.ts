// A guest or a container that runs out of its own memory: slowly, suddenly, or so far that it is killed.

import { distinct, lowest } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { DAY, HOUR, isoSeconds, MINUTE } from "../../base/time.ts";
import { type MemoryTrend, memoryTrend } from "../analysis/forecast/memory.ts";
import { NEARLY_FULL, SATURATED, TIGHT } from "../model/limits.ts";
import type { Resource } from "../model/resource.ts";
import { meanIn, overlaps, pairs, peakIn, quantile, type Series, valuesOf } from "../model/series.ts";
import { noticeOf, span } from "../present/figures.ts";
import { type Cause, type Figure, type Findings, type Question, STRENGTH } from "./cause.ts";
import { ownLimitCauses } from "./cpu.ts";
import { levelsInWords, usualAround, usualIn } from "./load.ts";
import { stayedBelow } from "./saturation.ts";

/** Memory that is full within this many days is a cause even while there is room. */
const SOON = 7;

/**
 * `restarts` are the times in the examined period at which Pulse saw it restart. `week` is the history from which
 * `get_attention` judges a leak, so that the two agree.
 */
export function findLackOfMemory(question: Question, restarts: number[], week: Series): Findings {
  const { subject, host, period } = question;
  const { trend, leak } = findLeak(question, week);
  const causes = distinct([findKill(question, restarts), leak]);
  // A host's level is examined with its load.
  if (causes.length > 0 || subject === host) return { causes };
  causes.push(...ownLimitCauses(question, "memory", NEARLY_FULL, "its memory"));
  if (causes.length > 0) return { causes };

  const levels = `Its memory: ${levelsInWords(subject.memory, period)}`;
  const wasFull = (usualIn(subject.memory, period) ?? 0) >= NEARLY_FULL;
  if (wasFull) return { causes, remarks: [`${levels}. It is always about that full, which is usually a cache.`] };
  const showsNoLeak = trend !== "leak" && trend !== "too_little_history";
  const isNormal = stayedBelow(question, subject, "memory", NEARLY_FULL);
  return { causes, ruledOut: [isNormal && `${levels}${showsNoLeak ? ", with no sign of a leak" : ""}.`] };
}

function isMarkedAsKilled({ row: { docker, kubernetes } }: Resource): boolean {
  return (
    docker?.oomKilled === true || (kubernetes?.podContainers.some(({ reason }) => reason === "OOMKilled") ?? false)
  );
}

/** Docker clears its mark when a container starts again. A restart just after the memory was full says the same. */
function findKill({ subject, host, period, now }: Question, restarts: number[]): Cause | undefined {
  const { resource, memory } = subject;
  const afterFullMemory = restarts.filter((time) => wasFullBefore(memory, time));
  const isMarked = isMarkedAsKilled(resource);
  if (!isMarked && afterFullMemory.length === 0) return undefined;

  const lastFull = memory.findLast(({ peak }) => peak >= SATURATED)?.to;
  // Pulse may have logged only the later restarts of a loop, and the memory shows when the loop began.
  const first = lowest([...afterFullMemory, isMarked ? lastFull : undefined]) ?? lowest(restarts);
  const last = isMarked ? now : Math.max(...afterFullMemory);
  const when = first === undefined ? undefined : { from: Math.min(first, last), to: last };
  if (when && !overlaps(when, period)) return undefined;

  const limit = resource.row.metrics?.memory?.total;
  const hostsPeak = host && peakIn(host.memory, when ?? period);
  const isHostFull = hostsPeak !== undefined && hostsPeak >= SATURATED;
  const hasOwnLimit = limit && !isHostFull && limit < (host?.resource.memory?.total ?? Infinity);
  const atLimit = hasOwnLimit ? ` at its limit of ${sizeInWords(limit)}` : "";
  const remedy =
    when && climbedBefore(memory, when.from)
      ? "It climbed steadily to its limit, so it may be leaking, and a higher limit would then only put off the next kill."
      : "Either its limit is too low, or it is leaking.";
  const message = noticeOf(
    isMarked
      ? `It was killed for lack of memory${atLimit}.`
      : `Its restart coincides with its memory running full${atLimit}.`,
    restarts.length > 1 && `It has restarted ${restarts.length} times.`,
    isHostFull && "Its host was out of memory too.",
    hostsPeak !== undefined &&
      !isHostFull &&
      `Its host has memory to spare, and a restart will not help for long. ${remedy}`,
  ) as string;
  const figures = when && [
    peakBefore("its memory", memory, when.from),
    host && peakBefore(`memory of ${host.resource.name}`, host.memory, when.from),
  ];
  return { kind: "out_of_memory", resource, period: when, strength: STRENGTH.killed, message, figures };
}

function wasFullBefore(memory: Series, time: number): boolean {
  const { during = 0, usual = 0 } = peakBefore("its memory", memory, time) ?? {};
  // A guest whose memory is always full is not killed for that, and restarts for other reasons.
  return during >= SATURATED && during - usual >= 10;
}

/** Whether it was higher in each of the last three half hours than in the one before. A sudden demand is not. */
function climbedBefore(memory: Series, time: number): boolean {
  const halfHours = [4, 3, 2, 1].map((ago) => ({ from: time - (ago * HOUR) / 2, to: time - ((ago - 1) * HOUR) / 2 }));
  const levels = halfHours.map((halfHour) => meanIn(memory, halfHour) ?? Number.NaN);
  return pairs(levels).every(([before, after]) => after - before >= 0.5);
}

function peakBefore(of: string, memory: Series, time: number): Figure | undefined {
  const during = round(peakIn(memory, { from: time - 6 * MINUTE, to: time }), 0);
  const usual = round(quantile(memory, 0.5), 0);
  return during === undefined || usual === undefined ? undefined : { of, unit: "percent", during, usual };
}

function findLeak(
  { subject, period, moment, now }: Question,
  week: Series,
): Pick<MemoryTrend, "trend"> & { leak?: Cause } {
  const { resource, memory } = subject;
  const time = moment ?? period.to;
  const isPresent = now - time < 15 * MINUTE && !resource.staleSince;
  const percent = isPresent ? resource.usage.memory : meanIn(memory, { from: time - 15 * MINUTE, to: time });
  if (percent === undefined) return { trend: "too_little_history" };
  const { trend, growthPercentPerDay: growth, daysUntilFull = Infinity } = memoryTrend(week, { time, value: percent });
  if (growth === undefined || (percent < TIGHT && daysUntilFull > SOON)) return { trend };

  const lowPoint = lowest(valuesOf(week)) ?? percent;
  const began = week.findLast((sample) => sample.time < time && sample.value <= lowPoint + growth / 8)?.time ?? time;
  const before = usualAround(memory, { from: began, to: now + HOUR }) ?? lowPoint;
  const outlook = isPresent ? `, and is full in about ${span(daysUntilFull * DAY)}` : ` by ${isoSeconds(time)}`;
  const days = Math.round((time - began) / DAY);
  const leak: Cause = {
    kind: "memory_growth",
    resource,
    period: { from: began, to: time },
    // Growth slows nothing while there is room.
    strength: percent >= TIGHT || daysUntilFull <= 1 ? STRENGTH.squeezed : STRENGTH.nearby,
    rarity: 1,
    message: `Its memory has grown ${round(growth, 0)} points a day for ${days > 1 ? `${days} days` : "a day"}${outlook}.`,
    figures: [{ of: "its memory", unit: "percent", during: Math.round(percent), usual: Math.round(before) }],
  };
  return { trend, leak };
}
