import type { Resource } from "../../model/resource.ts";
import type { RowSymptom } from "./row-symptom.ts";
import { minorSymptom, type States, stateSymptoms } from "./states.ts";

/** Many guests are run without an agent. Only one that has answered before and then stopped is a fault. */
const GUEST_AGENT_STATES: States = {
  fine: ["available", "disabled", "not-running"],
  warning: ["expected-unreachable"],
};

/** What only Proxmox VE says of its guests and its stores. */
export function proxmoxSymptoms(resource: Resource): RowSymptom[] {
  if (!resource.row.proxmox) return [];
  return [...lockSymptoms(resource), ...guestAgentSymptoms(resource), ...storeSymptoms(resource)];
}

/** Pulse does not say how old a lock is, so one that a task holds for a moment looks like one that was left behind. */
function lockSymptoms({ row: { proxmox } }: Resource): RowSymptom[] {
  const { lock, backupInProgress } = proxmox ?? {};
  const isExplained = lock === "suspended" || (lock === "backup" && backupInProgress);
  if (!lock || isExplained) return [];
  const message = `It is locked (${lock}). If that task is no longer running, the lock blocks backups and starts`;
  return [{ kind: "lock", severity: "warning", message }];
}

function guestAgentSymptoms({ row: { proxmox, incidents } }: Resource): RowSymptom[] {
  const hasIncident = incidents.some(({ code }) => code === "availability_unreachable");
  if (hasIncident || proxmox?.runtimeStatus !== "running") return [];
  return stateSymptoms("incident", "Its guest agent", proxmox.guestAgentStatus, GUEST_AGENT_STATES);
}

/** Other platforms leave both flags false on every store. */
function storeSymptoms({ row: { storage } }: Resource): RowSymptom[] {
  if (storage?.enabled === false) return [minorSymptom("stopped", "The store is disabled")];
  if (storage?.active !== false) return [];
  return [{ kind: "availability", severity: "warning", message: "The store is enabled, but is not active" }];
}
