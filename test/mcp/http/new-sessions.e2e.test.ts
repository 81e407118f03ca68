// Clients such as n8n open a new session for every call.
import { describe, expect, test } from "vitest";
import { UNATTENDED } from "../../support/adapter.ts";
import { startHttp } from "../../support/http.ts";
import { json, streamClosed, streamOpened } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

async function startForgetful({ stateless = false, ...options } = {}) {
  const server = await startHttp(UNATTENDED, options);
  const alone = async (work, kind = { stateless }) => {
    const adapter = await server.connect(kind);
    const result = await work(adapter);
    await adapter.client.transport.terminateSession();
    await adapter.client.close();
    return result;
  };
  const call = (name, args, kind) => alone(async (adapter) => (await adapter.call(name, args)).body, kind);
  return { ...server, alone, call };
}

const manyRows = (response) =>
  json(response, {
    resources: Array.from({ length: 400 }, (_, index) => ({ canonicalId: `vm:${index}`, note: "x".repeat(90) })),
  });

describe.each([
  ["with initialize", false],
  ["in revision 2026-07-28", true],
])("%s", (_name, stateless) => {
  test("a node id is held to the latest list that any client read", async () => {
    const { pulse, call } = await startForgetful({ stateless });
    await call("list_nodes", {}, { stateless: false });
    pulse.world.nodes.shift();
    expect((await call("remove_node", { nodeId: "pve-0" })).error).toBe("node_id_stale");
    expect(pulse.writes()).toEqual([]);
    await call("list_nodes", {}, { stateless: false });
    expect((await call("remove_node", { nodeId: "pve-0" })).error).toBeUndefined();
  });

  test("a cursor outlasts the session that got it", async () => {
    const { pulse, call } = await startForgetful({ stateless });
    pulse.on(/fleet-context/, manyRows);
    const { page } = await call("get_fleet_context", {}, { stateless: false });
    const { resources } = await call("get_fleet_context", { cursor: page.nextCursor });
    expect(resources[0].canonicalId).toBe(`vm:${page.returned}`);
  });

  test("an event between two waits is not lost", async () => {
    const { pulse, call } = await startForgetful({ stateless });
    const { cursor } = await call("wait_for_events", { timeoutSeconds: 0 });
    await streamOpened(pulse.world);
    pulse.world.publish("finding.created", { findingId: "f" });
    const { events, warning } = await call("wait_for_events", { after: cursor, kinds: "finding.created" });
    expect([events[0].payload.findingId, warning]).toEqual(["f", undefined]);
  });
});

test.each([
  ["after a listing", true, ["*"]],
  ["with no listing", false, ["*"]],
  ["with a token that cannot list", false, ["settings:write"]],
])("a removal in one session shifts the ids for the next, %s", async (_name, list, scopes) => {
  const { pulse, call } = await startForgetful({ scopes });
  if (list) await call("list_nodes");
  expect((await call("remove_node", { nodeId: "pve-0" })).error).toBeUndefined();
  for (const nodeId of ["pve-0", "pve-1"]) expect((await call("remove_node", { nodeId })).error).toBe("node_id_stale");
  expect(pulse.sent(/^DELETE/)).toHaveLength(1);
});

test("a removal by name shifts every id of its type, for a token that cannot list", async () => {
  const { pulse, call } = await startForgetful({ scopes: ["settings:write"] });
  pulse.on(/^DELETE/, (response) => json(response, { status: "success" }));
  await call("remove_node", { nodeId: "pve:pve1" });
  expect((await call("remove_node", { nodeId: "pve-0" })).message).toContain("give nodeId as type:name");
});

test("another session's listing does not excuse a session's repeat of its own removal", async () => {
  const { connect, call } = await startForgetful();
  const lasting = await connect();
  await lasting.call("remove_node", { nodeId: "pve-0" });
  await call("list_nodes");
  expect((await lasting.call("remove_node", { nodeId: "pve-0" })).body.error).toBe("node_id_stale");
});

test("a node that one session renamed and moved is still the same node for the next", async () => {
  const { call } = await startForgetful();
  await call("list_nodes");
  await call("update_node", { nodeId: "pve-0", name: "renamed", host: "moved" });
  expect((await call("remove_node", { nodeId: "pve-0" })).error).toBeUndefined();
});

test("the list of resources is paged across sessions, and takes no tool's snapshot", async () => {
  const { pulse, alone, call } = await startForgetful();
  pulse.on(/fleet-context/, manyRows);
  const list = (cursor) => alone(({ client }) => client.listResources({ cursor }));
  expect((await list((await list()).nextCursor)).resources[0].name).toBe("vm:100");
  const [, id] = (await call("get_fleet_context")).page.nextCursor.split("_");
  await expect(list(`${id}_0`)).rejects.toThrow("That cursor has expired");
});

test("the journal closes ten minutes after its last listener, and its cursors then warn", async () => {
  const time = await timeMachine();
  const { pulse, call } = await startForgetful({ env: time.env });
  const wait = (after) => call("wait_for_events", { after, timeoutSeconds: 0 });
  const { cursor } = await wait();
  await streamOpened(pulse.world);
  for (let round = 0; round < 2; round++) {
    await time.skip(9 * 60_000);
    expect((await wait(cursor)).warning ?? "").not.toContain("The cursor");
  }
  await time.skip(11 * 60_000);
  await streamClosed(pulse.world);
  expect((await wait(cursor)).warning).toContain("may be lost");
});
