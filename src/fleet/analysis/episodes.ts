// Tells noise from trouble, by how long an alert lasted and how it recurs. It only advises, and changes nothing.

import { distinct, highest } from "../../base/lists.ts";
import { median } from "../../base/numbers.ts";
import { DAY, MINUTE } from "../../base/time.ts";
import { EXHAUSTED } from "../model/limits.ts";

/** One time that an alert fired. Pulse counts a firing that follows within minutes as the same one. */
export interface Episode {
  /** Pulse dates an alert from the first reading over the threshold, even if it then waited before it fired. */
  from: number;
  /** The present, if it is still open. Absent if Pulse did not record its end. */
  to: number | undefined;
  isOpen: boolean;
  /** Only of an alert on a metric. `value` is the last reading before it ended. */
  reading: { metric: string; value: number; threshold: number } | undefined;
}

export interface Pattern {
  count: number;
  /** Lengths are absent if no episode's end is known. */
  usualLength: number | undefined;
  longest: number | undefined;
  /** The start of an episode that began at the time of day at which most of them do. */
  typicalStart: number | undefined;
  value: number | undefined;
  threshold: number | undefined;
  /** The grace period that would have stopped the episodes of the usual length, and how many those are. */
  grace: { minutes: number; stops: number } | undefined;
  isNoise: boolean;
}

/** An episode that is over within this time is brief. */
export const BRIEF = 15 * MINUTE;
/** It takes this many episodes to call an alert noise, and this many days to give it a time of day. */
const ENOUGH_REPEATS = 3;
const SAME_TIME_OF_DAY = 30 * MINUTE;

/** `episodes` may be those of several alerts with one cause. Those that overlap then count as one. */
export function patternOf(episodes: Episode[]): Pattern {
  const merged = withoutOverlaps(episodes);
  const lengths = merged.flatMap(lengthIfKnown);
  const endedLengths = merged.filter(({ isOpen }) => !isOpen).flatMap(lengthIfKnown);
  const usualLength = endedLengths.length > 0 ? median(endedLengths) : undefined;
  const readings = readingsOfOneMetric(episodes);
  const isEveryOneBrief = endedLengths.length === merged.length && endedLengths.every((length) => length <= BRIEF);
  const ranOut = readings.some(({ metric, value }) => /^(memory|disk|usage)$/.test(metric) && value >= EXHAUSTED);
  const isOnMetric = readings.length > 0;
  return {
    count: merged.length,
    usualLength,
    longest: highest(lengths),
    typicalStart: typicalStartOf(merged.map(({ from }) => from)),
    value: isOnMetric ? median(readings.map(({ value }) => value)) : undefined,
    threshold: readings.at(-1)?.threshold,
    grace:
      isOnMetric && merged.length > 1 && usualLength !== undefined ? graceFor(endedLengths, usualLength) : undefined,
    // A crash or an outage is trouble however soon it passes, so only a reading over a threshold can be noise.
    isNoise: isOnMetric && merged.length >= ENOUGH_REPEATS && isEveryOneBrief && !ranOut,
  };
}

function lengthIfKnown({ from, to }: Episode): number[] {
  return to === undefined ? [] : [Math.max(0, to - from)];
}

function oldestFirst(episodes: Episode[]): Episode[] {
  return episodes.toSorted((a, b) => a.from - b.from);
}

function withoutOverlaps(episodes: Episode[]): Episode[] {
  const merged: Episode[] = [];
  for (const episode of oldestFirst(episodes)) {
    const last = merged.at(-1);
    if (last && episode.from <= (last.to ?? last.from)) {
      last.to = highest([last.to, episode.to]);
      last.isOpen ||= episode.isOpen;
    } else merged.push({ ...episode });
  }
  return merged;
}

/** Oldest first. The values of different metrics cannot be summed up together, so they give none. */
function readingsOfOneMetric(episodes: Episode[]): NonNullable<Episode["reading"]>[] {
  const readings = oldestFirst(episodes).flatMap(({ reading }) => reading ?? []);
  const hasOtherKind = episodes.some(({ reading, isOpen }) => !reading && !isOpen);
  return !hasOtherKind && distinct(readings.map(({ metric }) => metric)).length === 1 ? readings : [];
}

/** An episode that is far longer than usual is what the alert is for, so the grace period must let it through. */
function graceFor(lengths: number[], usualLength: number): Pattern["grace"] {
  const ordinary = lengths.filter((length) => length <= Math.max(BRIEF, 2 * usualLength));
  // The extra minute allows for the time between two of Pulse's readings.
  const minutes = Math.ceil(Math.max(...ordinary) / MINUTE) + 1;
  return { minutes, stops: lengths.filter((length) => length < minutes * MINUTE).length };
}

function typicalStartOf(starts: number[]): number | undefined {
  // Times of day are compared as offsets from one start, so that 23:55 and 00:05 are ten minutes apart.
  const offsetFrom = (anchor: number, start: number): number =>
    start - anchor - Math.round((start - anchor) / DAY) * DAY;
  for (const anchor of starts) {
    const near = starts.filter((start) => Math.abs(offsetFrom(anchor, start)) <= SAME_TIME_OF_DAY);
    const days = distinct(near.map((start) => Math.round((start - anchor) / DAY)));
    if (days.length >= ENOUGH_REPEATS && near.length >= (2 / 3) * starts.length)
      return anchor + median(near.map((start) => offsetFrom(anchor, start)));
  }
  return undefined;
}
