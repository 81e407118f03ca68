import { expect, test } from "vitest";
import { connect, start, UNATTENDED, YES } from "../support/adapter.ts";

const names = (world) => world.nodes.map(({ name }) => name);

test.each([
  ["after listing", true, ["*"]],
  ["without listing", false, ["*"]],
  ["with a token that cannot list", false, ["settings:write"]],
])("a repeated remove_node %s removes one node", async (_name, list, scopes) => {
  const { world, call } = await start(UNATTENDED, { scopes });
  if (list) await call("list_nodes");
  const results = await Promise.all([0, 1].map(() => call("remove_node", { nodeId: "pve-0" })));
  expect(results.map(({ body }) => body.error)).toEqual([undefined, "node_id_stale"]);
  expect(names(world)).toEqual(["old-nuc", "backup-box"]);
});

test("someone else's shift stops every node write until the client lists again", async () => {
  const { pulse, world, call } = await start(UNATTENDED);
  await call("list_nodes");
  world.nodes.shift();
  for (const name of ["update_node", "remove_node", "test_node_connection", "refresh_node_cluster_membership"]) {
    for (const nodeId of ["pve-0", "pve-00", "pve-1"])
      expect((await call(name, { nodeId })).body.error).toBe("node_id_stale");
  }
  expect((await call("remove_node", { nodeId: "pve-0 (old)" })).body.error).toBe("invalid_arguments");
  expect(pulse.writes()).toEqual([]);
  expect((await call("test_node_connection", { nodeId: "pbs-0" })).isError).toBeUndefined();
  await call("list_nodes");
  expect((await call("update_node", { nodeId: "pve-0", name: "renamed", host: "moved" })).isError).toBeUndefined();
  expect((await call("remove_node", { nodeId: "pve-0" })).isError).toBeUndefined();
  expect(names(world)).toEqual(["backup-box"]);
});

test("a shift while the user reads the question is caught", async () => {
  const session = await start([], { answer: () => session.world.nodes.shift() && YES });
  expect((await session.call("remove_node", { nodeId: "pve-0" })).body.error).toBe("node_id_stale");
  expect(session.adapter.questions).toEqual([expect.stringContaining("Remove the node pve1 from Pulse?")]);
  expect(session.pulse.writes()).toEqual([]);
});

test("a yes is for the node that the question named, though the id still passes for the same", async () => {
  const session = await start([], { answer: () => Object.assign(session.world.nodes[0], { host: "another" }) && YES });
  expect((await session.call("remove_node", { nodeId: "pve-0" })).body.error).toBe("node_id_stale");
  expect(session.pulse.writes()).toEqual([]);
});

test("a removal whose answer was lost counts as a shift, for a token that cannot list", async () => {
  const { pulse, call } = await start(UNATTENDED, { scopes: ["settings:write"] });
  pulse.on(/DELETE/, (response) => response.destroy());
  const remove = async () => (await call("remove_node", { nodeId: "pve-0" })).body.error;
  expect([await remove(), await remove(), pulse.writes().length]).toEqual(["outcome_unknown", "node_id_stale", 1]);
});

test("a list that the client gets later does not excuse a call that is already queued", async () => {
  const { pulse, world, call } = await start(UNATTENDED);
  await call("list_nodes");
  const held = [];
  pulse.on(/acknowledge/, (_response, { normally }) => held.push(normally));
  const [, removal] = [
    call("acknowledge_finding", { finding_id: "finding-1" }),
    call("remove_node", { nodeId: "pve-0" }),
  ];
  await expect.poll(() => held.length).toBe(1);
  world.nodes.shift();
  await call("list_nodes");
  await held[0]();
  expect((await removal).body.error).toBe("node_id_stale");
});

test("under a client's own prompt, a removal that is retried after a restart does not take the next node", async () => {
  const flags = ["--client-approves", "remove_node"];
  const { pulse, world, call } = await start(flags);
  await call("list_nodes");
  await call("remove_node", { nodeId: "pve-0" });
  const restarted = await connect(pulse.url, flags);
  expect((await restarted.call("remove_node", { nodeId: "pve-0" })).body.error).toBe("node_id_stale");
  expect(names(world)).toEqual(["old-nuc", "backup-box"]);
});
