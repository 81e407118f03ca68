import { only } from "../../../support/checks.ts";

const vm = (proxmox, rest = {}) => only("vm", { proxmox: { runtimeStatus: "running", ...proxmox }, ...rest });
const ofAgent = (runtimeState) => only("vm", { virtualMachine: { runtimeState, hypervisor: "libvirt" } });
const ofTrueNas = (fields) => only("vm", { truenas: { vm: fields } });
const inState = (severity, state) => `${severity}: The guest is in the state "${state}"`;
const locked = (lock) =>
  `info minor: It is locked (${lock}). If no task is running, the lock blocks backups and starts`;

export default {
  "guest.down": [
    ["a running guest passes", vm({})],
    ["one that runs during its backup passes", vm({ backupInProgress: true })],
    ["an idle libvirt guest passes", ofAgent("blocked")],
    ["a running VMware guest passes", only("vm", { vmware: { powerState: "POWERED_ON" } })],
    ["a running TrueNAS guest passes", ofTrueNas({ state: "RUNNING", domainState: "RUNNING", autostart: true })],
    ...["stopped", "suspended", "prelaunch", "inmigrate", "postmigrate", "finish-migrate", "save-vm", "restore-vm"].map(
      (state) => [`${state} is minor`, vm({ runtimeStatus: state }), `info minor: Not running: ${state}`],
    ),
    ...["shutoff", "shutting-down", "pmsuspended", "Halted"].map((state) => [
      `${state} is minor`,
      ofAgent(state),
      `info minor: Not running: ${state}`,
    ]),
    [
      "a powered-off VMware guest is minor",
      only("vm", { vmware: { powerState: "POWERED_OFF" } }),
      "info minor: Not running: POWERED_OFF",
    ],
    ...["io-error", "internal-error", "guest-panicked", "watchdog"].map((state) => [
      `${state} is critical, even during a backup`,
      vm({ runtimeStatus: state, backupInProgress: true }),
      inState("critical", state),
    ]),
    ["a crashed libvirt guest is critical", ofAgent("crashed"), inState("critical", "crashed")],
    ["a TrueNAS guest in error is critical", ofTrueNas({ state: "ERROR" }), inState("critical", "ERROR")],
    ["a paused guest is a warning", vm({ runtimeStatus: "paused" }), inState("warning", "paused")],
    ["a paused libvirt guest is a warning", ofAgent("paused"), inState("warning", "paused")],
    [
      "one that a backup has paused is minor",
      vm({ runtimeStatus: "paused", backupInProgress: true }),
      "info minor: Paused for a backup",
    ],
    ["an unknown state is unknown", ofAgent("unknown"), inState("unknown", "unknown")],
    [
      "a new state is unknown",
      vm({ runtimeStatus: "levitating" }),
      `${inState("unknown", "levitating")}, which pulse-mcp does not know`,
    ],
    [
      "a stopped guest that starts on boot is a warning",
      ofTrueNas({ state: "STOPPED", autostart: true }),
      "warning: The VM is set to start on boot, but is STOPPED",
    ],
    [
      "TrueNAS's two states are told once",
      ofTrueNas({ state: "STOPPED", domainState: "SHUTOFF" }),
      "info minor: Not running: STOPPED",
    ],
    [
      "of those two, the worse counts",
      ofTrueNas({ state: "STOPPED", domainState: "CRASHED" }),
      inState("critical", "CRASHED"),
    ],
  ],

  "guest.locked": [
    ["a guest with no lock passes", vm({ diskStatusReason: "agent-timeout" })],
    ["a hibernated one passes", vm({ lock: "suspended" })],
    ["a running backup explains its lock", vm({ lock: "backup", backupInProgress: true })],
    ["it explains a lock with no name too", vm({ diskStatusReason: "prev-vm-locked", backupInProgress: true })],
    ["it explains no other lock", vm({ lock: "snapshot", backupInProgress: true }), locked("snapshot")],
    ["a backup's lock with no backup is told", vm({ lock: "backup" }), locked("backup")],
    [
      "a lock that keeps Pulse from the guest agent is told",
      vm({ diskStatusReason: "vm-locked" }),
      locked("reason unknown"),
    ],
    ["so it is while the old figures last", vm({ diskStatusReason: "prev-vm-locked" }), locked("reason unknown")],
  ],

  "guest.agent": [
    ...["available", "disabled", "not-running", "deferred"].map((state) => [
      `an agent that is ${state} passes`,
      vm({ guestAgentStatus: state }),
    ]),
    ["a stopped guest's agent passes", vm({ runtimeStatus: "stopped", guestAgentStatus: "expected-unreachable" })],
    [
      "one that Pulse has an incident of is not told twice",
      vm(
        { guestAgentStatus: "expected-unreachable" },
        { incidents: [{ code: "other" }, { code: "availability_unreachable" }] },
      ),
    ],
    [
      "one that has stopped answering is a warning",
      vm({ guestAgentStatus: "expected-unreachable" }, { incidents: [{ code: "other" }] }),
      `warning: Its guest agent is in the state "expected-unreachable"`,
    ],
  ],
};
