import { expect, test } from "vitest";
import { memoryTrend } from "../../../src/fleet/analysis/forecast/memory.ts";
import { forecast } from "../../../src/fleet/analysis/forecast/predict.ts";
import { doubtAboutDisk, doubtAboutMemory } from "../../../src/fleet/analysis/forecast/screen.ts";
import { MEMORY_KINDS, sampleMemory } from "../../support/memory-series.ts";
import { KINDS, NOW, picker, sample } from "../../support/storage-series.ts";

const HOUR = 3_600_000;
const SERIES_OF_EACH_KIND = 60;

/** A guest's week as a chart has it: 30 of its hours, of which the last is three hours old. */
function chartOf(levelOn, noise, pick) {
  return Array.from({ length: 30 }, (_, index) => Math.round((index * 165) / 29) - 168).map((hour) => ({
    time: NOW + hour * HOUR,
    value: levelOn(hour / 24) + noise * (pick(-1, 1) + pick(-1, 1) + pick(-1, 1)),
  }));
}

function casesOf(kind) {
  const pick = picker(31);
  return Array.from({ length: SERIES_OF_EACH_KIND }, () => ({ levelOn: kind(pick), pick }));
}

test.each(Object.entries(KINDS))("a chart clears no disk that its own history calls filling: %s", (_, kind) => {
  const missed = casesOf(kind).flatMap(({ levelOn, pick }) => {
    const [history, present] = sample(levelOn, { noise: 0.3, pick });
    const { daysUntilFull = Infinity } = forecast(history, present);
    const isCleared = doubtAboutDisk(chartOf(levelOn, 0.3, pick), present) === undefined;
    return isCleared && daysUntilFull <= 30 ? [daysUntilFull] : [];
  });
  expect(missed).toEqual([]);
});

test.each(Object.entries(MEMORY_KINDS))(
  "a chart clears no memory that its own history calls leaking: %s",
  (_, kind) => {
    const missed = casesOf(kind).flatMap(({ levelOn, pick }) => {
      const [history, present] = sampleMemory(levelOn, { noise: 0.5, pick });
      const { daysUntilFull = Infinity } = memoryTrend(history, present);
      const isCleared = doubtAboutMemory(chartOf(levelOn, 0.5, pick), present) === undefined;
      return isCleared && daysUntilFull <= 7 ? [daysUntilFull] : [];
    });
    expect(missed).toEqual([]);
  },
);

test.each([doubtAboutDisk, doubtAboutMemory])("only a chart with a recent history clears what is flat: %o", (doubt) => {
  const flat = chartOf(() => 50, 0.1, picker(31));
  const present = { time: NOW, value: 50 };
  const isCleared = (rough) => doubt(rough, present) === undefined;
  expect([flat, [], [present], flat.slice(0, -5)].map(isCleared)).toEqual([true, false, false, false]);
});

test.each([doubtAboutDisk, doubtAboutMemory])("the day that Pulse has in its memory clears nothing: %o", (doubt) => {
  const lastDay = Array.from({ length: 24 }, (_, index) => ({ time: NOW - (24 - index) * HOUR, value: 50 }));
  expect(doubt(lastDay, { time: NOW, value: 50 })).toBeDefined();
});

test("a burst that an hour's mean flattens is in doubt", () => {
  // Ten minutes at 100% raise the mean of their hour from 40 to 50.
  const chart = chartOf(() => 40, 0.1, picker(31));
  chart[12].value = 50;
  expect(doubtAboutDisk(chart, { time: NOW, value: 40 })).toBeDefined();
});

test.each([
  [20, 8],
  [45, 4],
])("a surge that began eight hours ago is in doubt from level %i, at %i points a day", (level, growth) => {
  const levelOn = (day) => level + growth * Math.max(0, day + 1 / 3);
  const [history, present] = sample(levelOn);
  expect(forecast(history, present).daysUntilFull).toBeLessThan(30);
  expect(doubtAboutDisk(chartOf(levelOn, 0, picker(31)), present)).toBeDefined();
});
