import { expect, test } from "vitest";
import { startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

test("metrics: none are made up, and now is never old", async () => {
  const { call, ask, fail, world } = await startFleet();
  expect(await ask("get_metrics", { resourceId: "NextCloud", metrics: ["cpu", "netin"] })).toMatchObject({
    metrics: { cpu: { now: 96, peak: 96, trend: "rising" } },
    noData: ["netin"],
    parent: { name: "pve1", cpuPercent: 71 },
  });
  for (const resourceId of ["blog-7d9f-x2k", "blog", "k3s"])
    expect((await ask("get_metrics", { resourceId })).metrics.cpu.series).toHaveLength(12);
  for (const resourceId of ["scratch", "old-nuc"])
    expect((await ask("get_metrics", { resourceId })).metrics).toEqual({});
  const { id } = world.resources.findLast(({ name }) => name === "unbound");
  const silent = await ask("get_metrics", { resourceId: id, range: "1d" });
  expect([silent.metrics.cpu.now, silent.metrics.cpu.mean, silent.resource.staleFor]).toEqual([undefined, 3, "3h"]);
  expect((await ask("get_metrics", { resourceId: "shelf" })).metrics.disk.now).toBe(19);

  await ask("find_resources");
  world.find("wiki").usage.cpu = 77;
  expect((await call("get_metrics", { resourceId: "wiki" })).metrics.cpu.now).toBe(77);
  expect((await call("find_resources", { query: "wiki" })).resources[0].cpuPercent).toBe(77);

  fail(/metrics-store/);
  expect(await ask("get_metrics", { resourceId: "wiki" })).toMatchObject({
    resource: { cpuPercent: 77 },
    unchecked: [{ what: "history" }],
  });
});

test("the mean, the 95th percentile and the peak are each their own figure", async () => {
  const { ask, pulse } = await startFleet();
  const end = Date.now();
  const values = [...Array(20).fill(10), 90, 70, 60, ...Array(17).fill(10)];
  const cpu = values.map((value, index) => ({ timestamp: end - (values.length - index) * 60_000, value }));
  pulse.on(/metrics-store/, (response) => json(response, { end, source: "store", metrics: { cpu } }));
  expect((await ask("get_metrics", { resourceId: "wiki" })).metrics.cpu).toMatchObject({
    mean: 14.8,
    p95: 60,
    peak: 90,
  });
});

test("a series with a gap says when each mean begins", async () => {
  const { ask, pulse } = await startFleet();
  const end = Date.parse("2030-01-01T12:00:00Z");
  const minutes = Array.from({ length: 60 }, (_, index) => index).filter((minute) => minute < 10 || minute >= 50);
  const cpu = minutes.map((minute) => ({ timestamp: end - (59.5 - minute) * 60_000, value: minute }));
  pulse.on(/metrics-store/, (response) => json(response, { end, source: "store", metrics: { cpu } }));
  expect((await ask("get_metrics", { resourceId: "wiki" })).metrics.cpu).toMatchObject({
    series: [2, 7, 52, 57],
    step: "5m",
    times: ["00", "05", "50", "55"].map((minute) => `2030-01-01T11:${minute}:00Z`),
    peakAt: "2030-01-01T11:59:30Z",
  });
});

test.each([
  [{ at: "80m", range: "1h" }, "1h", "2h"],
  [{ at: "70m", range: "20m" }, "20m", "2h"],
  [{ at: "5h ago" }, "2h", "6h"],
  [{ at: "23h30m" }, "90m", "24h"],
  [{ at: "3d" }, "12h", "78h"],
  [{ at: "7d" }, "6h", "7d"],
  [{ at: "overnight" }, "24h", "24h"],
])("%j gives a period of %s, cut from a range of %s", async (args, range, read) => {
  const { ask, pulse } = await startFleet();
  const answer = await ask("get_metrics", { resourceId: "pihole", ...args });
  expect([answer.range, pulse.sent(/metrics-store/)[0].line]).toEqual([
    range,
    expect.stringContaining(`range=${read}`),
  ]);
  for (const { from, to } of [answer.metrics.cpu, answer.parent.metrics.cpu])
    expect([from >= answer.period.from, to <= answer.period.to]).toEqual([true, true]);
});

test("a time with no zone is refused", async () => {
  const { ask } = await startFleet();
  await expect(ask("get_metrics", { resourceId: "wiki", at: "2026-01-01T07:00" })).rejects.toThrow(/with its zone/);
});

test("a host's history that fails is told apart from one that is absent", async () => {
  const { ask, fail, world } = await startFleet();
  world.find("pve1").historyHours = 0;
  const absent = await ask("get_metrics", { resourceId: "wiki" });
  expect([absent.unchecked, absent.notice]).toEqual([undefined, expect.stringContaining("no history of its host")]);
  fail(/metrics-store.*resourceType=agent/);
  expect((await ask("get_metrics", { resourceId: "wiki" })).unchecked).toMatchObject([{ what: "its host's history" }]);
});

test("the history of a local-only host is withheld", async () => {
  const { ask, world } = await startFleet();
  world.find("pve1").localOnly = true;
  const { parent } = await ask("get_metrics", { resourceId: "wiki" });
  expect([parent.name, parent.metrics]).toEqual(["pve1", undefined]);
});

test.each([
  [{ range: "30d" }, "30d"],
  [{ at: "40d" }, "7d"],
])("on 6.9, %j gives %s of daily values", async (args, range) => {
  const { ask, world } = await startFleet();
  world.generation = "6.9";
  const answer = await ask("get_metrics", { resourceId: "pihole", ...args });
  expect([answer.range, answer.resolution, answer.unchecked]).toEqual([range, "1d", undefined]);
  expect(answer.metrics.cpu.to <= answer.period.to).toBe(true);
});

test.each([{ range: "30d" }, { at: "40d" }])(
  "where Pulse refuses %j, the last week is given, and that is said",
  async (args) => {
    const answer = await (await startFleet()).ask("get_metrics", { resourceId: "pihole", ...args });
    expect(answer).toMatchObject({
      range: "7d",
      resolution: "1h",
      unchecked: [{ why: expect.stringContaining("licence") }],
    });
  },
);
