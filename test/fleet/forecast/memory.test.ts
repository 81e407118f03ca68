import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryTrend } from "../../../src/fleet/analysis/forecast/memory.ts";
import { ROOT } from "../../support/files.ts";
import { MEMORY_KINDS, sampleMemory } from "../../support/memory-series.ts";
import { NOW, picker, ramp, trueDays } from "../../support/storage-series.ts";

const of = (levelOn, options = {}) => memoryTrend(...sampleMemory(levelOn, options));
const leak = (day) => Math.max(38, 93 + 11 * day);

test("a leak gives its growth and the time left", () => {
  expect(of(leak)).toEqual({
    trend: "leak",
    growthPercentPerDay: expect.closeTo(11),
    daysUntilFull: expect.closeTo(7 / 11),
  });
});

test.each([
  ["a leak after a short spike", (day) => (Math.abs(day + 6) < 0.05 ? 97 : leak(day)), "leak"],
  ["a leak with one low present reading", (day) => (day === 0 ? 80 : leak(day)), "leak"],
  ["a sawtooth that runs out each time", (day) => 50 + 50 * ramp(day, 3, 0.8), "leak"],
  ["a sawtooth that stays below full", (day) => 45 + 45 * ramp(day, 3, 0.8), "recurring"],
  ["a leak whose process has just restarted", (day) => (day < -0.02 ? leak(day) : 38), "levelling_off"],
  ["a cache that filled half a day ago", (day) => Math.min(87.5, leak(day)), "levelling_off"],
  ["a guest that always sits high", () => 97, "steady"],
])("%s is judged as it should be", (_name, levelOn, trend) => {
  expect(of(levelOn).trend).toBe(trend);
});

test("under two days of history, or none that is recent, gives no trend", () => {
  const [series, present] = sampleMemory(leak);
  const trends = [of(leak, { days: 1.5 }), memoryTrend(series.slice(0, -12), present), memoryTrend([], present)];
  expect(trends).toEqual(Array(3).fill({ trend: "too_little_history" }));
});

test("any series gives a finite time to a leak, and to nothing else", () => {
  const changes = fc.array(fc.integer({ min: -2, max: 4 }), { minLength: 30, maxLength: 84 });
  fc.assert(
    fc.property(changes, (drawn) => {
      let value = 0;
      const series = drawn.map((change, index) => {
        value += change;
        return { time: NOW - (drawn.length - index) * 7_200_000, value };
      });
      const { trend, daysUntilFull } = memoryTrend(series, { time: NOW, value });
      expect(Number.isFinite(daysUntilFull)).toBe(trend === "leak");
    }),
  );
});

test("the errors in docs/performance.md are those of 100 seeded guests of each kind", () => {
  const rows = Object.entries(MEMORY_KINDS).map(([name, draw]) => {
    const pick = picker(7655);
    const runs = Array.from({ length: 100 }, () => {
      const levelOn = draw(pick);
      return [trueDays(levelOn), of(levelOn, { pick, noise: 0.5 }).daysUntilFull ?? Infinity];
    });
    const wrong = runs.filter(([truth, days]) => (truth ? days === Infinity : days <= 7)).length;
    const dated = runs.filter(([truth, days]) => truth && days < Infinity);
    const errors = dated.map(([truth, days]) => Math.abs(days / truth - 1)).sort((a, b) => a - b);
    const cells = [0.5, 0.9].map((share) =>
      errors.length > 0 ? `${Math.round(100 * errors[Math.ceil(share * errors.length) - 1])}%` : "",
    );
    return `| ${[name, ...cells, wrong].join(" | ")} |`.replaceAll("  ", " ");
  });
  const docs = readFileSync(join(ROOT, "docs", "performance.md"), "utf8").split(/\r?\n/);
  expect(docs.filter((line) => Object.keys(MEMORY_KINDS).includes(line.split("|")[1]?.trim()))).toEqual(rows);
});
