/** One bucket of a metric: its mean, and the highest and lowest values in it. */
export interface Sample {
  time: number;
  value: number;
  peak: number;
  low: number;
}

/** The samples of one metric, oldest first. */
export type Series = Sample[];
