import { distinct } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { DAY, HOUR, isoSeconds } from "../../base/time.ts";
import type { Resource } from "../model/resource.ts";
import type { Period, Series } from "../model/series.ts";
import { meanIn, overlap, quantile, within } from "../model/series.ts";
import type { ResourceHistory } from "./read.ts";

export const CAUSE_KINDS = [
  "out_of_memory",
  "own_problem",
  "neighbour",
  "own_limit",
  "host_load",
  "memory_growth",
  "backup",
  "replication",
  "restart",
  "move",
  "action",
  "host_problem",
] as const;

/** How well the evidence ties a cause to being slow or down. Causes are ranked by this first, and then by their length. */
export const STRENGTH = {
  /** It was killed, and Pulse shows why. */
  killed: 4.5,
  /** Its host is down, which explains any outage of its own. */
  cutOff: 4.2,
  /** It was stopped, or did not answer. */
  down: 4,
  /** It had to wait for something that had run out. */
  starved: 3,
  /** Its traffic fell while a neighbour was unusually busy. */
  slowed: 2.75,
  /** Its memory has nearly run out, and still grows. */
  squeezed: 2.5,
  /** Its host had run out of something, but its own traffic shows no clear fall. */
  crowded: 2.25,
  /** Something that is known to slow things was happening to it. */
  burdened: 2,
  /** Something that may slow things was happening beside it. */
  nearby: 1,
};

/** In bytes a second. Less traffic than this comes and goes for no reason. */
export const LEAST_TRAFFIC = 20_000;
/** A guest that kept this share of its usual traffic shows no sign of having been slowed. */
const UNHURT = 0.8;
/** A fall of the traffic to this share is a slump, which does not happen by chance. */
export const SLUMP = 0.55;

export interface Figure {
  /** Such as "CPU of pve1". */
  of: string;
  unit: "percent" | "bytes/s";
  during: number;
  usual: number;
}

export interface Cause {
  kind: (typeof CAUSE_KINDS)[number];
  /** The resource to blame. */
  resource: Resource;
  /** A period that lasts to the present is still going on. Absent where Pulse does not say when it began. */
  period: Period | undefined;
  strength: number;
  message: string;
  figures?: (Figure | undefined)[];
  /** When else it has happened at the same time of day, its own period included. */
  recurs?: Period[] | undefined;
}

/** What is being asked, with what has been read about the resource and its host. */
export interface Case {
  subject: ResourceHistory;
  /** What it runs on. For a host, that is the subject itself. */
  host: ResourceHistory | undefined;
  /** The period that is examined. */
  period: Period;
  /** The moment that was asked about, if one was. */
  moment: Moment | undefined;
  now: number;
}

/** The causes that one line of inquiry has found, and what it has found to be normal. */
export interface Inquiry {
  causes: Cause[];
  ruledOut?: (string | false | undefined)[];
  /** Something unusual for which it has found no cause. */
  unexplained?: string;
}

/** Something counts as daily once it has been seen on this many days. */
export const DAYS_TO_RECUR = 3;
/** A week's history has one value an hour, so times of day can be compared only this closely. */
const SAME_TIME_OF_DAY = HOUR;

/** Those of `all` that begin at about the same time of day as `period`, if that is so on enough days. */
export function recurrencesOf(period: Period, all: Period[]): Period[] | undefined {
  const daysApart = ({ from }: Period): number => Math.round((period.from - from) / DAY);
  const same = all.filter((other) => Math.abs(period.from - other.from - daysApart(other) * DAY) <= SAME_TIME_OF_DAY);
  const days = distinct(same.map(daysApart));
  if (days.length < DAYS_TO_RECUR) return undefined;
  return days.flatMap((day) => same.find((other) => daysApart(other) === day) ?? []);
}

/** A track's level in a period against its usual one. Absent if Pulse lacks either. */
export function figureOf(
  of: string,
  track: Series,
  period: Period,
  unit: Figure["unit"] = "percent",
): Figure | undefined {
  const [during, usual] = [meanIn(track, period), usualAround(track, period)].map((value) => round(value, 0));
  return during === undefined || usual === undefined ? undefined : { of, unit, during, usual };
}

/** Whether its traffic was measured, and stayed above `share` of the usual or is too little for a fall to show. */
export function keptItsTraffic({ tracks }: ResourceHistory, period: Period, share = UNHURT): boolean {
  const traffic = figureOf("its traffic", tracks.traffic, period);
  return traffic !== undefined && (traffic.usual < LEAST_TRAFFIC || traffic.during > share * traffic.usual);
}

/** Such as "01:00 UTC". */
export function timeOfDay(time: number): string {
  return `${isoSeconds(time).slice(11, 16)} UTC`;
}

export interface Moment {
  time: number;
  isRough: boolean;
}

export function usualOf(series: Series): number | undefined {
  return quantile(series, 0.5);
}

/** What was usual in the three hours before and after a period, or else at any other time. */
export function usualAround(series: Series, period: Period): number | undefined {
  const outside = series.filter((sample) => overlap(sample, period) <= 0);
  return usualOf(within(outside, { from: period.from - 3 * HOUR, to: period.to + 3 * HOUR })) ?? usualOf(outside);
}
