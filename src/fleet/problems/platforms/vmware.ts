// The power state of VMware's VMs is in guests.ts.
import { distinct } from "../../../base/lists.ts";
import type { Resource } from "../../model/resource.ts";
import { isHost } from "../../model/types.ts";
import { NO_REASON, type RowSymptom } from "./row-symptom.ts";
import { minorSymptom, type States, stateSymptoms } from "./states.ts";

const CONNECTION_STATES: States = {
  fine: ["connected"],
  critical: ["disconnected", "not_responding", "orphaned", "inaccessible", "invalid"],
};
/** vCenter puts a host that it does not need on standby. */
const HOST_POWER_STATES: States = { fine: ["powered_on"], meant: ["standby"], critical: ["powered_off"] };
const MAINTENANCE_STATES: States = {
  fine: ["normal"],
  meant: ["inmaintenance", "enteringmaintenance", "in_maintenance", "entering_maintenance"],
};
/** Gray is for an object of which vCenter has no reading. */
const OVERALL_STATES: States = { fine: ["green"], meant: ["gray"], warning: ["yellow"], critical: ["red"] };
const ADAPTER_STATES: States = {
  fine: ["connected"],
  meant: ["not_connected"],
  warning: ["recoverable_error", "unrecoverable_error"],
};

type Vmware = NonNullable<Resource["row"]["vmware"]>;

export function vmwareSymptoms(resource: Resource): RowSymptom[] {
  const { vmware, incidents } = resource.row;
  if (!vmware) return [];
  const { connectionState, powerState, maintenanceMode, datastoreAccessible } = vmware;
  const symptoms = [
    ...stateSymptoms("availability", "Its connection to vCenter", connectionState, CONNECTION_STATES),
    ...(isHost(resource) ? stateSymptoms("availability", "The host", powerState, HOST_POWER_STATES) : []),
    ...stateSymptoms("status", "The datastore", maintenanceMode, MAINTENANCE_STATES),
    ...alarmSymptoms(vmware, incidents),
    ...(powerState === "POWERED_ON" ? deviceSymptoms(vmware) : []),
  ];
  if (datastoreAccessible === false)
    symptoms.push({ kind: "availability", severity: "critical", message: "The datastore is not accessible" });
  return symptoms;
}

/** Pulse makes an incident of each yellow or red alarm. This adds only what those incidents leave out. */
function alarmSymptoms(vmware: Vmware, incidents: Resource["row"]["incidents"]): RowSymptom[] {
  const { overallStatus, activeAlarmCount, activeAlarmSummary } = vmware;
  const symptoms = stateSymptoms("incident", "Its overall status in vCenter", overallStatus, OVERALL_STATES);
  const isCritical = ({ severity }: { severity?: string | undefined }): boolean => severity === "critical";
  if (incidents.length > 0) return incidents.some(isCritical) ? [] : symptoms.filter(isCritical);
  if (!activeAlarmCount) return symptoms;
  const message = `It has an active alarm in vCenter: ${activeAlarmSummary ?? NO_REASON}`;
  return [...symptoms, { kind: "incident", severity: "unknown", message }];
}

function deviceSymptoms({ networkAdapters, tools, hardware }: Vmware): RowSymptom[] {
  const symptoms = networkAdapters
    .filter(({ startConnected }) => startConnected)
    .flatMap(({ label = "A network adapter", state }) => stateSymptoms("device", label, state, ADAPTER_STATES));
  // The guest runs as before when either of these upgrades fails.
  if (tools?.errorMessage)
    symptoms.push(minorSymptom("updates", `VMware Tools could not be installed: ${tools.errorMessage}`));
  if (hardware?.upgradeStatus === "FAILED") {
    const message = distinct(["The upgrade of its virtual hardware failed", hardware.upgradeErrorMessage]).join(": ");
    symptoms.push(minorSymptom("updates", message));
  }
  return symptoms;
}
