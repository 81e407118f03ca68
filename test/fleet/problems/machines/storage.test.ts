import { expect, test } from "vitest";
import { demoResource } from "../../../../src/demo/homelab.ts";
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

const disk = makerOf("physical_disk", (physicalDisk) => ({ physicalDisk }));
const pool = makerOf("storage", (fields) => ({ storage: { zfsPool: { name: "p", state: "ONLINE", ...fields } } }));
const store = makerOf("storage", (storage) => ({ storage }));
const healthyCeph = { fsid: "f", healthStatus: "HEALTH_OK", numOsds: 6, numOsdsUp: 6 };
const ceph = makerOf("ceph", (fields) => ({ ceph: { ...healthyCeph, ...fields } }));
const cephHost = makerOf("agent", (fields) => ({ agent: { ceph: { fsid: "f", ...fields } } }));
const samsung = { model: "Samsung SSD 980 PRO 1TB", health: "FAILED" };

test("each way in which a disk or a pool can be broken is one item with its reason", async () => {
  const scan = "scrub repaired 0B in 01:00:00 with 3 errors on Sun";
  const pending = risk("pending_sectors", "critical", "Pending sectors detected (8)");
  await expectItems([
    ["failed", disk("offline", { health: "FAILED" }), "critical", "FAILED"],
    ["overruled, but failing", disk("warning", { ...samsung, risk: pending }), "critical", "Pending sectors"],
    ["risk with no reason", store("warning", { risk: { level: "critical" } }), "critical", "no reason"],
    ["scrub errors", pool("online", { scan }), "critical", "3 errors"],
    ["scrub errors when degraded", pool("warning", { state: "DEGRADED", scan }), "critical", "3 errors"],
    ["checksum errors", pool("online", { devices: [{ name: "sda", checksumErrors: 4 }] }), "warning", "checksum"],
    ["missing", pool("warning", { state: "DEGRADED", devices: [{ name: "sdb", missing: true }] }), "critical", "sdb"],
    ["suspended", pool("warning", { state: "SUSPENDED" }), "critical", "SUSPENDED"],
    ["new pool state", pool("unknown", { state: "SPLITTING" }), "unknown", "SPLITTING"],
    ["new device state", pool("online", { devices: [{ name: "sda", state: "ODD" }] }), "unknown", "ODD"],
    ["only a pool's state", store("online", { zfsPoolState: "FAULTED" }), "critical", "FAULTED"],
  ]);
});

test("a FAILED that Pulse has overruled, and a disk with no SMART, are explained and are no item", async () => {
  const cable = risk("crc_errors", "monitor", "UDMA CRC errors detected (1)");
  await expectOnlyReasons([
    ["overruled", disk("unknown", samsung), "overruled"],
    ["overruled, with a minor risk", disk("unknown", { ...samsung, risk: cable }), "overruled"],
    ["behind USB", disk("unknown", { health: "UNKNOWN" }), "no SMART health"],
  ]);
});

test.each([
  ["sata", 0, undefined],
  ["hdd", -1, undefined],
  ["sata", 40, 40],
  ["nvme", 0, 0],
  ["ssd", 0, 0],
])("a %s disk with a wearout of %i has %s percent of its life left", async (diskType, wearout, left) => {
  expect((await factsOf(disk("online", { diskType, wearout })("disk"))).lifeLeftPercent).toBe(left);
});

test("a disk's facts say that Pulse has overruled its FAILED", async () => {
  expect((await factsOf(disk("unknown", samsung)("disk"))).smartHealth).toContain("overruled");
});

test("healthy disks and pools have no item", async () => {
  const devices = ["ONLINE", "AVAIL"].map((state) => ({ name: state, state }));
  await expectAllClear([
    disk("online", { diskType: "sata", health: "PASSED", wearout: 0 })("spinning"),
    disk("online", { diskType: "nvme", health: "PASSED", wearout: 97 })("flash"),
    pool("online", { devices, scan: "scrub in progress since Sun" })("tank"),
    pool("online", { state: "UNKNOWN" })("known by its datasets"),
  ]);
});

test("each way in which Ceph can be broken is one item with its reason", async () => {
  const healthChecks = [{ summary: "2 pgs inconsistent" }];
  const health = { status: "HEALTH_ERR", checks: { OSD_FULL: { message: "1 full osd(s)" } } };
  await expectItems([
    ["error", ceph("offline", { healthStatus: "HEALTH_ERR", healthChecks }), "critical", "2 pgs inconsistent"],
    ["dead OSD", ceph("online", { numOsdsUp: 5 }), "warning", "5 of 6 OSDs"],
    ["dead monitor", ceph("online", { services: [{ type: "mon", running: 2, total: 3 }] }), "warning", "2 of 3 mon"],
    ["new health", ceph("unknown", { healthStatus: "HEALTH_ODD" }), "unknown", "HEALTH_ODD"],
    ["only an agent knows", cephHost("online", { fsid: "other", health }), "critical", "1 full osd(s)"],
  ]);
});

test.each([
  ["with", [ceph("warning", { healthStatus: "HEALTH_WARN" })("reef")]],
  ["without", []],
])("several agents' reports of one Ceph cluster are one item, %s a row for that cluster", async (_, rows) => {
  const hosts = ["a", "b"].map(cephHost("online", { healthStatus: "HEALTH_WARN" }));
  expect(await itemsIn(await startFleetOf([...hosts, ...rows]))).toHaveLength(1);
});

test("a healthy Ceph has no item, although its standby daemons do not run", async () => {
  const services = ["mgr", "mds"].map((type) => ({ type, running: 1, total: 2 }));
  const ofAgent = { health: { status: "HEALTH_OK" }, osdMap: { numOsds: 6, numUp: 6 }, services };
  await expectAllClear([ceph("online", { services })("reef"), cephHost("online", ofAgent)("host")]);
});

test("an agent's alerts about a disk, which are on its host, and that disk's risk are one item", async () => {
  const alert = { severity: "critical", kind: "disk-health", message: "Media errors", part: ["/disk:sda", " (sda)"] };
  const hot = { severity: "warning", kind: "diskTemperature", message: "Hot", part: ["/disk_temp:dev-sda", " (sda)"] };
  const parent = demoResource("nas", "agent", "linux", { alert, moreAlerts: [hot] });
  const sda = disk(
    "warning",
    { devPath: "/dev/sda", risk: risk("media_errors", "critical", "Media errors") },
    { parent },
  );
  expect(await itemsIn(await startFleetOf([parent, sda("disk")]))).toMatchObject([{ count: 2 }]);
});
