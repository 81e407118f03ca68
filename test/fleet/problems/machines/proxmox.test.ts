import { expect, test } from "vitest";
import { demoResource } from "../../../../src/demo/homelab.ts";
import {
  expectAllClear,
  expectItems,
  expectOnlyReasons,
  factsOf,
  itemsIn,
  makerOf,
  startFleetOf,
} from "../../../support/platforms.ts";

const node = makerOf("agent", (proxmox) => ({ proxmox }), "proxmox");
const vm = makerOf("vm", (fields) => ({ proxmox: { runtimeStatus: "running", ...fields } }));
const store = makerOf("storage", (storage) => ({ storage, proxmox: { instance: "lab" } }));
const gateway = makerOf("pmg", (fields) => ({ pmg: { connectionHealth: "healthy", ...fields } }));

test("each way in which Proxmox VE can be broken is one item with its reason", async () => {
  const alert = { severity: "warning", kind: "powered-off", message: "VM is powered off" };
  await expectItems([
    ["paused", vm("offline", { runtimeStatus: "paused" }), "warning", "paused"],
    ["paused, with an alert", vm("offline", { runtimeStatus: "paused" }, { alert }), "warning", "paused"],
    ["disk error", vm("unknown", { runtimeStatus: "io-error" }), "critical", "io-error"],
    ["panic", vm("unknown", { runtimeStatus: "guest-panicked" }), "critical", "guest-panicked"],
    ["new state", vm("unknown", { runtimeStatus: "levitating" }), "unknown", "levitating"],
    ["locked", vm("online", { lock: "snapshot-delete" }), "warning", "locked (snapshot-delete)"],
    ["backup lock with no backup", vm("online", { lock: "backup" }), "warning", "locked (backup)"],
    ["agent gone", vm("online", { guestAgentStatus: "expected-unreachable" }), "warning", "guest agent"],
    ["inactive store", store("offline", { enabled: true, active: false }), "warning", "not active"],
    ["new connection state", node("online", { connectionHealth: "flaky" }), "unknown", "flaky"],
  ]);
});

test("a Proxmox state that someone chose is explained, and is no item", async () => {
  await expectOnlyReasons([
    ["stopped", vm("offline", { runtimeStatus: "stopped" }), "Not running: stopped"],
    ["stopped, behind an online status", vm("online", { runtimeStatus: "stopped" }), "Not running: stopped"],
    ["paused by a backup", vm("offline", { runtimeStatus: "paused", backupInProgress: true }), "backup"],
    ["disabled", store("warning", { enabled: false, active: true }), "disabled"],
  ]);
});

test("a healthy Proxmox VE has no item", async () => {
  const parent = node("online", { connectionHealth: "healthy", pendingUpdates: 12 })("pve");
  const ofGuest = { parent, backup: { age: 5 } };
  const zfsPool = { name: "rpool", state: "ONLINE", scan: "scrub repaired 0B in 00:01:02 with 0 errors on Sun" };
  await expectAllClear([
    parent,
    vm("online", { guestAgentStatus: "available" }, { ...ofGuest, vmid: 100 })("web"),
    vm("online", { guestAgentStatus: "not-running" }, { ...ofGuest, vmid: 101 })("appliance"),
    vm("online", { lock: "backup", backupInProgress: true }, { ...ofGuest, vmid: 102 })("db"),
    vm("offline", { runtimeStatus: "stopped", lock: "suspended" }, { ...ofGuest, vmid: 103 })("hibernated"),
    store("online", { type: "zfspool", enabled: true, active: true, zfsPool }, { parent })("local-zfs"),
  ]);
});

test("each way in which a mail gateway can be broken is one item with its reason", async () => {
  const alert = { severity: "critical", kind: "queue-deferred", message: "900 deferred messages" };
  const moreAlerts = [{ severity: "warning", kind: "message-age", message: "Mail is old" }];
  await expectItems([
    ["deferred", gateway("online", { queueTotal: 320, queueDeferred: 300 }), "warning", "300 messages are deferred"],
    ["held", gateway("online", { queueHold: 150 }), "warning", "150 messages are held"],
    ["stuck", gateway("online", { nodes: [{ queueStatus: { oldestAge: 10_800 } }] }), "warning", "3h"],
    ["alerts too", gateway("online", { queueDeferred: 900 }, { alert, moreAlerts }), "critical", "900 deferred"],
    ["node down", gateway("online", { nodes: [{ name: "mx2", status: "offline" }] }), "critical", "mx2"],
  ]);
});

const queue = { queueTotal: 5, queueDeferred: 4, nodes: [{ status: "master", queueStatus: { oldestAge: 300 } }] };

test("a healthy mail gateway has no item", async () => {
  await expectAllClear([gateway("online", queue)("mx")]);
});

test("a mail gateway's facts have its queue", async () => {
  const { mailQueue } = await factsOf(gateway("online", queue)("mx"));
  expect(mailQueue).toEqual({ total: 5, deferred: 4, held: 0, oldestSeconds: 300 });
});

test("a hot node and Pulse's alert about its temperature are one item", async () => {
  const alert = { severity: "critical", kind: "temperature", message: "Node temperature at 99°C" };
  const row = { temperature: 99, proxmox: { sourceId: "lab-pve" } };
  const hot = demoResource("pve", "agent", "proxmox", { alert, sourceId: "lab-pve", row });
  expect(await itemsIn(await startFleetOf([hot]))).toMatchObject([{ severity: "critical", state: "open" }]);
});
