import { expect, test } from "vitest";
import { percentile } from "../../src/fleet/statistics.ts";

test("p95 is the 95th of 100 values", () => {
  expect(
    percentile(
      Array.from({ length: 100 }, (_, index) => 100 - index),
      0.95,
    ),
  ).toBe(95);
});
