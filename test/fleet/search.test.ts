import fc from "fast-check";
import { expect, test } from "vitest";
import { Clock } from "../../src/base/clock.ts";
import { readHistory } from "../../src/fleet/history.ts";
import { readMetrics } from "../../src/fleet/metrics.ts";
import { Presenter } from "../../src/fleet/presenter.ts";
import { search } from "../../src/fleet/search.ts";
import { startOf } from "../../src/fleet/since.ts";
import { names, startFleet } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

const metrics = async (survey, args) => (await readMetrics(survey, args)).summary;

test("people's words work, and a word that means nothing is refused", async () => {
  const { ask, world, fail } = await startFleet();
  const found = async (args) => names((await ask(search, args)).resources);
  world.operatorStates.set(world.find("wiki").id, { intentionallyOffline: true });
  for (const [args, expected] of [
    [{ type: "LXCs" }, ["pihole", "wiki"]],
    [{ type: "container", status: "stopped" }, ["paperless"]],
    [{ type: "docker containers", status: "unhealthy" }, ["jellyfin", "zigbee"]],
    [{ type: "node", query: "k3s" }, ["k3s-b", "k3s-a"]],
    [{ type: "virtual machines", status: "down or stale" }, ["scratch", "unbound"]],
    [{ type: "deployment, pod" }, ["blog", "blog-7d9f-x2k"]],
    [{ type: "physical_disk", status: "healthy" }, ["Example HDD 8TB"]],
    [{ query: "120" }, ["unbound", "unbound", "invoices-1200"]],
    [{ query: "PVE2" }, ["Garage Server"]],
    [{ query: world.find("wiki").id }, ["wiki"]],
    [{ parent: "k3s-b" }, ["blog-7d9f-x2k"]],
    [{ tag: "Web" }, ["nextcloud", "photos"]],
    [{ has: "updates" }, ["zigbee", "Garage Server"]],
    [{ has: "restarts" }, ["paperless"]],
    [{ has: "muted" }, ["wiki"]],
    [{ sortBy: "temperature", limit: 3 }, ["shelf", "Garage Server", "Example NVMe 1TB"]],
    [{ sortBy: "uptime", limit: 1 }, ["Garage Server"]],
    [{ sortBy: "idle", limit: 2 }, ["old-accounts", "firewall"]],
    [{ sortBy: "memory", period: "2d", limit: 1 }, ["jellyfin"]],
  ])
    expect(await found(args), JSON.stringify(args)).toEqual(expected);
  for (const args of [
    { type: "vm, contaner" },
    { status: "offline sleepy" },
    { period: "soon" },
    { period: "1d", sortBy: "name" },
  ])
    await expect(found(args)).rejects.toMatchObject({ code: "invalid_arguments" });
  fail(/charts/);
  expect(await ask(search, { sortBy: "idle", limit: 1 })).toMatchObject({
    resources: [{ name: "old-accounts" }],
    unchecked: expect.arrayContaining([expect.objectContaining({ what: expect.stringContaining("load now") })]),
  });
  expect((await ask(search, { type: "ceph" })).fleet.types["system-container"]).toBe(2);
});

