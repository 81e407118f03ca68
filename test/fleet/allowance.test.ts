import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { alertPollers } from "../../src/fleet/events/alert-poller.ts";
import { readInventory } from "../../src/fleet/read/inventory.ts";
import { METRIC_HISTORY } from "../../src/pulse/monitoring/metrics.ts";
import { STATE_SUMMARY } from "../../src/pulse/monitoring/settings.ts";
import { startFleet, uncheckedIn } from "../support/fleet.ts";

/** Spends all that the tools may ask of a route in this minute, without sending it. Gives how many that was. */
async function useUp(fleet, { path }) {
  const { api, limits } = fleet.survey();
  const left = api.allowance.left(path);
  for (let count = 0; count < left; count++) await api.allowance.spend(path, limits);
  return left;
}

test("nine update_alert calls on 1,500 resources read the inventory and the settings once", async () => {
  const { world, call, pulse, clock } = await startFleet();
  // What was read must not grow old while a slow machine runs this.
  const start = clock.monotonic();
  clock.monotonic = () => start;
  const alertOf = (index) => (index < 9 ? { severity: "critical", kind: "cpu", message: "Busy" } : undefined);
  for (let index = 0; index < 1500; index++)
    world.resources.push(demoResource(`r${index}`, "vm", "qemu", { alert: alertOf(index) }));
  const items = (await call("get_attention", { check: "cpu.high" })).items.filter(({ message }) => message === "Busy");
  pulse.requests.length = 0;
  for (const { alert } of items)
    expect((await call("update_alert", { alert, change: "acknowledge" })).success).toBe(true);
  const after = await call("get_attention", { check: "cpu.high" });
  expect([uncheckedIn(after), pulse.sent(/resources\?|alerts\/config|fleet-context/)]).toEqual([
    expect.not.stringMatching(/alerts|resources/),
    [],
  ]);
  expect(after.items.filter(({ state, message }) => message === "Busy" && state === "acknowledged")).toHaveLength(9);
});

test.each([
  ["forgetAfterWrite", "/api/resources/vm-1/operator-state", ["alerts", "muting"]],
  ["forgetAfterWrite", "/api/ai/patrol/snooze", ["muting"]],
  ["forgetAfterWrite", "/api/config/nodes/test-config", []],
  ["forgetAfterWrite", "/api/config/nodes/pve-0/test", []],
  ["forgetAfterWrite", "/api/discover", []],
  ["forgetAfterWrite", "/api/actions/act-1/execute", ["inventory", "alerts", "muting"]],
  ["forgetAfterWrite", "/api/from/the/future", ["inventory", "alerts", "muting"]],
  ["forgetAfterEvent", "finding.created", ["muting"]],
  ["forgetAfterEvent", "alert.fired", ["alerts"]],
  ["forgetAfterEvent", "alert.resolved", ["alerts"]],
  ["forgetAfterEvent", "action.completed", ["inventory", "alerts", "muting"]],
])("%s(%s) has these read again: %j", async (method, argument, expected) => {
  const { fleet, call, pulse } = await startFleet();
  await call("get_attention");
  pulse.requests.length = 0;
  fleet[method](argument);
  await call("get_attention");
  const routes = { inventory: /resources\?/, alerts: /attention/, muting: /fleet-context/ };
  expect(Object.keys(routes).filter((name) => pulse.sent(routes[name]).length > 0)).toEqual(expected);
});

test.each([
  [0, 1],
  [1500, 0],
])("a change of status among %i more resources shows at once, for %i reads of the list", async (size, reads) => {
  const { fleet, call, pulse, world } = await startFleet();
  world.resources.push(...Array.from({ length: size }, (_, index) => demoResource(`r${index}`, "vm", "qemu")));
  await call("find_resources", { query: "wiki" });
  pulse.requests.length = 0;
  world.find("wiki").status = "offline";
  fleet.forgetAfterEvent("resource.status_changed", pulse.idOf("wiki"));
  expect((await call("find_resources", { query: "wiki" })).resources).toMatchObject([{ status: "offline" }]);
  expect(pulse.sent(/resources\?limit/)).toHaveLength(reads);
});

