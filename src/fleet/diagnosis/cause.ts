// What every part of a diagnosis is asked, and what it answers.

import { distinct } from "../../base/lists.ts";
import { round } from "../../base/numbers.ts";
import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import type { Resource } from "../model/resource.ts";
import { meanIn, type Period, type Series } from "../model/series.ts";
import type { Survey } from "../read/survey.ts";
import { type Gauge, type Load, usualAround } from "./load.ts";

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
  "update",
  "host_problem",
] as const;

/** How well the evidence ties a cause to being slow or down. Causes are ranked by this first. */
export const STRENGTH = {
  /** It was killed, and Pulse shows why. */
  killed: 4.5,
  /** Its host is down, which explains any outage of its own. */
  cutOff: 4.2,
  /** It was stopped, or did not answer. */
  down: 4,
  /** Something had run out, and its traffic fell. */
  hurt: 3.25,
  /** Something had run out that seldom does. */
  starved: 3,
  /** Its traffic fell while a neighbour was unusually busy. */
  slowed: 2.75,
  /** Its memory has nearly run out, and still grows or is being swapped. */
  squeezed: 2.5,
  /** Something had run out, but it often does, or the traffic stayed as it was. */
  crowded: 2.25,
  /** Something that is known to slow things was happening to it. */
  burdened: 2,
  /** Something that may slow things was happening beside it. */
  nearby: 1,
};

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
  /** What ran out. Of the times that one resource used up one thing, all but the most telling come last. */
  gauge?: Gauge;
  /** From 0 to 1: how unlike the rest of the week it was. It ranks causes of one strength. */
  rarity?: number;
}

export interface Question {
  survey: Survey;
  subject: Load;
  /** What it runs on. For a host, that is the subject itself. */
  host: Load | undefined;
  /** The period that is examined. */
  period: Period;
  /** The moment that was asked about, if one was. */
  moment: number | undefined;
  /** If no particular time was asked about, what happens on most days counts even if it did not happen today. */
  includesDaily: boolean;
  now: number;
}

/** Sentences, of which those that do not apply are `false` or absent. */
type Sentences = (string | false | undefined)[];

/** What one part of a diagnosis has found. */
export interface Findings {
  causes: Cause[];
  /** What was normal, by data that covers the whole period. */
  ruledOut?: Sentences;
  /** What is unusual, but neither a cause nor ruled out. */
  remarks?: Sentences;
  notCovered?: Sentences;
}

/** On fewer days, the bursts of real machines fall at one time of day about as often by chance as by schedule. */
const DAYS_TO_RECUR = 4;
/** A week's history has one value an hour, so times of day can be compared only this closely. */
const SAME_TIME_OF_DAY = HOUR;

/** Those of `all` that begin at about the same time of day as `period`, one for each day, if that is a habit. */
export function recurrences(period: Period, all: Period[]): Period[] | undefined {
  const daysApart = ({ from }: Period): number => Math.round((period.from - from) / DAY);
  const same = all.filter((other) => Math.abs(period.from - other.from - daysApart(other) * DAY) <= SAME_TIME_OF_DAY);
  const days = distinct(same.map(daysApart));
  // What happens at all hours is bound to happen at this one too.
  if (days.length < DAYS_TO_RECUR || same.length < all.length / 2) return undefined;
  return days.flatMap((day) => same.find((other) => daysApart(other) === day) ?? []);
}

/** A level in a period against the usual one. Absent if Pulse lacks either. */
export function figure(
  of: string,
  series: Series,
  period: Period,
  unit: Figure["unit"] = "percent",
): Figure | undefined {
  const [during, usual] = [meanIn(series, period), usualAround(series, period)].map((value) => round(value, 0));
  return during === undefined || usual === undefined ? undefined : { of, unit, during, usual };
}

/** The newest sample may end a little before the present, or after it. */
export function isOngoing({ from, to }: Period, now: number): boolean {
  return now - to < 4 * MINUTE && to > from;
}
