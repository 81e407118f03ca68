import { expect, test } from "vitest";
import { fillWorld } from "../../scripts/bench/fleet.mjs";
import { demoResource } from "../../src/demo/homelab.ts";
import { names, startFleet } from "../support/fleet.ts";

test("on 15,000 resources and 50,000 recovery points, searches share one inventory and the backups are answered", async () => {
  const { call, pulse, world, ask } = await startFleet();
  const model = world.find("home-assistant");
  for (let index = 0; index < 15_000; index++) {
    const ids = { id: `vm-${index.toString(16).padStart(16, "0")}`, sourceId: `big:${index}`, vmid: 1000 + index };
    const backup = { age: 1, nights: 3 + Number(index % 3 === 0) };
    world.resources.push({ ...model, ...ids, name: `guest-${index}`, backup });
  }
  world.find("guest-14000").backup = { age: 200, error: "an early failure" };
  for (const query of ["guest-12345", "guest-1234", "uest-1234", "guest"]) {
    expect((await call("find_resources", { query })).resources.length).toBeGreaterThan(0);
  }
  expect(pulse.sent(/resources\?/)).toHaveLength(151);

  // Proxmox's own lists are left out here: at this size they are refused as too large.
  pulse.on(/backups\//, (response) => response.writeHead(500).end());
  const answer = await ask("get_backup_status", { since: "7d" });
  expect(answer.unchecked.map(({ why }) => why).join()).toMatch(/Only 15000 of 500\d\d were read/);
  expect(answer.problems).toContainEqual(expect.objectContaining({ reason: "an early failure" }));
  expect(JSON.stringify(answer.unchecked)).not.toContain("requests for this minute");
  // With the minute's requests spent, there is still an answer.
  expect((await call("get_backup_status", { since: "7d" })).unchecked.length).toBeGreaterThan(0);
});

test("a name beyond the inventory's limit of 20,000 is still found", async () => {
  const { world, ask } = await startFleet();
  for (let index = 0; index < 20_100; index++) world.resources.push(demoResource(`guest-${index}`, "vm", "qemu"));
  expect(names((await ask("find_resources", { query: "guest-20099" })).resources)).toEqual(["guest-20099"]);
});

test.each([1, 2])("on 5,000 resources, the first answer finds all that fills within a week (seed %i)", async (seed) => {
  const { call, world } = await startFleet();
  fillWorld(world, 5000, seed);
  const isFilling = ({ type, status, usage, gainedIn }) =>
    !["pod", "app-container"].includes(type) && status === "online" && usage.disk + gainedIn(6.5) >= 100;
  const { items, unchecked = [] } = await call("get_attention", { check: "space.low" });
  expect(unchecked.filter(({ what }) => /growth|history|protection/.test(what))).toEqual([]);
  expect(names(items)).toEqual(expect.arrayContaining(names(world.resources.filter(isFilling))));
  expect(items.length).toBeGreaterThan(5);
});

test("on a large fleet, a ranking judges only its rows, and says of each what the list of everything does", async () => {
  const { call, ask, world, pulse } = await startFleet();
  fillWorld(world, 1500);
  const ranking = { type: "guest", sortBy: "disk" };
  const unwell = (await call("find_resources", ranking)).resources.filter(({ severity }) => severity);
  const ageless = (row) => [row.name, row.severity, row.why?.replace(/\b\d+[mhd]\b/g, "AGE")];
  for (const row of unwell.slice(0, 25)) {
    pulse.requests.length = 0;
    const { resources } = await ask("find_resources", { ...ranking, query: row.id, limit: 5 });
    expect([resources.map(ageless), pulse.sent(/charts|rollups|backups\/pve$/)]).toEqual([[ageless(row)], []]);
  }
});
