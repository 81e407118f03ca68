// Whether a guest runs, in the words of its hypervisor. Pulse's status calls a paused guest offline, as if it had been
// shut down, and has no word for one that has crashed.
import type { Resource } from "../../model/resource.ts";
import { isGuest } from "../../model/types.ts";
import type { RowSymptom } from "./row-symptom.ts";
import { meaningOf, minorSymptom, type States, stateSymptoms } from "./states.ts";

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

export function guestSymptoms(resource: Resource): RowSymptom[] {
  if (!isGuest(resource)) return [];
  const { proxmox, virtualMachine, truenas, vmware } = resource.row;
  const states = [
    proxmox?.runtimeStatus,
    virtualMachine?.runtimeState,
    truenas?.vm?.state,
    truenas?.vm?.domainState,
    vmware?.powerState,
  ];
  const symptoms = states.flatMap((state) => (state ? symptomsOfState(state, resource) : []));
  // TrueNAS gives two states, which mostly say the same.
  const first = symptoms.find(({ minor }) => !minor) ?? symptoms[0];
  return first ? [first] : [];
}

function symptomsOfState(state: string, { row }: Resource): RowSymptom[] {
  const meaning = meaningOf(state, GUEST_STATES);
  // Proxmox pauses a guest for a backup in suspend mode.
  if (meaning === "warning" && row.proxmox?.backupInProgress) return [minorSymptom("stopped", "Paused for a backup")];
  if (meaning === "meant" && row.truenas?.vm?.autostart)
    return [{ kind: "stopped", severity: "warning", message: `The VM is set to start on boot, but is ${state}` }];
  if (meaning === "meant") return [minorSymptom("stopped", `Not running: ${state}`)];
  // Pulse's alert says "powered off" for every one of these states, so the state itself is said first.
  return stateSymptoms("stopped", "The guest", state, GUEST_STATES).map((symptom) => ({ ...symptom, headline: true }));
}
