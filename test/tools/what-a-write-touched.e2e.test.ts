import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { start, UNATTENDED, YES } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";

const WITH_GUESTS = { resourceId: "pve1", maintenanceFor: "2h", includeGuests: true };

test("every write's answer names what it was about", async () => {
  const { call, world } = await start([], { answer: () => YES });
  const nameIn = async (tool, args) => {
    const { body } = await call(tool, args);
    return body.resourceName ?? body.nodeName;
  };
  const resourceId = world.find("wiki").id;
  const [node] = (await call("list_nodes")).body;
  expect([
    await nameIn("update_operator_state", { resourceId, note: "n" }),
    await nameIn("set_operator_state", { resourceId, intentionallyOffline: false, neverAutoRemediate: false }),
    await nameIn("clear_operator_state", { resourceId }),
    await nameIn("resolve_finding", { finding_id: world.raiseFinding("wiki", "warning", "Slow") }),
    await nameIn("update_node", { nodeId: node.id, monitorBackups: false }),
    await nameIn("remove_node", { nodeId: node.id }),
    await nameIn("add_node", { type: "pve", name: "new", host: "new.example", user: "root@pam", password: "hunter22" }),
  ]).toEqual(["wiki", "wiki", "wiki", "wiki", node.name, node.name, "new"]);
});

test("a removal whose answer was lost names the node, since its id may now mean another", async () => {
  const { call, pulse } = await start(UNATTENDED);
  pulse.on(/^DELETE/, (response) => response.destroy());
  const { body } = await call("remove_node", { nodeId: "pve-0" });
  expect([body.error, body.nodeName]).toEqual(["outcome_unknown", "pve1"]);
});

test("maintenance on a host, unlike on a guest, says that it does not cover the guests", async () => {
  const { call } = await start();
  const notice = async (args) => (await call("update_operator_state", args)).body.guestsNotice;
  expect(await notice({ resourceId: "pve1", maintenanceFor: "2h" })).toContain("includeGuests");
  expect(await notice({ resourceId: "pve1", note: "n" })).toBeUndefined();
  expect(await notice({ resourceId: "pve1", clear: ["maintenance"] })).toContain("To end those too");
  expect(await notice({ resourceId: "wiki", maintenanceFor: "2h" })).toBeUndefined();
});

test.each(["k8s-cluster", "k8s-namespace", "k8s-deployment", "docker-service"])(
  "maintenance on the row of a %s says that it does not cover what runs in it",
  async (type) => {
    const { call, world } = await start();
    world.resources.push(demoResource("outfit", type, "x", {}));
    const { body } = await call("update_operator_state", { resourceId: "outfit", maintenanceFor: "2h" });
    expect(body.guestsNotice).toContain("includeGuests");
  },
);

test("includeGuests on a namespace writes its pods", async () => {
  const { call, world } = await start(["--insights"]);
  const parent = demoResource("mall", "k8s-cluster", "x", {});
  const fields = { parent, row: { kubernetes: { namespace: "outfit" } } };
  const objects = [demoResource("outfit", "k8s-namespace", "x", fields), demoResource("till-0", "pod", "x", fields)];
  world.resources.push(parent, ...objects);
  const { body } = await call("update_operator_state", { ...WITH_GUESTS, resourceId: "outfit" });
  expect(body).toMatchObject({ guests: [{ name: "till-0", result: "ok" }] });
});

test("includeGuests works without --insights, where the notice advises it too", async () => {
  const { call } = await start();
  const { body } = await call("update_operator_state", WITH_GUESTS);
  expect(body.guests).toContainEqual(expect.objectContaining({ name: "wiki", result: "ok" }));
});

test("includeGuests gives every guest the host's window, and returns what that replaced", async () => {
  const { call, world, pulse } = await start(["--insights"]);
  world.operatorStates.set(pulse.idOf("wiki"), { note: "mine", criticality: "high" });
  const { body, isError } = await call("update_operator_state", { ...WITH_GUESTS, note: "new disks" });
  expect([isError, body.guestsNotice, body.guests.length > 3]).toEqual([undefined, undefined, true]);
  for (const { id, result } of body.guests)
    expect([result, world.operatorStates.get(id).maintenanceEndAt]).toEqual(["ok", body.maintenanceEndAt]);
  expect(body.guests.find(({ name }) => name === "wiki").replaced).toEqual({ note: "mine" });
  expect(pulse.writes()).toHaveLength(body.guests.length + 1);
});

test("one guest that was not written fails the call, and the audit log has every write", async () => {
  const auditLog = scratchFile("");
  const { call, pulse } = await start(["--insights", "--audit-log", auditLog]);
  const wiki = pulse.idOf("wiki");
  pulse.on(new RegExp(`PUT .*${wiki}`), (response) => response.destroy());
  const { body, isError } = await call("update_operator_state", WITH_GUESTS);
  expect([isError, body.error]).toEqual([true, "not_applied"]);
  expect(body.guests[0]).toMatchObject({ name: "wiki", result: "outcome_unknown" });
  const written = pulse.writes().map(({ line }) => line.split("/")[3]);
  const results = Object.fromEntries(written.map((id) => [id, id === wiki ? "outcome_unknown" : "ok"]));
  expect(JSON.parse(readFileSync(auditLog, "utf8")).resources).toEqual(results);
});

test("includeGuests writes nothing if the guests cannot all be listed, or are too many", async () => {
  const { call, pulse, world } = await start(["--insights"]);
  const row = { parentId: pulse.idOf("pve1") };
  world.resources.push(...Array.from({ length: 120 }, (_, index) => demoResource(`r${index}`, "vm", "qemu", { row })));
  const undo = pulse.on(/resources\?.*page=2/, (response) => response.writeHead(500).end());
  expect((await call("update_operator_state", WITH_GUESTS)).body.message).toContain("not all guests could be listed");
  undo();
  expect((await call("update_operator_state", WITH_GUESTS)).body.message).toContain("at most 80");
  expect(pulse.writes()).toEqual([]);
});

test("maintenance on a cluster's name is refused with its members", async () => {
  const { call, pulse, world } = await start(["--insights"]);
  const row = { proxmox: { instance: "west", clusterName: "Production West", nodeName: "west1" } };
  world.resources.push(demoResource("west1", "agent", "proxmox", { row }));
  const { body, isError } = await call("update_operator_state", { ...WITH_GUESTS, resourceId: "Production West" });
  expect([isError, body.candidates.map(({ name }) => name), pulse.writes()]).toEqual([true, ["west1"], []]);
});

test("includeGuests writes a local-only guest, and only counts it", async () => {
  const { call, world, pulse } = await start();
  world.find("wiki").localOnly = true;
  const { body, text } = await call("update_operator_state", WITH_GUESTS);
  expect(world.operatorStates.get(pulse.idOf("wiki")).maintenanceEndAt).toBe(body.maintenanceEndAt);
  expect([body.localOnlyGuests, text.includes("wiki")]).toEqual([1, false]);
});
