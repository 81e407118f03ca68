import { expect, test } from "vitest";
import { expectAllClear, expectItems, expectOnlyReasons, factsOf, makerOf } from "../../../support/platforms.ts";

const ofType = (type, usual) =>
  makerOf(type, (fields) => ({ vmware: { overallStatus: "green", ...usual, ...fields } }));
const host = ofType("agent", { connectionState: "CONNECTED", powerState: "POWERED_ON" });
const vm = ofType("vm", { powerState: "POWERED_ON" });
const datastore = ofType("storage", { datastoreAccessible: true, maintenanceMode: "normal" });
const network = ofType("network");
const adapter = (state, startConnected = true) => ({
  networkAdapters: [{ label: "Adapter 1", state, startConnected }],
});

test("each way in which VMware can be broken is one item with its reason", async () => {
  await expectItems([
    ["silent host", host("offline", { connectionState: "NOT_RESPONDING" }), "critical", "NOT_RESPONDING"],
    ["host with a live agent", host("online", { connectionState: "DISCONNECTED" }), "critical", "DISCONNECTED"],
    ["new host state", host("unknown", { connectionState: "ODD" }), "unknown", "ODD"],
    ["new power state", vm("unknown", { powerState: "ODD" }), "unknown", "ODD"],
    ["broken adapter", vm("online", adapter("UNRECOVERABLE_ERROR")), "warning", "Adapter 1"],
    ["lost datastore", datastore("offline", { datastoreAccessible: false }), "critical", "not accessible"],
    ["red network", network("online", { overallStatus: "red" }), "critical", "red"],
    ["alarm", vm("online", { activeAlarmCount: 1, activeAlarmSummary: "Disk latency" }), "unknown", "Disk latency"],
  ]);
});

test("a VMware state that someone chose, or that harms nothing, is explained and is no item", async () => {
  await expectOnlyReasons([
    ["standby", host("warning", { powerState: "STANDBY" }), "STANDBY"],
    ["maintenance", datastore("warning", { maintenanceMode: "inMaintenance" }), "inMaintenance"],
    ["suspended", vm("offline", { powerState: "SUSPENDED" }), "SUSPENDED"],
    ["unplugged", vm("online", adapter("NOT_CONNECTED")), "NOT_CONNECTED"],
    ["tools", vm("online", { tools: { errorMessage: "No space" } }), "No space"],
    ["hardware", vm("online", { hardware: { upgradeStatus: "FAILED" } }), "virtual hardware"],
  ]);
});

test("a VM's facts have the state of its tools, and the reboot that they ask for", async () => {
  const facts = await factsOf(vm("online", { tools: { runState: "NOT_RUNNING", guestRebootRequested: true } })("vm"));
  expect(facts).toMatchObject({ guestAgent: "NOT_RUNNING", updates: "a reboot is due" });
});

test("a healthy vCenter has no item", async () => {
  await expectAllClear([
    host("online", {})("esxi"),
    vm("online", { ...adapter("CONNECTED"), tools: { runState: "RUNNING" }, hardware: { upgradeStatus: "NONE" } })(
      "web",
    ),
    vm("online", adapter("NOT_CONNECTED", false))("isolated"),
    vm("offline", { powerState: "POWERED_OFF", ...adapter("NOT_CONNECTED") })("spare"),
    datastore("online", {})("vsan"),
    network("online", {})("VM Network"),
  ]);
});

test("a yellow alarm does not hide a red status", async () => {
  const incidents = [{ severity: "warning", summary: "It has a yellow alarm" }];
  const red = makerOf("vm")("warning", { incidents, vmware: { powerState: "POWERED_ON", overallStatus: "red" } });
  await expectItems([["vm", red, "critical", "red"]]);
});
