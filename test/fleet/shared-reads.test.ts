import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { startFleet } from "../support/fleet.ts";

test("the inventory is read once for a run of questions, and again after a write or half a minute", async () => {
  const { call, fleet, pulse, clock } = await startFleet();
  const reads = async () => {
    await Promise.all([call("get_attention"), call("find_resources")]);
    await call("get_backup_status");
    return pulse.sent(/resources\?/).length;
  };
  expect([await reads(), await reads()]).toEqual([1, 1]);
  fleet.forget();
  expect(await reads()).toBe(2);
  clock.skipped += 30_001;
  expect(await reads()).toBe(3);
});

test("a cancelled call stops its requests, but not those that another call waits for", async () => {
  const { call, fleet, pulse, world } = await startFleet();
  world.resources.push(...Array.from({ length: 3000 }, (_, index) => demoResource(`r${index}`, "vm", "x")));
  for (const withOther of [false, true]) {
    const stop = new AbortController();
    pulse.requests.length = 0;
    pulse.on(/resources\?.*page=3$/, (_, { normally }) => normally(void stop.abort()));
    const other = withOther && call("find_resources");
    await expect(call("find_resources", {}, stop.signal)).rejects.toMatchObject({ code: "cancelled" });
    if (other) expect((await other).total).toBe(world.resources.length);
    else {
      for (let index = 0; index < 10; index++) await fleet.resolve(pulse.idOf("wiki"));
      expect(pulse.sent(/resources\?/).length).toBeLessThan(15);
    }
  }
});

test("a list that an error cut is not kept, and no write rests on it", async () => {
  const { call, fleet, world, fail } = await startFleet();
  world.resources.push(...Array.from({ length: 150 }, (_, index) => demoResource(`wiki${index}`, "vm", "x")));
  const undo = fail(/resources\?.*page=2/);
  await expect(fleet.resolve("wiki", { exact: true })).rejects.toMatchObject({ code: "ambiguous_resource" });
  expect((await call("find_resources")).total).toBe(100);
  undo();
  expect((await call("find_resources")).total).toBe(world.resources.length);
});

test("calls in a row read each route once", async () => {
  const { call, pulse } = await startFleet();
  for (const tool of ["get_attention", "find_resources", "get_backup_status", "get_backup_status"]) await call(tool);
  const lines = pulse.requests.map(({ line }) => line);
  expect(lines).toEqual([...new Set(lines)]);
});
