import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { connect, start } from "../support/adapter.ts";
import { json, NOWHERE, streamOpened } from "../support/pulse.ts";

const READS = [
  ["get_attention"],
  ["find_resources", { sortBy: "disk" }],
  ["get_backup_status"],
  ["get_history"],
  ["forecast_storage"],
  ...["get_metrics", "get_resource", "get_attention", "get_backup_status", "get_history"].flatMap((tool) =>
    ["tax-office", "shelf", 101].map((resourceId) => [tool, { resourceId }]),
  ),
];

test.each([[[]], [["--reveal-addresses"]]])(
  "with %j, a local-only resource is withheld, and addresses show only if asked for",
  async (flags) => {
    const { world, call } = await start(["--insights", ...flags], { scopes: ["monitoring:read"] });
    Object.assign(world.find("tax-office"), {
      usage: { disk: 77.7 },
      filesystems: { "/srv/clients": 77.7 },
      backup: { age: 30, error: "private" },
    });
    world.find("tax-office").alert.message = "private";
    world.raiseFinding("tax-office", "warning", "private");
    let all = "";
    for (const [name, args] of READS) {
      const { text, isError } = await call(name, args);
      expect([isError, /private|77\.7|clients|lab:/.exec(text)?.[0]], name).toEqual([undefined, undefined]);
      all += text;
    }
    expect(["192.0.2.77", "192.0.2.12", "/srv/films", '"vmid":"101"'].map((text) => all.includes(text))).toEqual(
      Array(4).fill(flags.length > 0),
    );
  },
);

