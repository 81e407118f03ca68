import { expect, test } from "vitest";
import { connect, start, startWithTime } from "../../support/adapter.ts";
import { startPulse } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

const changes = (adapter) => adapter.events("tools/list_changed").length;

test("with Pulse down it stays up, says why, and announces the tools when they come", async () => {
  const pulse = await startPulse();
  pulse.stop();
  const time = await timeMachine();
  const adapter = await connect(pulse.url, [], { env: time.env });
  expect(await time.during(adapter.names())).toEqual(["pulse_status"]);
  const status = (await adapter.call("pulse_status")).body;
  expect(status).toMatchObject({
    connection: "unreachable",
    lastError: { error: "pulse_unreachable", message: expect.stringContaining("--base-url") },
  });
  expect((await adapter.call("get_fleet_context")).body.error).toBe("pulse_unreachable");

  pulse.start();
  await time.until(() => changes(adapter) === 1);
  expect(await adapter.names()).toContain("get_fleet_context");
  expect((await adapter.call("pulse_status")).body).toMatchObject({
    connection: "connected",
    pulseVersion: "6.3.0-demo",
    scopes: ["*"],
  });
});

test("a manifest that never comes holds up neither initialize nor the list", async () => {
  const pulse = await startPulse();
  const time = await timeMachine();
  pulse.on(/capabilities/, () => {});
  const adapter = await connect(pulse.url, ["--timeout", "600"], { env: time.env });
  expect(await time.during(adapter.names(), 5000)).toEqual(["pulse_status"]);
});

test("it reloads after max-age, and announces only a real change", async () => {
  const { pulse, adapter, time } = await startWithTime();
  expect(await time.until(() => pulse.sent(/capabilities/).length > 2, 60_000)).toBeGreaterThanOrEqual(540_000);
  expect(adapter.notifications).toEqual([]);
  pulse.addCapability({ name: "get_version", method: "GET", path: "/api/version" });
  await time.until(() => adapter.notifications.length, 60_000);
  expect(adapter.notifications).toMatchObject([{ method: "notifications/tools/list_changed" }]);
  expect((await adapter.call("get_version")).body).toEqual({ version: "6.3.0-demo" });
});

test("it reloads after an outage", async () => {
  const { pulse, adapter, call } = await start();
  pulse.stop();
  expect((await call("get_fleet_context")).body.error).toBe("pulse_unreachable");
  pulse.addCapability({ name: "get_version", method: "GET", path: "/api/version" });
  pulse.start();
  await expect.poll(() => changes(adapter)).toBe(1);
});

test("the contract is the allowlist, also for the adapter's own tools", async () => {
  const prepare = ({ world }) =>
    Object.assign(world.manifest.surfaceToolContracts[0], {
      toolNames: ["list_nodes", "subscribe_events", "get_operator_state"],
    });
  const { pulse, adapter, call } = await start(["--insights"], { prepare });
  expect(await adapter.names()).toEqual(["list_nodes", "get_operator_state", "wait_for_events", "pulse_status"]);
  for (const name of ["remove_node", "subscribe_events", "get_action", "constructor"])
    await expect(call(name)).rejects.toMatchObject({ code: -32602 });
  expect((await adapter.client.listResources()).resources).toEqual([]);
  expect(pulse.writes()).toEqual([]);
});

test("contracts for other surfaces give no tools, and a reason", async () => {
  const prepare = ({ world }) => Object.assign(world.manifest.surfaceToolContracts[0], { surfaceId: "other" });
  const { adapter, call } = await start([], { prepare });
  expect(await adapter.names()).toEqual(["pulse_status"]);
  expect((await call("pulse_status")).body.warnings).toEqual([
    expect.stringContaining("no tool contract for pulse_mcp"),
  ]);
});

test("a tool contract narrows the affordances, and cannot widen them", async () => {
  const prepare = ({ world: { manifest } }) => {
    manifest.surfaceContract.operatorSurfaces[0].affordances = { tools: true, resources: true };
    manifest.surfaceToolContracts[0].affordances = { tools: true, prompts: true };
  };
  const { adapter } = await start([], { prepare });
  expect(await adapter.names()).toContain("list_nodes");
  expect((await adapter.client.listPrompts()).prompts).toEqual([]);
  expect((await adapter.client.listResourceTemplates()).resourceTemplates).toEqual([]);
});

test("a broken capability is skipped with a warning", async () => {
  const broken = [
    { name: "no_path", method: "GET" },
    { name: "other_host", method: "GET", path: "//127.0.0.1/api" },
    { name: "bad_method", method: "FLY", path: "/api/x" },
    { name: "bad_schema", method: "GET", path: "/api/x", inputSchema: "text" },
    { name: "bad name", method: "GET", path: "/api/x" },
  ];
  const prepare = (pulse) => {
    broken.forEach(pulse.addCapability);
    pulse.world.manifest.capabilities.push(null);
  };
  const { adapter } = await start([], { prepare });
  expect(await adapter.names()).toHaveLength(29);
  for (const { name } of broken) await expect.poll(() => adapter.stderr).toContain(`Skipped capability ${name}`);
});

test("a wrong token shows in pulse_status", async () => {
  const { call } = await start([], { env: { PULSE_API_TOKEN: "wrong" } });
  expect((await call("pulse_status")).body).toMatchObject({
    connection: "unauthorized",
    scopes: null,
    lastError: { error: "unauthorized" },
  });
});
