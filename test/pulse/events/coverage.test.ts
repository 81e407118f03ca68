import fc from "fast-check";
import { expect, test } from "vitest";
import { Coverage } from "../../../src/pulse/events/coverage.ts";

test("whichever clock steps during a gap, and whichever way, a record from the gap is still in doubt", () => {
  const step = fc.constantFrom(0, 3_600_000, -3_600_000);
  fc.assert(
    fc.property(step, step, step, fc.boolean(), (skew, ownStep, pulseStep, stampedAfterStep) => {
      const time = { elapsed: 0, own: 1.8e12, pulse: 1.8e12 + skew };
      const pulseNow = () => time.pulse + time.elapsed;
      const coverage = new Coverage({ monotonic: () => time.elapsed, now: () => time.own + time.elapsed });
      coverage.setClock(pulseNow());
      time.elapsed += 60_000;
      coverage.extendTo(coverage.now());

      time.elapsed += 10_000;
      const stamp = pulseNow() + (stampedAfterStep ? pulseStep : 0);
      time.own += ownStep;
      time.pulse += pulseStep;
      coverage.setClock(pulseNow());
      expect(coverage.doubtfulSince).toBeLessThanOrEqual(stamp);
      expect(coverage.now()).toBe(pulseNow());
    }),
  );
});
