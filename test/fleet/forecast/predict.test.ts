import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { forecast } from "../../../src/fleet/analysis/forecast/predict.ts";
import { inPresentSize } from "../../../src/fleet/analysis/forecast/size.ts";
import { ROOT } from "../../support/files.ts";
import { hasRecordings, recordedBody } from "../../support/recordings.ts";
import { KINDS, NOW, picker, ramp, sample, trueDays } from "../../support/storage-series.ts";

const DAY = 86_400_000;
const of = (levelOn, options = {}) => forecast(...sample(levelOn, options));
const near = (value) => expect.closeTo(value, 0);

test.each([
  ["flat, then to 90% in two days", (day) => 50 + 20 * Math.max(0, day + 2), 0.5, "surge"],
  ["a surge under a nightly prune", (day) => 42 + 15 * Math.max(0, day + 2) + 8 * ramp(day, 1, 0.3), 1.5, "surge"],
  ["a surge that ended yesterday", (day) => 50 + 20 * Math.min(2, Math.max(0, day + 3)), 1.75, undefined],
  ["+8 twice a week, at 92%", (day) => 92 + 8 * Math.floor(day / 3.5 + 0.3), 3.5, "steps"],
  ["office hours", (day) => 70 + 3 * (Math.floor(day + 0.3) + Math.min(1, 3 * ramp(day, 1, 0.3))), 10, "steps"],
  ["cleaned six hours ago", (day) => 50 + 1.25 * day + (day < -0.25 ? 48 : 0), 40, undefined],
  ["a prune that stopped", (day) => (day < -3.5 ? 50 + 20 * ramp(day + 3.5, 2) : 85 + 10 * day), 1.5, "prune_overdue"],
  ["one jump, with no room for another", (day) => (day < -2 ? 50 : 90), 7, "jump"],
  ["full before each prune", (day) => Math.min(100, 72 + 30 * ramp(day, 3, 0.5)), 1.3, "cycle"],
  ["full every night", (day) => Math.min(100, 82 + 20 * ramp(day, 1, 0.5)), 1, "cycle"],
])("%s is filling", (_name, levelOn, days, pattern) => {
  const result = of(levelOn);
  expect([result.forecast, result.daysUntilFull, result.pattern]).toEqual(["filling", near(days), pattern]);
});

test.each([
  ["a nightly backup", (day) => 70 + day + (ramp(day, 1, 0.5) < 0.1 ? 20 : 0), 10.4],
  ["a daily wave", (day) => 70 + day + 10 * Math.sin(2 * Math.PI * day - 1), 20.6],
  ["a prune just after which it is asked", (day) => 60 + 2 * day + 30 * ramp(day, 1, 0.05), 5.1],
])("a store is full when its daily peak is: %s", (_name, levelOn, days) => {
  expect(of(levelOn).daysUntilFull).toEqual(near(days));
});

test("a cycle of any period and phase is judged by its peaks", () => {
  fc.assert(
    fc.property(fc.integer({ min: 30, max: 168 }), fc.integer({ min: 5, max: 95 }), (hours, phase) => {
      const result = of((day) => 60 + 30 * ramp(day, hours / 24, phase / 100));
      expect(result).toMatchObject({ forecast: "cycle", growthPercentPerDay: 0 });
      expect(Math.abs(result.peakPercent - 90)).toBeLessThan(1);
    }),
  );
  const alsoNightly = (day) => 50 + 30 * ramp(day, 3, 0.5) + 16 * ramp(day, 1, 0.5);
  expect(of(alsoNightly).forecast).toBe("cycle");
  const cleaned = (day) => 60 + 30 * ramp(day, 3, 0.5) - (day > -0.25 ? 40 : 0);
  expect(of(cleaned)).toMatchObject({ cycleDays: near(3), peakPercent: near(50) });
});

test("growth is found under any nightly prune, and through one clean-up", () => {
  const tenths = (min, max) => fc.integer({ min: min * 10, max: max * 10 }).map((value) => value / 10);
  fc.assert(
    fc.property(
      tenths(0.5, 5),
      tenths(8, 30),
      fc.nat(23),
      tenths(0, 20),
      fc.nat(167),
      (growth, prune, phase, freed, at) => {
        const levelOn = (day) => 60 + growth * day + prune * ramp(day, 1, phase / 24) - (day > -at / 24 ? freed : 0);
        const result = of(levelOn);
        expect(result.forecast).toBe("filling");
        expect(Math.abs(result.growthPercentPerDay - growth)).toBeLessThan(0.3 + growth / 4);
      },
    ),
  );
});

test("the present figure outranks history, whichever way it differs", () => {
  const [history] = sample((day) => 80 + 2 * day);
  const days = (percent, later = 0) => forecast(history, { time: NOW + later, value: percent }).daysUntilFull;
  expect([days(80), days(40), days(40, DAY / 4), days(96), days(100)]).toEqual([10, 30, 30, 2, 0].map(near));
});

/** The days left by a week in which `usedOn` and `sizeOn` give the bytes of any day. */
function daysLeftOf(usedOn, sizeOn, { hasFree = true } = {}) {
  const seriesOf = (valueOn) =>
    sample(() => 0)[0].map(({ time }) => {
      const value = valueOn((time - NOW) / DAY);
      return { time, value, peak: value, low: value };
    });
  const percentOn = (day) => (100 * usedOn(day)) / sizeOn(day);
  const free = hasFree ? seriesOf((day) => sizeOn(day) - usedOn(day)) : [];
  const history = inPresentSize({ used: seriesOf(percentOn), size: seriesOf(sizeOn), free }, sizeOn(0));
  return forecast(history, { time: NOW, value: percentOn(0) }).daysUntilFull;
}

