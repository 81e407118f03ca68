// Fleets that are healthy but untidy, with their rows and alerts as Pulse writes them.
import { expect, test } from "vitest";
import { riskOf } from "../../support/checks.ts";
import { expectAllClear, inDays, itemsIn, makerOf, startFleetOf } from "../../support/platforms.ts";

const GIB = 2 ** 30;
const make = (type, name, status, row, rest = {}) => makerOf(type)(status, row, rest)(name);

function proxmox() {
  const parent = make("agent", "pve", "online", { proxmox: { connectionHealth: "healthy", pendingUpdates: 12 } });
  const vm = (name, vmid, fields, status = "online") =>
    make(
      "vm",
      name,
      status,
      { proxmox: { runtimeStatus: "running", ...fields } },
      { parent, vmid, backup: { age: 5 } },
    );
  const store = (name, storage, status = "online") =>
    make(
      "storage",
      name,
      status,
      { proxmox: { instance: "lab" }, storage: { enabled: true, active: true, ...storage } },
      { parent },
    );
  const disk = (name, status, physicalDisk) => make("physical_disk", name, status, { physicalDisk }, { parent });
  const zfsPool = {
    name: "rpool",
    state: "ONLINE",
    scan: "scrub in progress since Sun",
    status: "Some supported features are not enabled on the pool.",
  };
  return [
    parent,
    make("agent", "rebooting", "offline", { proxmox: { haMaintenance: true, connectionHealth: "error" } }),
    vm("appliance", 101, { guestAgentStatus: "not-running" }),
    vm("backed up", 102, { guestAgentStatus: "deferred", diskStatusReason: "prev-vm-locked", backupInProgress: true }),
    vm("migrating", 103, { guestAgentStatus: "deferred", diskStatusReason: "vm-locked" }),
    vm("spare", 104, { runtimeStatus: "stopped" }, "offline"),
    store("local-zfs", {
      type: "zfspool",
      zfsPool,
      risk: riskOf(["zfs_scrub_active", "monitor", "The scrub is running"]),
    }),
    store("old-nfs", { type: "nfs", enabled: false, active: false }, "offline"),
    disk("spinning", "online", {
      diskType: "sata",
      health: "PASSED",
      wearout: 0,
      risk: riskOf(["crc_errors", "monitor", "1"]),
    }),
    disk("warm", "warning", {
      diskType: "nvme",
      wearout: 97,
      temperature: 63,
      risk: riskOf(["temperature_high", "warning", "63C"]),
    }),
    disk("usb", "unknown", { health: "UNKNOWN", wearout: -1 }),
  ];
}

function agents() {
  const message = "RAID array /dev/md2 is degraded";
  const risk = riskOf(["raid_degraded", "critical", message]);
  const raid = [
    { device: "/dev/md2", state: "clean, checking", totalDevices: 3, activeDevices: 2, spareDevices: 1, risk },
    { device: "/dev/md127", level: "container", state: "inactive" },
  ];
  const agent = { agentId: "a1", raid, storageRisk: risk, packageUpdates: { pendingCount: 4, rebootRequired: true } };
  const alert = { severity: "critical", kind: "raid", message, part: ["/raid:md2", " - /dev/md2 (raid1)"] };
  const parent = make("agent", "kvm", "warning", { agent }, { alert, sourceId: "agent:a1" });
  const metrics = { memory: { used: 4 * GIB, total: 4 * GIB, percent: 100 } };
  const guest = (hypervisor, runtimeState, status) =>
    make(
      "vm",
      `${hypervisor} ${runtimeState}`,
      status,
      { virtualMachine: { hypervisor, runtimeState }, metrics },
      { parent },
    );
  return [
    parent,
    guest("libvirt", "blocked", "online"),
    guest("libvirt", "shutoff", "offline"),
    guest("xcp-ng", "running", "online"),
  ];
}

function unraid() {
  const risk = riskOf(["unraid_sync_active", "warning", "array check p in progress (41%)"]);
  const agent = { storageRisk: risk, unraid: { arrayStarted: true, arrayState: "STARTED", syncErrors: 1, risk } };
  const parent = make("agent", "tower", "warning", { agent });
  return [
    parent,
    make("storage", "tower Array", "warning", { storage: { type: "unraid-array", active: true, risk } }, { parent }),
    make("storage", "cache", "online", { storage: { type: "unraid-cache-pool", active: true } }, { parent }),
    make(
      "physical_disk",
      "disk1",
      "online",
      { physicalDisk: { health: "PASSED", wearout: -1, spunDown: true } },
      { parent },
    ),
  ];
}

function ceph() {
  const services = ["mgr", "mds"].map((type) => ({ type, running: 1, total: 2 }));
  const ofAgent = { fsid: "f", health: { status: "HEALTH_OK" }, osdMap: { numOsds: 6, numUp: 6 }, services };
  const disk = { used: 2640 * GIB, total: 2760 * GIB, percent: 88 };
  return [
    make("ceph", "reef", "online", {
      ceph: { fsid: "f", healthStatus: "HEALTH_OK", numOsds: 6, numOsdsUp: 6, services },
    }),
    make("agent", "osd1", "online", { agent: { ceph: ofAgent } }),
    make("storage", "rbd", "online", { storage: { type: "ceph" }, metrics: { disk } }),
  ];
}

