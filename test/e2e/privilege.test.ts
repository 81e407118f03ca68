import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";

test("--read-only holds on the list and on calls", async () => {
  const { pulse, adapter, call } = await start(["--read-only"]);
  const { tools } = await adapter.client.listTools();
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["list_nodes", "get_action"]));
  for (const name of ["discover_lan", "update_operator_state"])
    await expect(call(name)).rejects.toThrow(/-32602.*--read-only/);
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
