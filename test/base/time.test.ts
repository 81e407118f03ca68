import fc from "fast-check";
import { expect, test } from "vitest";
import { backoff, parseDuration } from "../../src/base/time.ts";

test("a duration is the sum of its parts, however it is spelt", () => {
  const hours = fc.constantFrom("h", "H", " hours ", "hr ");
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 999 }),
      hours,
      fc.nat(59),
      fc.constantFrom("m", " min", " minutes\n"),
      (h, hourUnit, m, minuteUnit) => {
        expect(parseDuration(` ${h}${hourUnit}${m}${minuteUnit}`)).toBe((h * 60 + m) * 60_000);
      },
    ),
  );
});

test.each(["", "2", "h", "-2h", "2 months", "1,5h", "0m", "2h later"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test("backoff doubles from 1 s, and stays within 30 s", () => {
  fc.assert(
    fc.property(fc.nat(2000), (failures) => {
      const wait = backoff(failures, 1000);
      expect(wait).toBeGreaterThanOrEqual(Math.min(20_000, 1000 * 2 ** failures));
      expect(wait).toBeLessThanOrEqual(Math.min(30_000, 1500 * 2 ** failures));
    }),
  );
});
