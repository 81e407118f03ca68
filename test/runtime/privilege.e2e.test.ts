import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";

test("--read-only holds on the list and on calls", async () => {
  const { pulse, adapter, call } = await start(["--read-only"]);
  const { tools } = await adapter.client.listTools();
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["list_nodes", "get_action"]));
  for (const name of ["discover_lan", "update_operator_state"])
    await expect(call(name)).rejects.toMatchObject({ code: -32602, message: expect.stringContaining("--read-only") });
  expect(pulse.writes()).toEqual([]);
});

test("--toolsets picks categories, and warns of a typo", async () => {
  const { adapter, call } = await start(["--toolsets", "operator-state, findings"]);
  expect(await adapter.names()).toEqual([
    "get_operator_state",
    "set_operator_state",
    "clear_operator_state",
    "update_operator_state",
    "pulse_status",
  ]);
  await expect(call("list_nodes")).rejects.toMatchObject({ code: -32602 });
  expect((await call("pulse_status")).body.warnings).toEqual([expect.stringContaining('"findings"')]);
});

test.each([
  ["actions:plan", ["plan_action"]],
  ["relay:mobile:access", ["decide_action", "execute_action", "get_action", "list_actions"]],
  ["ai:execute", ["plan_action", "decide_action", "execute_action", "get_action", "list_actions", "run_action"]],
  ["settings:write", []],
])("the scope %s lists the right action tools", async (scope, expected) => {
  const { adapter } = await start([], { scopes: [scope] });
  expect((await adapter.names()).filter((name) => /action/.test(name))).toEqual(expected);
});

test("a hidden tool is explained, and its call names the scope", async () => {
  const { call } = await start([], { scopes: ["monitoring:read"] });
  expect((await call("pulse_status")).body.hiddenTools).toContainEqual({
    name: "list_nodes",
    reason: "the token lacks the scope settings:read",
  });
  expect((await call("list_nodes")).body).toMatchObject({ error: "missing_scope", requiredScope: "settings:read" });
});

test("scopes that cannot be learnt hide nothing", async () => {
  const prepare = (pulse) => pulse.on(/security/, (response) => response.writeHead(404).end());
  const { adapter } = await start([], { scopes: ["monitoring:read"], prepare });
  expect(await adapter.names()).toHaveLength(29);
});

test("resources and completions are on offer only where their tools are", async () => {
  const { pulse, adapter } = await start(["--toolsets", "finding"]);
  const { client } = adapter;
  await expect(client.readResource({ uri: "pulse://resource/wiki" })).rejects.toMatchObject({ code: -32602 });
  const completion = {
    ref: { type: "ref/prompt", name: "pulse_investigate_resource" },
    argument: { name: "resourceId", value: "w" },
  };
  expect([(await client.listResources()).resources, (await client.complete(completion)).completion.values]).toEqual([
    [],
    [],
  ]);
  expect(pulse.sent(/context/)).toEqual([]);
});

test("--toolsets takes tools' names, and daily is the adapter's own tools with two of Pulse's", async () => {
  const { adapter, call } = await start(["--toolsets", "daily,list_nodes"]);
  expect(await adapter.names()).toEqual([
    ...["get_resource_context", "list_nodes", "get_operator_state", "update_operator_state"],
    ...["get_action", "list_actions", "run_action", "wait_for_events", "pulse_status"],
  ]);
  expect((await call("pulse_status")).body.warnings).toEqual([]);
  expect(
    (await call("run_action", { resourceId: "jellyfin", capabilityName: "restart", reason: "r" })).isError,
  ).toBeUndefined();
});
