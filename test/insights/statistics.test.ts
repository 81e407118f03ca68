import fc from "fast-check";
import { expect, test } from "vitest";
import { dailyGrowth, percentile } from "../../src/tools/insights/statistics.ts";

const HOUR = 3_600_000;
const series = (hours, step, valueAt) =>
  Array.from({ length: hours / step }, (_, index) => ({ time: index * step * HOUR, peak: valueAt(index * step) }));

test("growth is found under any nightly prune, and through one clean-up", () => {
  const percent = (min, max) => fc.integer({ min: min * 10, max: max * 10 }).map((tenths) => tenths / 10);
  fc.assert(
    fc.property(
      percent(-2, 5),
      percent(0, 30),
      fc.nat(23),
      fc.constantFrom(1, 2, 6),
      percent(0, 20),
      fc.nat(167),
      (perDay, prune, phase, step, freed, freedAt) => {
        const valueAt = (hour) =>
          40 + (perDay * hour) / 24 + (prune * ((hour + phase) % 24)) / 24 - (hour >= freedAt ? freed : 0);
        expect(dailyGrowth(series(168, step, valueAt)).perDay).toBeCloseTo(perDay, 6);
      },
    ),
  );
});

test("under three days give no figure", () => {
  expect([0, 12, 70, 72].map((hours) => dailyGrowth(series(hours, 2, (hour) => hour))?.perDay)).toEqual([
    undefined,
    undefined,
    undefined,
    24,
  ]);
});

test("p95 is the 95th of 100 values", () => {
  expect(
    percentile(
      Array.from({ length: 100 }, (_, index) => 100 - index),
      0.95,
    ),
  ).toBe(95);
});
