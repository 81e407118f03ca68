import { expect, test } from "vitest";
import { factsOf } from "../../../src/fleet/present/facts/index.ts";
import { ago, only, readsOf } from "../../support/checks.ts";

const DAY = 86_400_000;
const factsIn = (type, fields) => factsOf(readsOf(only(type, fields)).inventory.all[0], 10);

test.each([
  ["sata", 0, undefined],
  ["hdd", -1, undefined],
  ["sata", 40, 40],
  ["nvme", 0, 0],
  ["ssd", 0, 0],
])("a %s disk with a wearout of %i has %s percent of its life left", (diskType, wearout, left) => {
  expect(factsIn("physical_disk", { physicalDisk: { diskType, wearout } }).lifeLeftPercent).toBe(left);
});

test("a disk's facts say that Pulse has overruled its FAILED", () => {
  const physicalDisk = { model: "Samsung SSD 980 PRO 1TB", health: "FAILED" };
  expect(factsIn("physical_disk", { status: "unknown", physicalDisk }).smartHealth).toContain("overruled");
});

test("a host's facts have its sensors, and the faulty member of an array", () => {
  const raid = [
    {
      device: "/dev/md0",
      level: "raid1",
      state: "clean, degraded",
      devices: [{ device: "/dev/sdb1", state: "faulty" }],
    },
  ];
  const sensors = { custom: [{ name: "Battery", value: 8, unit: "%", status: "ok" }] };
  expect(factsIn("agent", { agent: { raid, sensors } })).toMatchObject({
    sensors: ["Battery: ok, 8 %"],
    raid: ["/dev/md0 raid1: clean, degraded, with /dev/sdb1 faulty"],
  });
});

test("a resource's facts have its checks, and the certificate that expires first", () => {
  const check = (name, available, days, trustStatus) => {
    return {
      targetId: name,
      name,
      enabled: true,
      available,
      lastChecked: ago(0),
      certificate: { notAfter: ago(-days * DAY), trustStatus },
    };
  };
  const availabilityChecks = [check("site", true, 200, "trusted"), check("api", false, 90, "self-signed")];
  expect(factsIn("agent", { availabilityChecks })).toMatchObject({
    reachable: false,
    checks: ["api: fails", "site: passes"],
    certificate: { expiresAt: expect.stringContaining("2030-05-01"), trust: "self-signed" },
  });
});

test("a TrueNAS's facts have its enabled services, the stopped ones first", () => {
  const services = [
    { service: "smb", enabled: true, state: "RUNNING" },
    { service: "ssh", enabled: false, state: "STOPPED" },
    { service: "nfs", enabled: true, state: "STOPPED" },
  ];
  expect(factsIn("agent", { truenas: { services } }).services).toEqual(["nfs: STOPPED", "smb: RUNNING"]);
});

test("a VMware guest's facts have the state of its tools, and the reboot that they ask for", () => {
  const vmware = { tools: { runState: "NOT_RUNNING", guestRebootRequested: true } };
  expect(factsIn("vm", { vmware })).toMatchObject({ guestAgent: "NOT_RUNNING", updates: "a reboot is due" });
});

test("a mail gateway's facts have its queue", () => {
  const pmg = { queueTotal: 5, queueDeferred: 4, nodes: [{ queueStatus: { oldestAge: 300 } }] };
  expect(factsIn("pmg", { pmg }).mailQueue).toEqual({ total: 5, deferred: 4, held: 0, oldestSeconds: 300 });
});

test("the facts of a VM that Pulse is leaving alone call its figures old, and tell of its lock", () => {
  const memory = { used: 3, total: 4, observation: { state: "last-known", observedAt: ago(0) } };
  const fields = { proxmox: { diskStatusReason: "prev-vm-locked" }, metrics: { memory, disk: { used: 1, total: 2 } } };
  expect(factsIn("vm", fields)).toMatchObject({
    memoryFreeBytes: undefined,
    memoryUse: "old: 75% when it was last read, at 2030-01-31T12:00:00Z",
    diskUse: "old: vm-locked",
    lock: "reason unknown",
  });
});

test("an XCP-ng guest's facts say why its use of memory is unknown", () => {
  expect(factsIn("vm", { virtualMachine: { hypervisor: "xcp-ng" } }).memoryUse).toMatch(/^unknown: .*assigned/);
});