test("a resize slows the growth by as much as it adds room", () => {
  expect(
    daysLeftOf(
      (day) => 490 + 10 * day,
      (day) => (day < -0.25 ? 500 : 1000),
    ),
  ).toEqual(near(51));
});

test.each([true, false])(
  "a store whose size shrinks is full when its free space is gone (Pulse has that: %s)",
  (hasFree) => {
    expect(
      daysLeftOf(
        () => 100,
        (day) => 400 - 100 * day,
        { hasFree },
      ),
    ).toEqual(near(3));
  },
);

/** With the daily peaks of 90 days as well. */
function withMonths(levelOn) {
  const months = Array.from({ length: 89 }, (_, index) => index - 90).map((day) => ({
    time: NOW + (day + 0.5) * DAY,
    value: Math.max(levelOn(day), levelOn(day + 0.99)),
  }));
  return forecast(...sample(levelOn), NOW, months);
}

const monthly = (day) => 50 + 36 * ramp(day, 30, 0.7);

test.each([
  ["is pruned once a month", monthly, "filling", { forecast: "cycle", cycleDays: near(30) }],
  [
    "will now fill before its monthly prune",
    (day) => monthly(day) + 2 * Math.max(0, day + 9),
    "filling",
    { daysUntilFull: near(2.1) },
  ],
  ["grows steadily", (day) => 80 + day / 2, "filling", { daysUntilFull: near(40) }],
  [
    "takes a step each month",
    (day) => 90 + 15 * Math.floor(day / 30 + 0.5),
    "not_growing",
    { forecast: "filling", pattern: "steps" },
  ],
  ["stopped growing ten days ago", (day) => 90 + Math.min(0, day + 10) / 2, "not_growing", { forecast: "not_growing" }],
  ["was cleaned by hand three days ago", (day) => 85 + day / 2 + (day < -3 ? 3 : 0), "cycle", { forecast: "filling" }],
])("months of history judge a store that %s", (_title, levelOn, byWeek, byMonths) => {
  expect(of(levelOn).forecast).toBe(byWeek);
  expect(withMonths(levelOn)).toMatchObject(byMonths);
});

test("too little history, or none that is recent, gives no figure", () => {
  const growing = (day) => 50 + 2 * day;
  const [history, present] = sample(growing);
  expect([
    forecast([], present),
    forecast(history.slice(-1), present),
    of(growing, { days: 2.5 }),
    forecast(history, { ...present, time: NOW + 3 * DAY }),
  ]).toEqual(["no_data", ...Array(3).fill("too_little_history")].map((kind) => ({ forecast: kind })));
  expect(of(growing, { days: 3 }).daysUntilFull).toEqual(near(25));
});

test("any series gives finite figures, and days only to a store that fills", () => {
  const percent = fc.integer({ min: 0, max: 1000 }).map((tenths) => tenths / 10);
  const steps = fc.array(fc.tuple(fc.constantFrom(1, 2, 2, 2, 30), percent), { maxLength: 90, size: "max" });
  fc.assert(
    fc.property(steps, percent, (drawn, now) => {
      let time = NOW;
      const history = drawn.map(([hours, level]) => {
        time += (hours * DAY) / 24;
        return { time, value: level };
      });
      const result = forecast(history, { time, value: now });
      const figures = Object.values(result).filter((value) => typeof value === "number");
      expect(figures.filter((figure) => !Number.isFinite(figure))).toEqual([]);
      expect(result.daysUntilFull >= 0).toBe(["full", "filling"].includes(result.forecast));
    }),
  );
});

test("the errors in docs/performance.md are those of 100 seeded stores of each kind", () => {
  const rows = Object.entries(KINDS).map(([name, draw]) => {
    const pick = picker(7655);
    const runs = Array.from({ length: 100 }, (_, index) => {
      const levelOn = draw(pick);
      return [trueDays(levelOn), of(levelOn, { pick, noise: 0.3, gap: index % 2 ? 12 : 0 }).daysUntilFull ?? Infinity];
    });
    const wrong = runs.filter(([truth, days]) => (truth ? days === Infinity : days < 30)).length;
    const errors = runs.map(([truth, days]) => Math.abs(days / truth - 1)).sort((a, b) => a - b);
    const cells = [49, 89].map((rank) => (runs[0][0] ? `${Math.round(100 * errors[rank])}%` : ""));
    return `| ${[name, ...cells, wrong].join(" | ")} |`.replaceAll("  ", " ");
  });
  const docs = readFileSync(join(ROOT, "docs", "performance.md"), "utf8").split(/\r?\n/);
  expect(docs.filter((line) => Object.keys(KINDS).includes(line.split("|")[1]?.trim()))).toEqual(rows);
});

describe.skipIf(!hasRecordings)("a real Pulse's week", () => {
  test.each([
    ["analytics-vsan", 85.4],
    ["west-a-iso-library", 92.4],
    ["west-e-service-pool", 65.2],
  ])("%s is a cycle", (name, peak) => {
    const { end, metrics } = recordedBody(`extra-week-metrics-history-${name}`);
    const history = metrics.usage.map(({ timestamp, max }) => ({ time: timestamp, value: max }));
    const { percent } = recordedBody(`extra-week-resource-${name}`).metrics.disk;
    expect(forecast(history, { time: end, value: percent })).toMatchObject({
      forecast: "cycle",
      peakPercent: near(peak),
    });
  });
});
