import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { startFleet } from "../../support/fleet.ts";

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
  // Only a write that is refused anyway leaves the manifest's routes, to see whether its name is a cluster's.
  const outside = pulse.requests.filter(({ line }) => !line.includes("/api/agent/")).map(({ line }) => line);
  if (!insights) expect(outside).toEqual(Array(3).fill("GET /api/resources?type=agent&limit=100&page=1"));
});

test("where the monitoring routes fail, the manifest's still resolve a name", async () => {
  const { fleet, fail, pulse } = await startFleet();
  fail(/api\/resources/);
  expect((await fleet.resolve("wiki", { exact: true })).id).toBe(pulse.idOf("wiki"));
});

test("a write looks a name up again, while a read may use the inventory that is kept", async () => {
  const { call, fleet, world } = await startFleet();
  await call("find_resources");
  const [before, after] = [world.find("wiki"), world.find("pihole")];
  [before.name, after.name] = ["retired", "wiki"];
  expect([(await fleet.resolve("wiki")).id, (await fleet.resolve("wiki", { exact: true })).id]).toEqual([
    before.id,
    after.id,
  ]);
});
