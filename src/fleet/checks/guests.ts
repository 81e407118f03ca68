// Virtual machines and LXC containers, whichever hypervisor runs them.
import { isGuest } from "../model/types.ts";
import { type Check, defineCheck, flatten } from "./check.ts";
import { byState, meaningOf, minor, type States, warning } from "./rule.ts";
import { VCENTER_CONNECTION } from "./vmware.ts";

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
    vcenter: { ...VCENTER_CONNECTION, kind: "availability" },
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
    return [found.vcenter({ state: vmware?.connectionState }), all.find(({ minor }) => !minor) ?? all[0]];
  },
});

/** Pulse does not say how old a lock is, so one that a task holds for a moment looks like one that was left behind. */
const locked = defineCheck({
  id: "guest.locked",
  title: "A guest is locked",
  kind: "lock",
  effects: ["slow"],
  besideStatus: true,
  next: "Look for the task in Proxmox's log, and unlock the guest only if that has ended",
  rules: {
    locked: warning("It is locked ({lock}). If that task is no longer running, the lock blocks backups and starts"),
  },
  on: isGuest,
  find({ row }, { found }) {
    const { lock, backupInProgress } = row.proxmox ?? {};
    const isExplained = lock === "suspended" || (lock === "backup" && backupInProgress);
    return lock !== undefined && !isExplained && found.locked({ lock });
  },
});

const guestAgent = defineCheck({
  id: "guest.agent",
  title: "A VM's guest agent has stopped answering",
  kind: "incident",
  effects: ["slow"],
  next: "Check that the VM has not hung, and then the agent inside it",
  command: "systemctl status qemu-guest-agent",
  rules: {
    // Many guests are run without an agent. Only one that has answered before and then stopped is a fault.
    state: byState("Its guest agent", {
      fine: ["available", "disabled", "not-running"],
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
