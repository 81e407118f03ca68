// Virtual machines and LXC containers, whichever hypervisor runs them.
import { taskLockOf } from "../model/locks.ts";
import { isGuest } from "../model/types.ts";
import { type Check, defineCheck, flatten } from "./check.ts";
import { byState, meaningOf, minor, type States, warning } from "./rule.ts";

/** The words of Proxmox and QEMU, libvirt, XCP-ng, TrueNAS and VMware. No two of them use one word in different senses. */
const GUEST_STATES: States = {
  // For libvirt, a guest that is `blocked` is only waiting for work.
  fine: ["running", "online", "active", "blocked", "powered_on"],
  meant: [
    ...["stopped", "offline", "shutoff", "shutdown", "halted", "poweroff", "powered_off", "suspended", "pmsuspended"],
    ...["shutting-down", "prelaunch", "inmigrate", "postmigrate", "finish-migrate", "save-vm", "restore-vm"],
  ],
  warning: ["paused"],
  critical: ["io-error", "internal-error", "guest-panicked", "watchdog", "crashed", "panicked", "error"],
};

/** Pulse's status calls a paused guest offline, as if it had been shut down, and has no word for one that has crashed. */
const guestDown = defineCheck({
  id: "guest.down",
  title: "A guest is stopped, paused or has crashed",
  evidence:
    "The hypervisor's own word, which `unifiedresources/adapters.go`, `libvirt.go`, `xcpng.go` and the TrueNAS and VMware providers pass on. Only TrueNAS says whether a guest starts on boot.",
  kind: "stopped",
  effects: ["down"],
  findings: ["reliability"],
  next: "Read its hypervisor's task log to learn why, and start it if it should run",
  rules: {
    // Pulse's alert says "powered off" for every one of these states, so the state itself is said first.
    state: byState("The guest", GUEST_STATES, { headline: true }),
    stopped: minor("Not running: {state}"),
    notStarted: warning("The VM is set to start on boot, but is {state}"),
    pausedForBackup: minor("Paused for a backup"),
  },
  on: isGuest,
  find({ row: { proxmox, virtualMachine, truenas, vmware } }, { found }) {
    const states = [
      proxmox?.runtimeStatus,
      virtualMachine?.runtimeState,
      truenas?.vm?.state,
      truenas?.vm?.domainState,
      vmware?.powerState,
    ];
    const signs = states.map((state) => {
      const meaning = state && meaningOf(state, GUEST_STATES);
      // Proxmox pauses a guest for a backup in suspend mode.
      if (meaning === "warning" && proxmox?.backupInProgress) return found.pausedForBackup();
      if (meaning === "meant") return (truenas?.vm?.autostart ? found.notStarted : found.stopped)({ state });
      return found.state({ state });
    });
    // TrueNAS gives two states, which mostly say the same.
    const all = flatten(signs);
    return all.find(({ minor }) => !minor) ?? all[0];
  },
});

/** Pulse does not say how old a lock is, so one that was left behind looks like one that a task holds for a moment. */
const locked = defineCheck({
  id: "guest.locked",
  title: "A guest is locked",
  evidence:
    "No poller of 6.3 fills `proxmox.lock`. Since 6.5, `diskStatusReason` is `vm-locked` for a running VM with a guest agent, whichever task holds the lock.",
  kind: "lock",
  effects: ["slow"],
  besideStatus: true,
  next: "Look for the task in Proxmox's log, and unlock the guest only if that has ended",
  rules: { locked: minor("It is locked ({lock}). If no task is running, the lock blocks backups and starts") },
  on: isGuest,
  find({ row }, { found }) {
    const lock = taskLockOf(row);
    return lock !== undefined && found.locked({ lock });
  },
});

const guestAgent = defineCheck({
  id: "guest.agent",
  title: "A VM's guest agent has stopped answering",
  evidence:
    "`monitoring/monitor_pve_guest_builders.go` says `expected-unreachable` only of an agent that answered lately. Since 6.5, `deferred` means that Pulse is not asking it.",
  kind: "incident",
  effects: ["slow"],
  next: "Check that the VM has not hung, and then the agent inside it",
  command: "systemctl status qemu-guest-agent",
  rules: {
    // Many guests are run without an agent. Only one that has answered before and then stopped is a fault.
    state: byState("Its guest agent", {
      fine: ["available", "disabled", "not-running", "deferred"],
      warning: ["expected-unreachable"],
    }),
  },
  on: isGuest,
  find({ row: { proxmox, incidents } }, { found }) {
    const hasIncident = incidents.some(({ code }) => code === "availability_unreachable");
    return !hasIncident && proxmox?.runtimeStatus === "running" && found.state({ state: proxmox.guestAgentStatus });
  },
});

export const GUEST_CHECKS: Check[] = [guestDown, locked, guestAgent];
