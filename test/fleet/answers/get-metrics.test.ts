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
  await expect(ask("get_metrics", { resourceId: "wiki", range: "30d" })).rejects.toMatchObject({
    code: "license_required",
  });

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
