export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** By nearest rank, so that it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? Number.NaN;
}

export const TRENDS = ["rising", "falling", "flat", "unknown"] as const;

/** Compares the last third with the first. A change below a tenth of the mean, or below `floor`, is flat. */
export function trendOf(values: number[], floor: number): (typeof TRENDS)[number] {
  if (values.length < 3) return "unknown";
  const third = Math.floor(values.length / 3);
  const change = mean(values.slice(-third)) - mean(values.slice(0, third));
  if (Math.abs(change) <= Math.max(floor, Math.abs(mean(values)) / 10)) return "flat";
  return change > 0 ? "rising" : "falling";
}

/** At most `count` means of consecutive stretches. */
export function downsample(values: number[], count: number): number[] {
  const length = Math.min(count, values.length);
  const edge = (index: number): number => Math.floor((index * values.length) / length);
  return Array.from({ length }, (_, index) => mean(values.slice(edge(index), edge(index + 1))));
}
