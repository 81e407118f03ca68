import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { attention } from "../../src/fleet/attention.ts";
import { backupStatus } from "../../src/fleet/backups/status.ts";
import { search } from "../../src/fleet/search.ts";
import { startFleet } from "../support/fleet.ts";

test.each([true, false])("one resolver, with insights %s", async (insights) => {
  const { fleet, world, pulse } = await startFleet({ insights });
  world.resources.push(
    demoResource("wiki-2", "vm", "qemu", { parent: world.find("pve1"), vmid: 7 }),
    demoResource("pve2-notes", "vm", "x"),
  );
  const outcome = (given, exact) =>
    fleet.resolve(given, { exact }).then(
      ({ name }) => name,
      ({ code, info }) => [code, ...(info.details?.candidates ?? []).map(({ host }) => host)].join(" "),
    );
  const twins = "ambiguous_resource Garage Server old-nuc";
  for (const [given, read, write = read] of [
    [pulse.idOf("wiki"), "wiki"],
    [world.find("wiki").sourceId, "wiki"],
    [' "WIKI" ', "wiki"],
    ["garage server", "Garage Server"],
    ["pve2", "Garage Server"],
    ["101", "nextcloud"],
    ["CT 110", "pihole"],
    ["120", twins],
    ["unbound", twins],
    ["1200", "resource_not_found"],
    ["jelly", "jellyfin", "resource_not_found docker01"],
    ["made-up", "resource_not_found"],
    ["vm-0000000000000000", "resource_not_found"],
  ])
    expect([await outcome(given, false), await outcome(given, true)], given).toEqual([read, write]);
  if (!insights) expect(pulse.requests.filter(({ line }) => !line.includes("/api/agent/"))).toEqual([]);
});

test("where the monitoring routes fail, the manifest's still resolve a name", async () => {
  const { fleet, fail, pulse } = await startFleet();
  fail(/api\/resources/);
  expect((await fleet.resolve("wiki", { exact: true })).id).toBe(pulse.idOf("wiki"));
});

test("a search for a host's other name does not read the fleet", async () => {
  const { ask, pulse } = await startFleet();
  const { resources } = await ask(search, { query: "pve2" });
  expect([resources[0].name, pulse.sent(/resources\?limit/), pulse.requests.length]).toEqual(["Garage Server", [], 3]);
});

test("the inventory is read once for a run of questions, and again after a write or half a minute", async () => {
  const { fleet, pulse, clock } = await startFleet();
  const reads = async () => {
    await Promise.all([attention(await fleet.survey()), search(await fleet.survey(), {})]);
    await backupStatus(await fleet.survey(), {});
    return pulse.sent(/resources\?/).length;
  };
  expect([await reads(), await reads()]).toEqual([1, 1]);
  fleet.forget();
  expect(await reads()).toBe(2);
  clock.skipped += 30_001;
  expect(await reads()).toBe(3);
});

test("a cancelled call stops its requests, but not those that another call waits for", async () => {
  const { fleet, pulse, world } = await startFleet();
  world.resources.push(...Array.from({ length: 3000 }, (_, index) => demoResource(`r${index}`, "vm", "x")));
  for (const withOther of [false, true]) {
    const stop = new AbortController();
    pulse.requests.length = 0;
    pulse.on(/resources\?.*page=3$/, (_, { normally }) => normally(void stop.abort()));
    const other = withOther && search(await fleet.survey(), {});
    await expect(search(await fleet.survey(stop.signal), {})).rejects.toMatchObject({ code: "cancelled" });
    if (other) expect((await other).total).toBe(world.resources.length);
    else {
      for (let index = 0; index < 10; index++) await fleet.resolve(pulse.idOf("wiki"));
      expect(pulse.sent(/resources\?/).length).toBeLessThan(15);
    }
  }
});

test("a list that an error cut is not kept, and no write rests on it", async () => {
  const { fleet, world, fail } = await startFleet();
  world.resources.push(...Array.from({ length: 150 }, (_, index) => demoResource(`wiki${index}`, "vm", "x")));
  const undo = fail(/resources\?.*page=2/);
  await expect(fleet.resolve("wiki", { exact: true })).rejects.toMatchObject({ code: "ambiguous_resource" });
  expect((await search(await fleet.survey(), {})).total).toBe(100);
  undo();
  expect((await search(await fleet.survey(), {})).total).toBe(world.resources.length);
});

test("a write looks a name up again, while a read may use the inventory that is kept", async () => {
  const { fleet, world } = await startFleet();
  await search(await fleet.survey(), {});
  const [before, after] = [world.find("wiki"), world.find("pihole")];
  [before.name, after.name] = ["retired", "wiki"];
  expect([(await fleet.resolve("wiki")).id, (await fleet.resolve("wiki", { exact: true })).id]).toEqual([
    before.id,
    after.id,
  ]);
});
