import { row } from "../../../support/checks.ts";

const vm = (vmware, rest = {}) => ({
  rows: [row("vm", "web", { vmware: { powerState: "POWERED_ON", ...vmware }, ...rest })],
});

const adapter = (state, fields = {}) => ({
  networkAdapters: [{ label: "Adapter 1", state, startConnected: true, ...fields }],
});
const overall = (severity, status) => `${severity}: Its overall status in vCenter is in the state "${status}"`;
const incidents = (...severities) => ({ incidents: severities.map((severity) => ({ severity, summary: "An alarm" })) });

export default {
  "vmware.alarm": [
    ["green passes", vm({ overallStatus: "green", activeAlarmCount: 0 })],
    ["gray is minor", vm({ overallStatus: "gray" }), overall("info minor", "gray")],
    ["yellow is a warning", vm({ overallStatus: "yellow" }), overall("warning", "yellow")],
    ["red is critical", vm({ overallStatus: "red" }), overall("critical", "red")],
    ["yellow is left to its incident", vm({ overallStatus: "yellow", activeAlarmCount: 1 }, incidents("warning"))],
    ["red is left to a critical incident", vm({ overallStatus: "red" }, incidents("warning", "critical"))],
    [
      "a yellow alarm does not hide red",
      vm({ overallStatus: "red" }, incidents("warning")),
      overall("critical", "red"),
    ],
    [
      "an alarm with no incident is unknown",
      vm({ activeAlarmCount: 1, activeAlarmSummary: "Disk latency" }),
      "unknown: It has an active alarm in vCenter: Disk latency",
    ],
  ],

  "vmware.adapter": [
    ["a connected adapter passes", vm(adapter("CONNECTED"))],
    ["one that is not meant to connect passes", vm(adapter("NOT_CONNECTED", { startConnected: false }))],
    ["a stopped VM's passes", vm({ ...adapter("NOT_CONNECTED"), powerState: "POWERED_OFF" })],
    [
      "an unplugged one is minor",
      vm(adapter("NOT_CONNECTED")),
      `info minor: Adapter 1 is in the state "NOT_CONNECTED"`,
    ],
    ...["RECOVERABLE_ERROR", "UNRECOVERABLE_ERROR"].map((state) => [
      `${state} is a warning`,
      vm(adapter(state, { label: undefined })),
      `warning: A network adapter is in the state "${state}"`,
    ]),
  ],

  "vmware.upgrade": [
    ["upgrades that went well pass", vm({ tools: {}, hardware: { upgradeStatus: "SUCCESS" } })],
    ["a VM that says nothing of them passes", vm({})],
    ["a stopped VM passes", vm({ powerState: "POWERED_OFF", hardware: { upgradeStatus: "FAILED" } })],
    [
      "tools that could not be installed are minor",
      vm({ tools: { errorMessage: "no space" } }),
      "info minor: VMware Tools could not be installed: no space",
    ],
    [
      "a failed upgrade of the hardware is minor",
      vm({ hardware: { upgradeStatus: "FAILED" } }),
      "info minor: The upgrade of its virtual hardware failed",
    ],
  ],
};
