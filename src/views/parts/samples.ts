/** A time and a value. `null` breaks the line. */
export type Sample = [number, number | null];

/** Breaks a line wherever the wait for the next sample was longer than `longestWait`. */
export function withGaps(samples: Sample[], longestWait: number): Sample[] {
  return samples.flatMap((sample, index): Sample[] => {
    const [time] = sample;
    const [before = time] = samples[index - 1] ?? [];
    return time - before > longestWait ? [[before + 1, null], sample] : [sample];
  });
}

export function hasValue(sample: Sample | undefined): sample is [number, number] {
  return typeof sample?.[1] === "number";
}

/** A stretch between two gaps that lasts no longer than `tooShort` needs a dot. This gives the last sample of each. */
export function loneSamples(samples: Sample[], tooShort = 0): [number, number][] {
  const dots: [number, number][] = [];
  let start = 0;
  for (const [index, sample] of samples.entries()) {
    if (!hasValue(sample)) continue;
    if (!hasValue(samples[index - 1])) [start] = sample;
    if (!hasValue(samples[index + 1]) && sample[0] - start <= tooShort) dots.push(sample);
  }
  return dots;
}

/**
 * The value of the sample that is nearest to `time`. Where no line is drawn there is none, unless a sample is within
 * `reach`, which lets a pointer hit a dot.
 */
export function valueAt(samples: Sample[], time: number, reach: number): number | undefined {
  const next = samples.findIndex(([sampled]) => sampled >= time);
  const isOnLine = hasValue(samples[next - 1]) && hasValue(samples[next]);
  const distance = ([sampled]: Sample): number => Math.abs(sampled - time);
  const [nearest] = samples.filter(hasValue).sort((a, b) => distance(a) - distance(b));
  return nearest && (isOnLine || distance(nearest) <= reach) ? nearest[1] : undefined;
}
