import fc from "fast-check";

/** A repeatable source of integers from 0 up to, but not including, its argument. */
export function seededIntegers(seed) {
  const values = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 2000 });
  let next = 0;
  return (below) => values[next++] % below;
}
