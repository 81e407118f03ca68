import { expect, test } from "vitest";
import { DAY } from "../../../src/base/time.ts";
import { readCapacity } from "../../../src/fleet/judge/capacity.ts";
import { Scope } from "../../../src/fleet/model/scope.ts";
import { NOW, row } from "../../support/checks.ts";
import { space } from "../../support/downtime.ts";
import { gapsIn, surveyOf } from "../../support/surveys.ts";

/** A week that ends now at `percent`, after growing by `perDay`. */
const week = (percent, perDay = 0) =>
  Array.from({ length: 29 }, (_, index) => ({
    timestamp: NOW - ((28 - index) * DAY) / 4,
    value: percent - ((28 - index) * perDay) / 4,
  }));
const FLAT = week(30);

const CHARTS = {
  memory: { disk: FLAT, memory: week(80, 4) },
  both: { disk: week(90, 5), memory: week(80, 4) },
  disk: { disk: week(70, 4), memory: FLAT },
  unmeasured: { memory: FLAT },
  stopped: { disk: week(90, 5) },
  ...Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, { disk: FLAT, memory: FLAT }])),
};

function fleet() {
  const metricOf = (points) => points && space(100 - points.at(-1).value);
  const rows = Object.entries(CHARTS).map(([name, { disk, memory }]) =>
    row("system-container", name, {
      status: name === "stopped" ? "offline" : "online",
      metrics: { disk: metricOf(disk), memory: metricOf(memory) },
      metricsTarget: { resourceType: "system-container", resourceId: name },
    }),
  );
  const history = (query) => ({ points: CHARTS[query.get("resourceId")][query.get("metric")] ?? [], metrics: {} });
  return surveyOf({
    rows,
    answers: { "/api/charts/workloads": { data: CHARTS }, "/api/metrics-store/history": history },
  });
}

test("only what runs and is in doubt has its own history read, the soonest first, and only of the metric in doubt", async () => {
  const { survey, inventory, requests } = fleet();
  await readCapacity(survey, new Scope(inventory));
  const queries = requests
    .filter((path) => path.includes("history"))
    .map((path) => new URLSearchParams(path.split("?")[1]));
  expect(queries.map((query) => `${query.get("resourceId")} ${query.get("metric") ?? "all"}`)).toEqual([
    "both all",
    "memory memory",
    "disk disk",
  ]);
});

test("the metric that was not in doubt is still judged by its chart", async () => {
  const { survey, inventory } = fleet();
  const { memory } = await readCapacity(survey, new Scope(inventory));
  expect(memory.get(inventory.get("disk")).trend).toBe(memory.get(inventory.get("a")).trend);
});

test("what is in doubt when the time is nearly up is a gap", async () => {
  const { survey, inventory } = fleet();
  survey.limits.deadline = survey.clock.monotonic() + 14_000;
  await readCapacity(survey, new Scope(inventory));
  expect(gapsIn(survey)).toEqual([
    expect.stringMatching(/^history skipped, the growth of both, memory, disk: They may be running out/),
  ]);
});

test.each([
  ["fail", () => expect.unreachable("Broken"), "failed"],
  ["find no time", () => ({ metrics: {} }), "skipped"],
])("the months of a store in doubt are a gap if they %s", async (_, months, code) => {
  const metricsTarget = { resourceType: "storage", resourceId: "tank" };
  const rows = [row("storage", "tank", { metrics: { disk: space(10) }, metricsTarget })];
  const history = (query) => (query.get("range") === "7d" ? { metrics: { usage: week(90) } } : months());
  const { survey, inventory } = surveyOf({ rows, answers: { "/api/metrics-store/history": history } });
  if (code === "skipped") survey.limits.deadline = survey.clock.monotonic() + 14_000;
  await readCapacity(survey, new Scope(inventory));
  expect(survey.gaps).toMatchObject([{ source: "history", code, resources: [{ name: "tank" }] }]);
});

test("a guest's chart misses at most one hour of the day, so that a nightly burst shows", async () => {
  const { survey, inventory, requests } = fleet();
  await readCapacity(survey, new Scope(inventory));
  const points = Number(/charts.*maxPoints=(\d+)/.exec(requests.join("\n"))[1]);
  // Pulse keeps the hours that are nearest to evenly spaced times, and its week ends two or three hours ago.
  const hoursOfDay = (span) =>
    new Set(Array.from({ length: points }, (_, index) => Math.round((index * span) / (points - 1)) % 24)).size;
  expect(Math.min(...[163, 164, 165, 166, 167].map(hoursOfDay))).toBeGreaterThanOrEqual(23);
});
