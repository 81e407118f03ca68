import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { summarise } from "../../../src/fleet/answers/metric-summary.ts";

const RANGES = {
  "1h": [HOUR, 120],
  "6h": [6 * HOUR, 120],
  "24h": [DAY, 120],
  "3d": [3 * DAY, 70],
  "7d": [7 * DAY, 166],
};
const anyTime = fc.noBias(fc.integer({ min: 0, max: 7 * DAY }));
const anyNoise = fc.array(fc.noBias(fc.integer({ min: -1000, max: 1000 })), { minLength: 166, maxLength: 166 });

/** The trends that a shape gets over 100 seeded runs. `shape` is given the share of the range that has passed, and the time. */
function trendsOf(range, shape, noise, metric = "memory") {
  const [length, count] = RANGES[range];
  const trends = fc.sample(fc.tuple(anyTime, anyNoise), { seed: 21, numRuns: 100 }).map(([start, draws]) => {
    const series = Array.from({ length: count }, (_, index) => {
      const time = start + (index * length) / count;
      const value = shape(index / count, time) + (noise * draws[index]) / 1000;
      return { time, from: time - length / count / 2, to: time + length / count / 2, value, peak: value, low: value };
    });
    return summarise(metric, series).trend;
  });
  return [...new Set(trends)];
}

const wave = (time) => Math.sin((2 * Math.PI * time) / DAY);

test.each(Object.keys(RANGES))("a steady change of ten points over %s has its direction", (range) => {
  expect(trendsOf(range, (share) => 83 + 10 * share, 2)).toEqual(["rising"]);
  expect(trendsOf(range, (share) => 93 - 10 * share, 2)).toEqual(["falling"]);
});

test.each(Object.keys(RANGES))("noise over %s is flat", (range) => {
  expect(trendsOf(range, () => 30, 25)).toEqual(["flat"]);
  expect(trendsOf(range, () => 50_000, 50_000, "netin")).toEqual(["flat"]);
});

test.each(["3d", "7d"])("a daily cycle over %s is one at any time of day", (range) => {
  expect(trendsOf(range, (_, time) => 40 + 20 * wave(time), 4)).toEqual(["daily_cycle"]);
});

test("one turn of a daily cycle neither rises nor falls", () => {
  expect(trendsOf("24h", (_, time) => 40 + 20 * wave(time), 2)).toEqual(["flat"]);
});

test("a quiet weekend is no fall", () => {
  const office = (_, time) => 10 + (Math.floor(time / DAY) % 7 < 5 ? 40 * Math.max(0, wave(time)) : 0);
  expect(trendsOf("7d", office, 2)).toEqual(["daily_cycle"]);
});

test("a rise under a daily cycle is a rise", () => {
  expect(trendsOf("7d", (share, time) => 70 + 15 * share + 6 * wave(time), 1)).toEqual(["rising"]);
});

test("a step up that lasts is a rise, and a burst that is over is none", () => {
  expect(trendsOf("1h", (share) => (share > 0.75 ? 90 : 20), 3)).toEqual(["rising"]);
  expect(trendsOf("1h", (share) => (share > 0.7 && share < 0.9 ? 90 : 20), 3)).toEqual(["flat"]);
});

test("a clear shift of level is no less one for the bursts before it", () => {
  const bursts = (share) => (share > 0.2 && share < 0.7 && Math.floor(share * 30) % 2 ? 95 : 5);
  expect(trendsOf("24h", (share) => (share > 0.8 ? 30 : bursts(share)), 2)).toEqual(["rising"]);
});
