import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR } from "../../../src/base/time.ts";
import { longestGapOf } from "../../../src/fleet/analysis/cron.ts";
import "../../support/seed.ts";

test.each([
  ["*/15 * * * *", 0.25],
  ["0 9-17 * * *", 16],
  ["0 2 * * 1-5", 72],
  ["CRON_TZ=Asia/Tokyo 0 2 * * sun", 168],
  ["0 0 1 * mon", 168],
  ["@monthly", 31 * 24],
  ["@every 1h30m", 1.5],
  ["0 0 31 2 *", Infinity],
])("the schedule %s goes at most %d hours without a run", (schedule, hours) => {
  expect(longestGapOf(schedule)).toBe(hours * HOUR);
});

test("any text is a schedule with a gap, or no schedule", () => {
  const field = fc.stringMatching(/^[\d*/,-]{1,4}$/);
  const schedule = fc.array(fc.oneof(field, fc.constant("*")), { minLength: 4, maxLength: 6 });
  const property = fc.property(schedule, (fields) => {
    expect(longestGapOf(fields.join(" ")) ?? 60_000).toBeGreaterThanOrEqual(60_000);
  });
  fc.assert(property);
});
