import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { names, startFleet, uncheckedIn } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";
import { NOW, ramp, sample } from "../../support/storage-series.ts";

const historyOf = ({ sourceId }) => new RegExp(`history.*${encodeURIComponent(sourceId)}`);

/** Adds a store whose history ends on a clock of Pulse's own. Only the buckets' maxima show `levelOn`. */
function addStore({ pulse, world }, name, levelOn, totalOn = (_day) => 1) {
  const store = demoResource(name, "storage", "dir", { usage: { disk: levelOn(0) } });
  const points = (fields) => sample(levelOn)[0].map((level) => ({ timestamp: level.time, ...fields(level) }));
  const usage = points(({ value }) => ({ value: 1, max: value }));
  const total = points(({ time }) => ({ value: totalOn((time - NOW) / 86_400_000) }));
  world.resources.push(store);
  pulse.on(historyOf(store), (response) => json(response, { end: NOW, metrics: { usage, total } }));
}

test("the worst come first, then what fills, then what has no date, fullest first", async () => {
  const session = await startFleet();
  // The demo's charts do not have the histories that are added here.
  session.fail(/charts/);
  addStore(session, "sudden", (day) => 50 + 20 * Math.max(0, day + 2));
  addStore(session, "stepped", (day) => 92 + 8 * Math.floor(day / 3.5 + 0.3));
  addStore(session, "pruned", (day) => 60 + 30 * ramp(day, 3, 0.5));
  const size = (day) => (day < -0.25 ? 1 : 2);
  addStore(session, "resized", (day) => (99 + 2.5 * day) / size(day), size);
  const { stores, fullest, notice, unchecked } = await session.ask("forecast_storage");
  expect(stores.slice(0, 11)).toMatchObject([
    { name: "sudden", forecast: "filling", daysUntilFull: 0.5, pattern: "surge" },
    { name: "stepped", daysUntilFull: 3.5, usedPercent: 92 },
    { name: "shelf", filesystem: "1.95 TiB", usedPercent: 97, forecast: "no_data" },
    { name: "tax-office" },
    { name: "backup-store", daysUntilFull: 12, growthPercentPerDay: 1.5 },
    { name: "media", daysUntilFull: expect.closeTo(18, 0), pattern: "steps" },
    { name: "resized", daysUntilFull: expect.closeTo(40, 0), growthPercentPerDay: 1.25 },
    { name: "local-zfs", host: "pve1", daysUntilFull: 480 },
    { name: "pruned", forecast: "cycle", peakPercent: 89.8, cycleDays: 3, daysUntilFullIfNotPruned: 2.5 },
    { name: "vault", forecast: "cycle" },
    { name: "new-ssd", forecast: "too_little_history" },
  ]);
  expect(stores).toContainEqual(expect.objectContaining({ name: "shelf", filesystem: "/", forecast: "not_growing" }));
  expect(Object.keys(stores.find(({ name }) => name === "tax-office"))).toEqual([
    "id",
    "name",
    "severity",
    "type",
    "status",
  ]);
  expect([names(fullest), unchecked[0].what]).toEqual([["shelf", "stepped", "sudden"], "old-nuc"]);
  expect(notice).toContain("Guests' disks are left out");
});

test("a host includes its stores and guests, and a guest is only itself", async () => {
  const { ask } = await startFleet({ revealAddresses: true });
  const of = async (resourceId) => (await ask("forecast_storage", { resourceId })).stores;
  expect(names(await of("pve1"))).toEqual(expect.arrayContaining(["pve1", "local-zfs", "nextcloud"]));
  expect((await of("shelf")).map(({ filesystem }) => filesystem)).toEqual(["/srv/films", "/"]);
  expect(await of("firewall")).toEqual([
    { id: expect.any(String), name: "firewall", host: "Garage Server", forecast: "no_data" },
  ]);
});

test("history is kept, but a fresher level outranks it, and one failure hides no other store", async () => {
  const { ask, pulse, world, fail } = await startFleet();
  const mend = fail(historyOf(world.find("local-zfs")));
  const first = await ask("forecast_storage");
  expect([first.counts.unavailable, first.stores.find(({ name }) => name === "backup-store").daysUntilFull]).toEqual([
    1, 12,
  ]);
  expect(first.unchecked.map(({ what }) => what)).toContain("the history of local-zfs");

  mend();
  pulse.requests.length = 0;
  world.find("backup-store").usage.disk = 40;
  expect((await ask("forecast_storage")).stores.find(({ name }) => name === "backup-store")).toMatchObject({
    usedPercent: 40,
    daysUntilFull: expect.closeTo(40, -1),
  });
  expect(pulse.sent(/metrics-store/)).toHaveLength(1);
});

test("stores that do not fit into a minute's requests are named, and come with the next call", async () => {
  const { ask, world, fail } = await startFleet();
  fail(/charts/);
  for (let index = 0; index < 900; index++)
    world.resources.push(demoResource(`s${index}`, "storage", "dir", { usage: { disk: 10 + index / 15 }, growth: 0 }));
  const { counts, unchecked } = await ask("forecast_storage");
  expect([counts.not_examined > 0, uncheckedIn({ unchecked })]).toEqual([
    true,
    expect.stringContaining("the growth of s"),
  ]);
  expect([counts.filling, (await ask("forecast_storage")).counts.not_examined]).toEqual([3, undefined]);
});

test("with no inventory there is no answer, rather than an empty one", async () => {
  const { ask, fail } = await startFleet();
  fail(/./);
  await expect(ask("forecast_storage")).rejects.toThrow();
});

test.each([
  [5, "critical"],
  [20, "warning"],
  [40, undefined],
])("a store that is full in %i days has the severity %s", async (days, severity) => {
  const session = await startFleet();
  addStore(session, "growing", (day) => 100 - days + day);
  const { stores } = await session.ask("forecast_storage", { resourceId: "growing" });
  expect([stores[0].daysUntilFull, stores[0].severity]).toEqual([days, severity]);
});

test.each([
  ["6.3", "filling"],
  ["6.9", "cycle"],
])("on %s, a store that is pruned once a month is %s", async (generation, expected) => {
  const { ask, world } = await startFleet();
  world.generation = generation;
  const gainedIn = (days) => 36 * (0.7 - ramp(-days, 30, 0.7));
  world.resources.push(demoResource("monthly", "storage", "dir", { usage: { disk: 80 }, gainedIn }));
  const { stores, unchecked } = await ask("forecast_storage", { resourceId: "monthly" });
  expect([stores[0].forecast, unchecked]).toEqual([expected, undefined]);
});

test("a Pulse that refuses months of history is asked only once", async () => {
  const { ask, pulse } = await startFleet();
  await ask("forecast_storage");
  expect(pulse.sent(/range=90d/)).toHaveLength(1);
});