function trueNas() {
  const incidents = [{ code: "zfs_scrub_active", severity: "monitor", summary: "The scrub is running" }];
  const services = [
    { service: "smb", enabled: true, state: "RUNNING" },
    { service: "ssh", enabled: false, state: "STOPPED" },
  ];
  const parent = make("agent", "nas", "online", { truenas: { services }, incidents });
  const part = (type, name, status, row) => make(type, name, status, row, { parent });
  const zfsPool = { name: "tank", state: "ONLINE", devices: [{ name: "sdd", state: "AVAIL" }] };
  const stopped = [{ code: "truenas_app_stopped", severity: "warning", summary: "TrueNAS app old is stopped" }];
  return [
    parent,
    part("storage", "tank", "online", {
      storage: { type: "zfs-pool", enabled: false, active: false, zfsPool },
      incidents,
    }),
    part("storage", "tank/copy", "online", { storage: { type: "zfs-dataset" }, tags: ["state:replication-readonly"] }),
    part("storage", "tank/archive", "warning", { storage: { type: "zfs-dataset" }, tags: ["state:readonly"] }),
    part("app-container", "plex", "online", {
      truenas: { app: { state: "RUNNING", containers: [{ state: "exited" }] } },
      docker: null,
    }),
    part("app-container", "old", "offline", {
      truenas: { app: { state: "STOPPED" } },
      docker: { containerState: "exited" },
      incidents: stopped,
    }),
    part("app-container", "new", "warning", { truenas: { app: { state: "DEPLOYING" } }, docker: null }),
    part("vm", "desktop", "offline", { truenas: { vm: { state: "STOPPED", domainState: "SHUTOFF" } } }),
    part("network-share", "media", "offline", { truenas: { share: { enabled: false } } }),
  ];
}

function vmware() {
  const object = (type, name, status, fields) =>
    make(type, name, status, { vmware: { overallStatus: "green", ...fields } });
  const networkAdapters = [{ state: "NOT_CONNECTED", startConnected: true }];
  return [
    object("agent", "esxi", "online", { connectionState: "CONNECTED", powerState: "POWERED_ON" }),
    object("agent", "standby", "warning", {
      connectionState: "CONNECTED",
      powerState: "STANDBY",
      overallStatus: "gray",
    }),
    object("vm", "web", "online", { powerState: "POWERED_ON", networkAdapters, tools: { errorMessage: "No space" } }),
    object("vm", "asleep", "offline", { powerState: "SUSPENDED", networkAdapters }),
    object("storage", "old", "warning", { datastoreAccessible: true, maintenanceMode: "inMaintenance" }),
    object("network", "VM Network", "online", {}),
  ];
}

/** Pulse calls any check stale two minutes after its last run, and says the same on the row that it is attached to. */
const lastRun = (minutes) => ({
  sourceStatus: { availability: { status: "stale", lastSeen: inDays(-minutes / 1440) } },
});
const passing = { enabled: true, available: true, lastChecked: inDays(0), failureThreshold: 2 };
const endpoint = (name, status, fields, row = {}) =>
  make("network-endpoint", name, status, { availability: { ...passing, targetId: name, name, ...fields }, ...row });

function checksAndMail() {
  const certificate = { notAfter: inDays(900), trustStatus: "self-signed" };
  const nodes = [{ status: "master", queueStatus: { oldestAge: 300 } }];
  return [
    endpoint("router", "online", { certificateMonitoring: true, certificate }),
    endpoint("hourly", "warning", { pollIntervalSeconds: 3600 }, lastRun(50)),
    endpoint("off", "warning", { enabled: false }, lastRun(9000)),
    endpoint("one miss", "warning", { available: false, consecutiveFailures: 1 }),
    endpoint("syslog", "warning", { protocol: "udp", available: false, probeOutcome: "indeterminate" }),
    make("agent", "web", "online", { availabilityChecks: [passing], ...lastRun(50) }),
    make("pmg", "mx", "online", { pmg: { connectionHealth: "healthy", queueTotal: 5, queueDeferred: 4, nodes } }),
  ];
}

test.each([proxmox, agents, unraid, ceph, trueNas, vmware, checksAndMail].map((fleet) => [fleet.name, fleet]))(
  "the untidy fleet %s gets an all-clear",
  (_, fleet) => expectAllClear(fleet()),
);

test("a search says why something that is no item is not online", async () => {
  const { ask } = await startFleetOf(unraid());
  const { resources } = await ask("find_resources");
  expect(resources.find(({ name }) => name === "tower").why).toBe("Unraid is checking its parity");
});

test("an hourly check that has missed a run is unchecked", async () => {
  const { ask } = await startFleetOf([endpoint("site", "warning", { pollIntervalSeconds: 3600 }, lastRun(90))]);
  expect((await ask("get_attention")).unchecked).toMatchObject([{ what: "site" }]);
});

test("what Pulse cannot see is named beside an all-clear", async () => {
  const { ask } = await startFleetOf(unraid());
  expect((await ask("get_attention")).notCovered).toContain("Parity errors of tower: Pulse does not read them.");
});

test("the guests that are left on a node in HA maintenance are one muted item", async () => {
  const parent = make("agent", "pve", "offline", { proxmox: { haMaintenance: true } });
  const guests = ["a", "b"].map((name) =>
    make("vm", name, "unknown", { proxmox: { runtimeStatus: "unknown" } }, { parent }),
  );
  expect(await itemsIn(await startFleetOf([parent, ...guests]))).toMatchObject([
    { state: "muted", message: "It is away for HA maintenance, and still has guests; down with it: a, b" },
  ]);
});

test("the history of memory that is only assigned is not given as its use", async () => {
  const guest = make(
    "vm",
    "xen",
    "online",
    { virtualMachine: { hypervisor: "xcp-ng" } },
    { usage: { cpu: 5, memory: 100 } },
  );
  const { ask } = await startFleetOf([guest]);
  const { metrics, noData } = await ask("get_metrics", { resourceId: "xen" });
  expect([metrics.cpu, noData]).toEqual([expect.anything(), expect.arrayContaining(["memory"])]);
});
