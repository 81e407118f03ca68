import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import * as z from "zod";
import { demoResource } from "../../../src/demo/homelab.ts";
import { requireInventory } from "../../../src/fleet/read/inventory.ts";
import { PagedList } from "../../../src/pulse/monitoring/paging.ts";
import { names, startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";
import { seededIntegers } from "../../support/random.ts";

const guest = (name) => demoResource(name, "vm", "qemu");

/** A fleet of many pages, which `change` alters right after each of the first `times` reads of its first page. */
async function shiftingFleet(change, times = 1, length = 1150) {
  const fleet = await startFleet();
  const { world, pulse } = fleet;
  world.resources.splice(0, Infinity, ...Array.from({ length }, (_, index) => guest(`guest-${index}`)));
  let changes = 0;
  pulse.on(/resources\?limit=100&page=1$/, async (_, { normally }) => {
    await normally();
    if (changes++ < times) change(world.resources, changes);
  });
  return fleet;
}

const SHIFTS = {
  "a row is removed": (rows) => rows.shift(),
  "a row is added": (rows, count) => rows.unshift(guest(`new-${count}`)),
  "one row is removed and a later one added": (rows, count) => rows.push(guest(`new-${count}`)) && rows.shift(),
  "one row is added and a later one removed": (rows, count) => rows.unshift(guest(`new-${count}`)) && rows.pop(),
};

test.each(Object.keys(SHIFTS))("a list is read again if %s between its pages", async (shift) => {
  const { ask, world } = await shiftingFleet(SHIFTS[shift]);
  const { resources, unchecked = [] } = await ask("find_resources");
  expect(names(resources).sort()).toEqual(names(world.resources).sort());
  expect(unchecked.filter(({ what }) => what.includes("resources"))).toEqual([]);
});

test.each(Object.keys(SHIFTS))("a list is unchecked if %s on every reading", async (shift) => {
  const { ask } = await shiftingFleet(SHIFTS[shift], Infinity);
  expect((await ask("find_resources")).unchecked).toContainEqual({
    what: "resources",
    why: expect.stringContaining("changed while it was read"),
  });
});

test.each(["vm", "agent"])(
  "a %s that a very long list skips is found through the overview, or missed aloud",
  async (type) => {
    const { fleet, world, fail } = await shiftingFleet(
      SHIFTS["one row is removed and a later one added"],
      Infinity,
      2100,
    );
    for (const index of [100, 101]) world.resources[index].type = type;
    const read = () => requireInventory(fleet.survey({ keepReads: true }));
    const inventory = await read();
    expect([inventory.whole, inventory.named("guest-100").length]).toEqual([true, 1]);
    fail(/fleet-context/);
    expect((await read()).whole).toBe(false);
  },
);

test("whichever rows come, go or move between its pages, a list has every lasting row or says that it is cut", async () => {
  const limits = { signal: undefined, deadline: Infinity };
  let wholeReads = 0;
  for (let round = 0; round < 100; round++) {
    const upTo = seededIntegers(round);
    const rows = Array.from({ length: upTo(400) }, (_, index) => ({ id: `row-${index}` }));
    const lasting = new Set(rows.map(({ id }) => id));
    const changesAt = [upTo(12), upTo(60)];
    let requests = 0;
    const get = async (_route, { page, limit }) => {
      if (changesAt.includes(requests++) && rows.length > 0) {
        const [gone] = rows.splice(upTo(rows.length), 1);
        const moves = upTo(3) === 0;
        if (!moves) lasting.delete(gone.id);
        rows.splice(upTo(rows.length + 1), 0, moves ? gone : { id: `new-${requests}` });
      }
      return { data: rows.slice((page - 1) * limit, page * limit), meta: { total: rows.length, limit } };
    };
    const route = { path: "/list", pageSize: 20, schema: z.object({ id: z.string() }) };
    const listing = await new PagedList({ get }, route, {}, limits).read(100);
    if (listing.cut) continue;
    wholeReads++;
    for (const { id } of listing.rows) lasting.delete(id);
    expect([round, ...lasting]).toEqual([round]);
  }
  expect(wholeReads).toBeGreaterThan(70);
});

/** Lets `spoil` alter the simulator's own answers for a route. */
function spoilAnswers(pulse, path, spoil) {
  pulse.on(new RegExp(`^GET ${path}(\\?|$)`), (response, { normally }) =>
    normally({
      setHeader() {},
      end(text) {
        const body = JSON.parse(text[0] === 0x1f ? gunzipSync(text) : text);
        spoil(body);
        json(response, body);
      },
    }),
  );
}

test.each([
  ["/api/alerts/history", "get_history", (body) => body],
  ["/api/resources/timeline", "get_history", (body) => body.recentChanges],
  ["/api/runtime/inventory-sources", "get_attention", (body) => body.sources],
  ["/api/monitoring/scheduler/health", "get_attention", (body) => body.instances],
  ["/api/replication/jobs", "get_attention", (body) => body.data],
  ["/api/agent/fleet-context", "get_attention", (body) => body.resources],
  ["/api/ai/patrol/findings", "get_attention", (body) => body],
  ["/api/backups/pve", "get_backup_status", (body) => body.data.backupTasks],
  ["/api/backups/pbs", "get_backup_status", (body) => body.data.backups],
])("bad rows of %s cost only themselves, and are counted", async (path, tool, listIn) => {
  const { ask, call, pulse } = await startFleet();
  const itemsIn = ({ items, problems }) => names(items ?? problems);
  const before = await ask(tool);
  spoilAnswers(pulse, path, (body) => listIn(body).unshift(null, "odd"));
  // The second call shares the reads of the first.
  for (const answer of [await ask(tool), await call(tool)]) {
    expect(itemsIn(answer)).toEqual(itemsIn(before));
    expect(answer.unchecked.map(({ what }) => what)).toContain(`2 rows of ${path}`);
    expect(JSON.stringify(answer)).not.toContain("Update Pulse");
  }
});

test.each(["yesterday-ish", "+275760-09-13T00:00:00Z", 1e20])(
  "an alert with the time %s is still told",
  async (time) => {
    const { ask, pulse } = await startFleet();
    const before = await ask("get_attention");
    spoilAnswers(pulse, "/api/ai/patrol/attention", ({ data }) => Object.assign(data[0], { firstObservedAt: time }));
    const answer = await ask("get_attention");
    expect(answer.alerts).toEqual(before.alerts);
    expect(answer.unchecked.map(({ what }) => what)).toContain("1 timestamp of /api/ai/patrol/attention");
  },
);

test("a sample whose time is out of range is left out", async () => {
  const { ask, pulse } = await startFleet();
  spoilAnswers(pulse, "/api/metrics-store/history", (body) => {
    body.end = 1e20;
    body.metrics.cpu.push({ timestamp: 1e20, value: 100 });
  });
  const { metrics, unchecked } = await ask("get_metrics", { resourceId: "wiki" });
  expect(metrics.cpu.peak).toBeLessThan(100);
  expect(unchecked[0].what).toBe("2 timestamps of /api/metrics-store/history");
});

test("an answer of the wrong form is not taken for an old Pulse", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/replication/, (response) => json(response, { data: "none" }));
  const { why } = (await ask("get_attention")).unchecked.find((entry) => entry.why.includes("replication"));
  expect(why).toMatch(/unexpected form at "data"/);
  expect(why).not.toContain("Update Pulse");
});

test.each([
  ["/api/ai/patrol/attention", "get_attention", "6.1"],
  ["/api/recovery/postures", "get_backup_status", "6.1"],
  ["/api/runtime/inventory-sources", "get_attention", "6.2"],
])("a Pulse without %s is told which version has it", async (path, tool, version) => {
  const { ask, fail } = await startFleet();
  fail(new RegExp(path), 404);
  expect(JSON.stringify((await ask(tool)).unchecked)).toContain(`${path}, which came with Pulse ${version}.`);
});