test("the unwell come first with a why, unknown is no number, and an old reading has its age", async () => {
  const { ask, world } = await startFleet();
  Object.assign(world.find("docker01"), {
    status: "offline",
    row: { lastSeen: new Date(Date.now() - 5.5 * 60_000).toISOString() },
  });
  const { resources, unchecked } = await ask(search, {});
  const row = (name) => resources.findLast((each) => each.name === name);
  expect(resources.findLastIndex(({ why }) => why)).toBe(resources.findIndex(({ why }) => !why) - 1);
  expect(row("zigbee")).toMatchObject({ status: "online", why: "The container is unhealthy" });
  expect(row("iso")).toMatchObject({ diskPercent: 0.9, why: expect.stringMatching(/^Its host's ZFS pool/) });
  expect(row("shelf").diskPercent).toBe(97);
  expect([row("docker01").staleFor, row("docker01").cpuPercent, row("docker01").why]).toEqual([
    "5m",
    undefined,
    "It is offline",
  ]);
  expect([row("firewall").diskPercent, row("scratch").cpuPercent, row("old-nuc").cpuPercent]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(resources.find(({ name }) => name === "unbound")).toMatchObject({
    parent: "old-nuc",
    cpuPercent: 3,
    staleFor: "3h",
  });
  expect(Object.keys(row("mail-gateway"))).toEqual(["id", "name", "type", "status"]);
  expect(row("tax-office").why).toMatch(/critical.*withheld/);
  expect(unchecked).toMatchObject([{ what: "old-nuc" }]);
  expect((await ask(search, { sortBy: "disk" })).unchecked.at(-1).what).toBe("2 local-only resources");
});

test("metrics: none are made up, and now is never old", async () => {
  const { ask, fail, world, fleet } = await startFleet();
  expect(await ask(metrics, { resourceId: "NextCloud", metrics: ["cpu", "netin"] })).toMatchObject({
    metrics: { cpu: { now: 96, peak: 96, trend: "rising" } },
    noData: ["netin"],
    parent: { name: "pve1", cpuPercent: 71 },
  });
  for (const resourceId of ["blog-7d9f-x2k", "blog", "k3s"])
    expect((await ask(metrics, { resourceId })).metrics.cpu.series).toHaveLength(12);
  for (const resourceId of ["scratch", "old-nuc"]) expect((await ask(metrics, { resourceId })).metrics).toEqual({});
  const survey = await fleet.survey();
  expect((await readHistory(survey, await survey.resolve("scratch"), { range: "1h", maxPoints: 9 })).series.size).toBe(
    0,
  );
  const { id } = world.resources.findLast(({ name }) => name === "unbound");
  const silent = await ask(metrics, { resourceId: id, range: "1d" });
  expect([silent.metrics.cpu.now, silent.metrics.cpu.mean, silent.resource.staleFor]).toEqual([undefined, 3, "3h"]);
  expect((await ask(metrics, { resourceId: "shelf" })).metrics.disk.now).toBe(19);
  await expect(ask(metrics, { resourceId: "wiki", range: "30d" })).rejects.toMatchObject({ code: "license_required" });

  await ask(search, {});
  world.find("wiki").usage.cpu = 77;
  expect((await metrics(await fleet.survey(), { resourceId: "wiki" })).metrics.cpu.now).toBe(77);
  expect((await search(await fleet.survey(), { query: "wiki" })).resources[0].cpuPercent).toBe(77);

  fail(/metrics-store/);
  expect(await ask(metrics, { resourceId: "wiki" })).toMatchObject({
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
  expect((await ask(metrics, { resourceId: "wiki" })).metrics.cpu).toMatchObject({ mean: 14.8, p95: 60, peak: 90 });
});

test("a period is read as people write it", () => {
  const hours = (since) =>
    (Date.parse("2030-01-31T00:00:00Z") - startOf(since, Date.parse("2030-01-31T00:00:00Z"))) / 3_600_000;
  const spellings = [
    undefined,
    "24h",
    " last 24 Hours",
    "1 day ago",
    "-1d",
    "yesterday",
    "last night",
    "a day",
    "2030-01-30",
    "2030-01-30t01:00:00+01:00",
  ];
  expect(spellings.map(hours)).toEqual(spellings.map(() => 24));
  for (const since of ["01/02/2030", "2030-01-30T00:00", "2031-01-01", "24"])
    expect(() => hours(since)).toThrow(/since/);
});

test("no address or mount path survives in a message, and the rest does", () => {
  const show = new Presenter(false, new Clock());
  const secret = fc.oneof(
    fc.ipV4(),
    fc.ipV6(),
    fc.ipV4().map((ip) => `https://${ip}:8006/api`),
    fc.constantFrom("/mnt/pve/nas", "/"),
  );
  fc.assert(
    fc.property(secret, fc.constantFrom(["(", ")"], ["'", "'"], ["", ""]), (text, [open, close]) => {
      expect(show.text(`at 10:15:00 /dev/sda and ${open}${text}${close}, 1/2`)).toMatch(
        /^at 10:15:00 \/dev\/sda and .?\[(address|path)\].?,? 1\/2$/,
      );
    }),
  );
});
