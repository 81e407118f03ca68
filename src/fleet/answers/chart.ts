import { lengthOf, type Point, peaksOf, type Series } from "../model/series.ts";

/** The times and values that a chart draws, oldest first. */
export type Line = [time: number, value: number][];

/** Rounded, since a client keeps a chart's data with the conversation. */
export function toLine(samples: Point[]): Line {
  return samples.map(({ time, value }) => [Math.round(time), Number(value.toFixed(2))]);
}

/** What a line of means leaves out. */
export interface Buckets {
  /** The highest reading in each bucket, at the same times as the means. */
  peaks: Line;
  /** How long a bucket is, in milliseconds. A longer wait between two samples is a gap in the history. */
  length: number;
}

export function toBuckets(series: Series): Buckets {
  return { peaks: toLine(peaksOf(series)), length: Math.round(bucketLength(series)) };
}

/** Of a series from one request, whose buckets are all equally long. */
export function bucketLength([first]: Series): number {
  return first ? lengthOf(first) : 0;
}
