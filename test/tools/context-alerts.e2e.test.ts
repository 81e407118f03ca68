import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { start } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";

const critical = (more = {}) => ({ alert: { severity: "critical", kind: "cpu", message: "Private words", ...more } });
const fail = (pulse, pattern, status) =>
  pulse.on(pattern, (response) => response.writeHead(status).end("404 page not found"));

/** Three critical alerts and a warning, in a fleet where two stores have one name. */
async function startAlerting(quietGuests = 0) {
  const session = await start();
  const twin = (id, more) => ({ ...demoResource("local", "storage", "dir", more), id, sourceId: `source-${id}` });
  session.world.findings = [];
  session.world.resources = [
    ...Array.from({ length: quietGuests }, (_, index) => demoResource(`guest-${index}`, "vm", "qemu")),
    twin("storage-1"),
    twin("storage-2", critical()),
    demoResource("slow", "vm", "qemu", critical({ severity: "warning" })),
    demoResource("seen", "vm", "qemu", {
      ...critical({ state: "acknowledged" }),
      moreAlerts: [critical({ state: "suppressed", kind: "memory" }).alert],
    }),
    demoResource("well", "vm", "qemu", critical({ state: "resolved" })),
  ];
  return session;
}

function expectCounts({ alerts, resources }) {
  expect(alerts).toEqual({ total: 4, critical: 3, warning: 1, notice: expect.stringContaining("--insights") });
  expect(resources.slice(0, 4).map((row) => [row.resourceName, row.alerts])).toEqual([
    ["seen", { total: 2, critical: 2 }],
    ["local", { total: 1, critical: 1 }],
    ["slow", { total: 1, warning: 1 }],
    [expect.any(String), undefined],
  ]);
  expect(resources[1].canonicalId).toBe("storage-2");
}

test("with no flags, the fleet and its rows count every unresolved alert, worst first and without messages", async () => {
  const { call } = await startAlerting();
  const { body, text } = await call("get_fleet_context");
  expectCounts(body);
  expect(text).not.toContain("Private");
});

test("a resource's context has its own counts, from the read that the call before it made", async () => {
  const { call, pulse } = await startAlerting();
  await call("get_fleet_context");
  pulse.requests.length = 0;
  const alertsOf = async (resourceId) => (await call("get_resource_context", { resourceId })).body.alerts;
  expect(await alertsOf("storage-2")).toMatchObject({ total: 1, critical: 1 });
  expect(await alertsOf("storage-1")).toEqual({ total: 0 });
  expect(pulse.requests).toHaveLength(2);
});

test("a filter that leaves no row still shows the fleet's alerts", async () => {
  const { call } = await startAlerting();
  const { body } = await call("get_fleet_context", { hasFindings: true });
  expect(body).toMatchObject({ resources: [], alerts: { critical: 3, notOnTheseRows: 4 } });
});

test("in a large fleet, only the rows that a name does not settle are read", async () => {
  const { call, pulse } = await startAlerting(1500);
  expectCounts((await call("get_fleet_context")).body);
  expect([pulse.sent(/api\/resources/).length, pulse.sent(/fleet-context/).length]).toEqual([2, 1]);
});

test("Pulse 6.0 gives its counts through its list of active alerts", async () => {
  const { call, pulse } = await startAlerting();
  fail(pulse, /patrol\/attention/, 404);
  expectCounts((await call("get_fleet_context")).body);
});

test("Pulse's alerts about itself count for the fleet", async () => {
  const { call, pulse, world } = await startAlerting();
  world.resources = world.resources.slice(0, 1);
  pulse.on(/state\/summary/, (response) => json(response, { activeAlerts: 1 }));
  pulse.on(/alerts\/active/, (response) => json(response, [{ id: "mail", level: "warning" }]));
  expect((await call("get_fleet_context")).body.alerts).toMatchObject({ total: 1, warning: 1, notOnTheseRows: 1 });
});

test.each([
  ["the alerts", /patrol\/attention/],
  ["their resources", /api\/resources/],
])("if %s cannot be read, the answer says so and gives no zero", async (_, route) => {
  const { call, pulse } = await startAlerting();
  fail(pulse, route, 500);
  expect((await call("get_resource_context", { resourceId: "storage-2" })).body.alerts).toEqual({
    unchecked: expect.any(String),
  });
  expect((await call("get_fleet_context")).body.alerts.unchecked).toContain("read");
});