test("the insight tools' listing is small, and blank arguments mean nothing", async () => {
  const { adapter, call } = await start(["--insights", "--toolsets", "daily"]);
  const own = /^(get_(attention|metrics|history|resource|backup_status)|find_resources|forecast_storage|update_alert)$/;
  const tools = (await adapter.client.listTools()).tools.filter(({ name }) => own.test(name));
  const listed = JSON.stringify(
    tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
  expect([tools.length, Buffer.byteLength(listed) <= 5500]).toEqual([8, true]);
  const blank = { query: "", type: "lxc", status: "", parent: "", tag: "", has: "", sortBy: "", period: "", limit: 0 };
  expect((await call("find_resources", blank)).body.total).toBe(2);
  expect((await call("get_metrics", { resourceId: "pihole", metrics: [] })).body.metrics.cpu.now).toBe(1);
  expect((await call("get_metrics", { resourceId: "pihole", range: "30 days" })).body.range).toBe("7d");
});

test("on a fleet of 1,400, every answer is under 6 KB", async () => {
  const { pulse, world, call } = await start(["--insights"]);
  for (let index = 0; index < 1400; index++) {
    const alert = index % 5 === 0 ? { severity: "warning", message: "Hot" } : undefined;
    const parent = world.find("pve1");
    world.resources.push(
      demoResource(`r${index}`, "vm", "qemu", {
        parent,
        vmid: 1000 + index,
        alert,
        backup: { age: index % 9 ? 5 : 300 },
      }),
    );
  }
  const bodies = [];
  for (const [name, args] of READS.slice(0, 4)) {
    const { text, body } = await call(name, args);
    expect([body.page.returned > 10, Buffer.byteLength(text) < 6000, body.omitted]).toEqual([true, true, undefined]);
    bodies.push(body);
  }
  expect([bodies[0].alerts.total, bodies[1].total, bodies[2].protection.stale]).toEqual([
    293,
    world.resources.length,
    157,
  ]);
  expect(pulse.sent(/resources\?/)).toHaveLength(16);
});

test("update_alert changes all of an item's alerts, by a handle that any process takes, and reads them back", async () => {
  const { pulse, world, call } = await start(["--insights"]);
  const pool = async (ask) => (await ask("get_attention", { resourceId: "media" })).body.items[0];
  const { alert } = await pool(call);
  expect(alert).toMatch(/^[\w-]{1,24}$/);
  const other = await connect(pulse.url, ["--insights", "--toolsets", "alert,get_attention"]);
  expect(await other.names()).toContain("update_alert");
  const update = async (change, more = {}) => (await other.call("update_alert", { alert, change, ...more })).body;

  expect(await update("acknowledge")).toMatchObject({
    success: true,
    states: { acknowledged: 6 },
    resource: { name: "media" },
  });
  expect((await pool(other.call)).state).toBe("acknowledged");
  // Neither has anything to do, and unsuppress would reopen them.
  for (const change of ["acknowledge", "unsuppress"])
    expect((await update(change)).states).toEqual({ acknowledged: 6 });
  for (const more of [{ for: "2h" }, { reason: "why" }, { for: "31d", reason: "why" }])
    expect((await update("suppress", more)).error).toBe("invalid_arguments");
  expect((await update("acknowledge", { for: "2h" })).error).toBe("invalid_arguments");
  expect((await update("acknowledge", { alert: "alert-0" })).error).toBe("alert_not_found");
  expect(pulse.writes()).toHaveLength(6);
  expect(await update("suppress", { for: "30 days", reason: "Disk on order" })).toMatchObject({
    success: true,
    states: { suppressed: 6 },
  });
  expect((await update("unacknowledge")).error).toBe("alert_suppressed");
  expect((await update("unsuppress")).states).toEqual({ open: 6 });

  const undo = pulse.on(/^POST/, (response) => json(response, { success: true }));
  expect(await update("acknowledge")).toMatchObject({ success: false, error: "not_applied", states: { open: 6 } });
  undo();
  pulse.requests.length = 0;
  pulse.on(/^POST/, async (response, { normally }) => response.destroy(await normally(NOWHERE)));
  expect(await update("acknowledge")).toMatchObject({
    success: false,
    error: "outcome_unknown",
    states: { acknowledged: 1, open: 5 },
  });
  expect(pulse.writes()).toHaveLength(1);
  pulse.on(/attention\?/, (response) => response.writeHead(500).end());
  expect([(await update("acknowledge")).error, world.alertStates.size]).toEqual(["alerts_unavailable", 6]);
});

test("a change to an alert that cannot be read back is no success", async () => {
  const { pulse, call } = await start(["--insights"]);
  const { alert } = (await call("get_attention", { resourceId: "media" })).body.items[0];
  pulse.on(/attention\?/, (response, { normally }) =>
    pulse.writes().length > 0 ? response.writeHead(500).end() : normally(),
  );
  expect(await call("update_alert", { alert, change: "acknowledge" })).toMatchObject({
    isError: true,
    body: { success: false, error: "outcome_unknown", states: { unknown: 6 } },
  });
});

test("no cache outlives an event", async () => {
  const { world, adapter, call } = await start(["--insights", "--emit-notifications"]);
  const busiest = async () => (await call("find_resources", { type: "lxc", sortBy: "cpu" })).body.resources[0];
  await streamOpened(world);
  await busiest();
  world.find("wiki").usage.cpu = 55;
  world.publish("action.completed", { resourceId: world.find("wiki").id });
  await expect.poll(() => adapter.events("action.completed")).toHaveLength(1);
  expect(await busiest()).toMatchObject({ name: "wiki", cpuPercent: 55 });
});

test("muting a host says which alerts stay open", async () => {
  const { call } = await start(["--insights"]);
  expect(
    (await call("update_operator_state", { resourceId: "pve2", note: "Noisy" })).body.alertsStillOpen,
  ).toBeUndefined();
  expect(
    (await call("update_operator_state", { resourceId: "pve2", maintenanceFor: "2h" })).body.alertsStillOpen,
  ).toMatchObject([{ on: "media", count: 6, alert: expect.any(String) }]);
});

test("an alert is an event on every outlet, and is polled for only while something listens", async () => {
  const { pulse, world, call } = await start(["--insights"]);
  await call("find_resources", { query: "wiki" });
  expect(pulse.sent(/attention\?limit/)).toEqual([]);
  const subject = { subjectResourceId: world.find("wiki").sourceId, plainLanguageSummary: "It is on fire" };
  const data = [
    { id: "a", ...subject, severity: "critical", state: "open", firstObservedAt: new Date(Date.now() + 600_000) },
  ];
  pulse.on(/attention/, (response) => json(response, { data }));
  const payload = { resourceId: pulse.idOf("wiki"), severity: "critical", message: "It is on fire" };
  expect((await call("wait_for_events", { kinds: ["alert.fired"], resourceId: "pve1" })).body.events).toMatchObject([
    { payload },
  ]);
  const pushed = await connect(pulse.url, ["--insights", "--emit-notifications", "--channel"]);
  await expect.poll(() => pushed.events("alert.fired")).toMatchObject([{ payload }]);
  await expect
    .poll(() => pushed.events("claude/channel").map(({ content }) => content))
    .toEqual([expect.stringMatching(/alert.fired.*on fire/)]);
});

test("many reads at once for one call print no warning of Node's", async () => {
  const { adapter, call } = await start(["--insights"]);
  await call("get_attention");
  await adapter.client.ping();
  expect(adapter.stderr).not.toContain("Warning");
});
