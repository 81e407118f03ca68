// Whether VMware's hosts, VMs and datastores are up is judged along with those of the other platforms.
import { type Check, defineCheck } from "./check.ts";
import { byState, minor, NO_REASON, unknown } from "./rule.ts";

const alarm = defineCheck({
  id: "vmware.alarm",
  title: "vCenter has an alarm",
  evidence:
    "`vmware/provider.go` makes an incident of each yellow or red alarm, and of the overall status only where there is no such alarm.",
  kind: "incident",
  effects: ["slow"],
  next: "Open the object's triggered alarms in vCenter",
  rules: {
    // Gray is for an object of which vCenter has no reading.
    overall: byState("Its overall status in vCenter", {
      fine: ["green"],
      meant: ["gray"],
      warning: ["yellow"],
      critical: ["red"],
    }),
    active: unknown("It has an active alarm in vCenter: {alarm}"),
  },
  on: ({ row }) => row.vmware !== undefined,
  find({ row: { vmware, incidents } }, { found }) {
    const overall = found.overall({ state: vmware?.overallStatus });
    if (incidents.length === 0)
      return [
        overall,
        Boolean(vmware?.activeAlarmCount) && found.active({ alarm: vmware?.activeAlarmSummary ?? NO_REASON }),
      ];
    // Pulse makes an incident of each yellow or red alarm, so this adds only what those leave out.
    return overall?.severity === "critical" && !incidents.some(({ severity }) => severity === "critical") && overall;
  },
});

const adapter = defineCheck({
  id: "vmware.adapter",
  title: "A VM's network adapter is not connected",
  evidence: "`vmware/client_topology.go` passes on vCenter's state of each adapter.",
  kind: "device",
  besideStatus: true,
  next: "Connect the adapter again in the VM's settings, and check its port group",
  rules: {
    state: byState("{label}", {
      fine: ["connected"],
      meant: ["not_connected"],
      warning: ["recoverable_error", "unrecoverable_error"],
    }),
  },
  on: ({ row }) => row.vmware?.powerState === "POWERED_ON",
  find: ({ row }, { found }) =>
    row.vmware?.networkAdapters
      .filter(({ startConnected }) => startConnected)
      .map(({ label = "A network adapter", state }) => found.state({ label, state })),
});

/** The guest runs as before when either of these upgrades fails. */
const upgrade = defineCheck({
  id: "vmware.upgrade",
  title: "An upgrade of a VM failed",
  evidence:
    "`vmware/client_topology.go` passes on vCenter's account of the last upgrades of the tools and the hardware.",
  kind: "updates",
  besideStatus: true,
  next: "Try the upgrade again from vCenter",
  rules: {
    tools: minor("VMware Tools could not be installed: {error}"),
    hardware: minor("The upgrade of its virtual hardware failed[: {error}]"),
  },
  on: ({ row }) => row.vmware?.powerState === "POWERED_ON",
  find({ row }, { found }) {
    const { tools, hardware } = row.vmware ?? {};
    return [
      tools?.errorMessage !== undefined && found.tools({ error: tools.errorMessage }),
      hardware?.upgradeStatus === "FAILED" && found.hardware({ error: hardware.upgradeErrorMessage }),
    ];
  },
});

export const VMWARE_CHECKS: Check[] = [alarm, adapter, upgrade];
