import { expect, test } from "vitest";
import {
  expectAllClear,
  expectItems,
  expectOnlyReasons,
  factsOf,
  itemsIn,
  makerOf,
  risk,
  startFleetOf,
} from "../../../support/platforms.ts";

const host = makerOf("agent");
const app = makerOf("app-container", (fields) => ({ truenas: { app: fields }, docker: null }));
const vm = makerOf("vm", (fields) => ({ truenas: { vm: fields } }));
const share = makerOf("network-share", (fields) => ({ truenas: { share: { protocol: "SMB", ...fields } } }));
const store = makerOf("storage");
const services = (state) => ({
  truenas: {
    services: [
      { service: "smb", enabled: true, state: "RUNNING" },
      { service: "ssh", enabled: false, state: "STOPPED" },
      { service: "nfs", enabled: true, state },
    ],
  },
});
const dataset = (state, incidents = []) => ({
  storage: { type: "zfs-dataset", enabled: false, active: false },
  tags: [`state:${state}`],
  incidents,
});

test("each way in which TrueNAS can be broken is one item with its reason", async () => {
  const locked = dataset("locked", [{ severity: "warning", summary: "It is locked" }]);
  const alert = { severity: "warning", kind: "zfs-pool-state", message: "It is locked" };
  const containers = [{ serviceName: "db", state: "crashed" }];
  await expectItems([
    ["stopped service", host("online", services("STOPPED")), "warning", "nfs"],
    ["new service state", host("online", services("ODD")), "unknown", "ODD"],
    ["crashed app", app("warning", { state: "CRASHED" }), "critical", "CRASHED"],
    ["crashed container", app("online", { state: "RUNNING", containers }), "critical", "db"],
    ["VM that should run", vm("offline", { state: "STOPPED", autostart: true }), "warning", "start on boot"],
    ["paused VM", vm("online", { state: "RUNNING", domainState: "PAUSED" }), "warning", "PAUSED"],
    ["VM in error", vm("warning", { state: "ERROR" }), "critical", "ERROR"],
    ["locked share", share("warning", { enabled: true, locked: true }), "warning", "locked"],
    ["unmounted dataset", store("offline", dataset("unmounted")), "warning", "unmounted"],
    ["locked dataset, with an alert", store("offline", locked, { alert }), "warning", "locked"],
  ]);
});

test("a TrueNAS state that someone chose is explained, and is no item", async () => {
  await expectOnlyReasons([
    ["VM", vm("offline", { state: "STOPPED", domainState: "SHUTOFF" }), "Not running"],
    ["app", app("warning", { state: "DEPLOYING" }), "DEPLOYING"],
    ["share", share("offline", { enabled: false }), "disabled"],
    ["dataset", store("warning", dataset("readonly")), "read-only"],
  ]);
});

test("a TrueNAS's own alert is an item, even while it repeats that of a pool", async () => {
  const ofPool = { severity: "warning", summary: "Pool tank is degraded" };
  const agent = { storageRisk: risk("zfs_pool_state", "warning", "ZFS pool tank is DEGRADED") };
  const incidents = [ofPool, { severity: "critical", summary: "The UPS is on battery" }];
  const parent = host("warning", { truenas: {}, agent, incidents })("nas");
  const tank = store(
    "warning",
    { storage: { zfsPool: { name: "tank", state: "DEGRADED" } }, incidents: [ofPool] },
    { parent },
  );
  expect(await itemsIn(await startFleetOf([parent, tank("tank")]))).toMatchObject([
    { resource: { name: "nas" }, message: "The UPS is on battery" },
    { resource: { name: "tank" } },
  ]);
});

test("a TrueNAS's facts have its enabled services, the stopped ones first", async () => {
  expect((await factsOf(host("online", services("STOPPED"))("nas"))).services).toEqual([
    "nfs: STOPPED",
    "smb: RUNNING",
  ]);
});

test("a healthy TrueNAS has no item, even during a scrub", async () => {
  const incidents = [{ code: "zfs_scrub_active", severity: "monitor", summary: "The scrub is running" }];
  const parent = host("online", { ...services("RUNNING"), incidents })("nas");
  const storage = { type: "zfs-pool", enabled: false, active: false, zfsPool: { name: "tank", state: "ONLINE" } };
  await expectAllClear([
    parent,
    store("online", { storage, incidents }, { parent })("tank"),
    store("online", dataset("replication-readonly"), { parent })("tank/copy"),
    app("online", { state: "RUNNING", containers: [{ state: "running" }, { state: "exited" }] }, { parent })("app"),
    vm("online", { state: "RUNNING", domainState: "RUNNING", autostart: true }, { parent })("vm"),
    share("online", { enabled: true }, { parent })("media"),
  ]);
});
