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

const host = makerOf("agent", (agent) => ({ agent }));
const plain = makerOf("agent");
const guest = makerOf("vm", (runtimeState) => ({ virtualMachine: { runtimeState, hypervisor: "libvirt" } }));
const store = makerOf("storage", (storage) => ({ storage }));
const disk = makerOf("physical_disk", (physicalDisk) => ({ physicalDisk }));
const raid = (fields) => ({ raid: [{ device: "/dev/md0", level: "raid1", ...fields }] });
const sensor = (fields) => ({ sensors: { custom: [{ id: "UPS", name: "Battery", value: 8, unit: "%", ...fields }] } });

test("each way in which a host with an agent can be broken is one item with its reason", async () => {
  const degraded = risk("raid_degraded", "critical", "RAID array /dev/md0 is degraded");
  const unreadable = sensor({ status: "error", error: "exit 1", alertOnError: true });
  const sourceStatus = { docker: { status: "offline", error: "refused" } };
  await expectItems([
    ["md0, which Pulse's status ignores", host("online", raid({ risk: degraded })), "critical", "md0 is degraded"],
    ["failed array", host("online", raid({ state: "clean, FAILED" })), "critical", "FAILED"],
    ["inactive array", host("online", raid({ state: "inactive" })), "warning", "inactive"],
    ["new array state", host("online", raid({ state: "clean, odd" })), "unknown", "odd"],
    ["sensor", host("online", sensor({ status: "critical" })), "critical", "Battery, at 8 %"],
    ["unreadable sensor", host("online", unreadable), "warning", "exit 1"],
    ["new sensor state", host("online", sensor({ status: "odd" })), "unknown", "odd"],
    ["throttled", host("online", { sensors: { thermalState: { pressure: "constrained" } } }), "warning", "constrained"],
    ["hot", plain("online", { agent: {}, temperature: 99 }), "warning", "99°C"],
    ["hot Proxmox node", plain("online", { agent: {}, proxmox: {}, temperature: 99 }), "warning", "99°C"],
    ["hot Docker host", plain("online", { docker: {}, temperature: 99 }), "warning", "99°C"],
    ["hot GPU", host("online", { sensors: { gpu: [{ temperatureCelsius: 101 }] } }), "warning", "101°C"],
    ["SMART", host("online", { sensors: { smart: [{ device: "sda", health: "FAILED" }] } }), "critical", "sda"],
    ["cloned", host("online", { identityConflict: { hostnames: ["a", "b"] } }), "warning", "Several machines"],
    ["package check", host("online", { packageUpdates: { error: "inspection failed" } }), "unknown", "inspection"],
    ["failing source", plain("online", { sourceStatus }), "warning", "refused"],
    ["crashed guest", guest("warning", "crashed"), "critical", "crashed"],
    ["paused guest", guest("warning", "paused"), "warning", "paused"],
    ["unknown guest", guest("unknown", "unknown"), "unknown", 'state "unknown"'],
  ]);
});

test("a sensor that the user wants no alert from, and a guest that is shut off, are explained and are no item", async () => {
  await expectOnlyReasons([
    ["sensor", host("online", sensor({ status: "error", error: "exit 1" })), "exit 1"],
    ["guest", guest("offline", "shutoff"), "shutoff"],
  ]);
});

test("a sensor and Pulse's alert about it are one item", async () => {
  const alert = { severity: "critical", kind: "custom-sensor", message: "Battery is low", part: ["/custom:ups", ""] };
  const nas = host("online", { agentId: "a1", ...sensor({ status: "critical" }) }, { alert, sourceId: "agent:a1" });
  expect(await itemsIn(await startFleetOf([nas("nas")]))).toMatchObject([{ state: "open" }]);
});

test("a host's facts have its sensors, and the faulty member of an array", async () => {
  const devices = [{ device: "/dev/sdb1", state: "faulty" }];
  const nas = host("online", { ...sensor({ status: "ok" }), ...raid({ state: "clean, degraded", devices }) });
  expect(await factsOf(nas("nas"))).toMatchObject({
    sensors: ["Battery: ok, 8 %"],
    raid: ["/dev/md0 raid1: clean, degraded, with /dev/sdb1 faulty"],
  });
});

test("healthy hosts with agents have no item", async () => {
  await expectAllClear([
    host("online", { ...raid({ state: "active, checking" }), ...sensor({ status: "ok" }) })("scrubbing"),
    host("online", raid({ state: "clean, resyncing (DELAYED)" }))("new array"),
    host("online", raid({ level: "container", state: "inactive" }))("firmware RAID"),
    host("online", { sensors: { thermalState: { pressure: "nominal" }, fanRpm: { unused: 0 } } })("mac"),
    host("online", { packageUpdates: { supported: true, pendingCount: 4, rebootRequired: true } })("debian"),
    guest("online", "blocked")("idle guest"),
  ]);
});

test("each way in which Unraid can be broken is one item with its reason", async () => {
  await expectItems([
    ["stopped", host("online", { unraid: { arrayStarted: false, arrayState: "STOPPED" } }), "warning", "not started"],
    [
      "lost",
      host("online", { unraid: { arrayStarted: false, arrayState: "ERROR:NO_DATA_DISKS" } }),
      "critical",
      "NO_DATA",
    ],
    ["parity errors", host("online", { unraid: { arrayStarted: true, syncErrors: 7 } }), "warning", "7 errors"],
    ["cache", store("unknown", { type: "unraid-cache-pool", active: false }), "warning", "cache pool"],
  ]);
});

test("a disk that has dropped out of Unraid's array is one item, and not one each for host, array and disk", async () => {
  const ofArray = risk("unraid_disabled_disks", "critical", "Unraid array reports 1 disabled disk(s)");
  const ofDisk = risk("unraid_disk_state", "critical", "Unraid disk disk2 is DISABLED");
  const tower = host("warning", { storageRisk: ofArray, unraid: { arrayStarted: true, risk: ofArray } })("tower");
  const array = store("warning", { type: "unraid-array", risk: ofArray }, { parent: tower })("tower Array");
  const disk2 = disk("warning", { health: "FAILED", risk: ofDisk }, { parent: array })("disk2");
  expect(await itemsIn(await startFleetOf([tower, array, disk2]))).toMatchObject([
    { severity: "critical", message: expect.stringContaining("disk2 is DISABLED") },
  ]);
});

test("a healthy Unraid has no item", async () => {
  const parent = host("online", { unraid: { arrayStarted: true, arrayState: "STARTED", numProtected: 1 } })("tower");
  await expectAllClear([
    parent,
    store("online", { type: "unraid-array", enabled: true, active: true }, { parent })("tower Array"),
    store("online", { type: "unraid-cache-pool", enabled: true, active: true }, { parent })("cache"),
    disk("online", { health: "PASSED", wearout: -1, spunDown: true }, { parent })("disk1"),
  ]);
});
