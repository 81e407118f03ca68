/** The times and values that a chart draws, oldest first. */
export type Line = [time: number, value: number][];

/** Rounded, since a client keeps a chart's data with the conversation. */
export function toLine(samples: { time: number; value: number }[]): Line {
  return samples.map(({ time, value }) => [Math.round(time), Number(value.toFixed(2))]);
}