test("the poller has its share when the tools have used theirs, and stops at 300 in all", async () => {
  const { fleet, world, pulse } = await startFleet();
  const [poller] = alertPollers(fleet);
  const poll = () => poller.poll(new AbortController().signal);
  await poll();
  const spent = await useUp(fleet, STATE_SUMMARY);
  await expect(fleet.survey().getFresh(STATE_SUMMARY)).rejects.toMatchObject({ code: "rate_limited" });
  world.find("wiki").alert = { severity: "critical", message: "Busy" };
  expect(await poll()).toHaveLength(1);
  const pollOn = async () => {
    for (let count = 0; count < 50; count++) await poll();
  };
  await expect(pollOn()).rejects.toMatchObject({ code: "rate_limited" });
  expect(spent + pulse.requests.length).toBe(300);
});

test("metric history has an allowance of its own", async () => {
  const { fleet, call } = await startFleet();
  expect([await useUp(fleet, METRIC_HISTORY), fleet.survey().api.allowance.left(STATE_SUMMARY.path)]).toEqual([
    900, 270,
  ]);
  expect(uncheckedIn(await call("get_metrics", { resourceId: "wiki" }))).toBe("history");
});

test("a caller may wait for the allowance, and is told for how long", async () => {
  const { fleet, clock } = await startFleet();
  await useUp(fleet, STATE_SUMMARY);
  clock.skipped += 59_800;
  const waits = [];
  const { whole } = await fleet.answer({ waitForAllowance: (seconds) => waits.push(seconds) }, async (survey) => {
    return { whole: (await readInventory(survey)).whole };
  });
  expect([whole, waits[0]]).toEqual([true, 1]);
});

test("a caller does not wait for an allowance that would come after its deadline", async () => {
  const { fleet } = await startFleet();
  await useUp(fleet, STATE_SUMMARY);
  const reading = fleet.survey({ waitForAllowance() {}, timeLimit: 30_000 }).get(STATE_SUMMARY);
  await expect(reading).rejects.toMatchObject({ code: "rate_limited", info: { details: { retryAfterSeconds: 60 } } });
});

test("a wait for the allowance can be cancelled", async () => {
  const { fleet } = await startFleet();
  await useUp(fleet, STATE_SUMMARY);
  const stop = new AbortController();
  const survey = fleet.survey({ signal: stop.signal, waitForAllowance: () => stop.abort(), timeLimit: 600_000 });
  await expect(survey.getFresh(STATE_SUMMARY)).rejects.toMatchObject({ code: "cancelled" });
});

test("a caller may keep its reads for its whole run", async () => {
  const { fleet, clock, pulse } = await startFleet();
  const survey = fleet.survey({ keepReads: true, timeLimit: 600_000 });
  await readInventory(survey);
  clock.skipped += 300_000;
  fleet.forget();
  await readInventory(survey);
  expect(pulse.sent(/resources\?/)).toHaveLength(1);
});

test("a list that a rate limit has cut is read further after the wait, and not before", async () => {
  const { world, call, pulse, clock } = await startFleet();
  world.resources = Array.from({ length: 3000 }, (_, index) => demoResource(`r${index}`, "app-container", "docker"));
  const lift = pulse.on(/resources.*page=[23]\d/, (response) => response.writeHead(429, { "retry-after": "5" }).end());
  const count = async () => (await call("find_resources", { limit: 1 })).total;
  expect(await count()).toBe(1900);
  lift();
  pulse.requests.length = 0;
  expect(await count()).toBe(1900);
  clock.skipped += 5000;
  expect([await count(), pulse.sent(/resources\?/).length]).toEqual([3000, 11]);
});

test.each([
  ["waits as Pulse says", "1", [1]],
  ["gives up on a wait that is beyond its deadline", "600", []],
])("a read that may wait %s", async (_, seconds, expected) => {
  const { fleet, pulse } = await startFleet();
  const lift = pulse.on(/summary/, (response) => {
    lift();
    response.writeHead(429, { "retry-after": seconds }).end();
  });
  const waits = [];
  const survey = fleet.survey({ waitForAllowance: (wait) => waits.push(wait) });
  const wasRead = (await survey.read("it", STATE_SUMMARY)) !== undefined;
  expect([waits, wasRead]).toEqual([expected, expected.length > 0]);
});
