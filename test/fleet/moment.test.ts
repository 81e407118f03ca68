import fc from "fast-check";
import { expect, test } from "vitest";
import { momentOf } from "../../src/fleet/model/moment.ts";

const NOW = Date.parse("2030-01-31T12:00:00Z");

test.each([
  "3h",
  " 3 Hours ago",
  "about 3h ago",
  "-3h",
  "180m",
  "2030-01-31T09:00:00Z",
  "2030-01-31 10:00+01:00",
  "2030-01-31 09:00 UTC",
])("%j is three hours ago", (at) => {
  expect(momentOf(at, NOW).time).toBe(NOW - 3 * 3_600_000);
});

test.each(["2030-01-31T09:00", "2030-01-31", "09:00", "3", "8d", "2030-02-01T09:00:00Z"])("%j is refused", (at) => {
  expect(() => momentOf(at, NOW)).toThrow(/^at /);
});

test("any time of the last week, written in full, is read back exactly", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 7 * 86_400_000 }), (ago) => {
      expect(momentOf(new Date(NOW - ago).toISOString(), NOW).time).toBe(NOW - ago);
    }),
  );
});
