// What the user has told Pulse to keep quiet about is still listed, with that state, but is not critical.
import type { Reads } from "../checks/check.ts";
import { hasEffect } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { silentHostOf } from "./outages.ts";
import type { PlacedSymptom } from "./problem.ts";

/** Whether a resource is muted itself, or is silent along with a host that is. */
export function isExcused(resource: Resource, inventory: Inventory, mutedIds: Set<string>): boolean {
  return mutedIds.has(resource.id) || mutedIds.has(silentHostOf(resource, inventory)?.id ?? "");
}

export function honourSilence(symptom: PlacedSymptom, reads: Reads): PlacedSymptom {
  if (symptom.silencedBy !== "user" && !isMuted(symptom, reads)) return symptom;
  return { ...symptom, silencedBy: "user", severity: symptom.severity === "critical" ? "warning" : symptom.severity };
}

function isMuted(symptom: PlacedSymptom, { inventory, mutedIds }: Reads): boolean {
  const { resource, alert, finding, home } = symptom;
  if (!resource || !mutedIds) return false;
  // Pulse closes the alerts that muting covers. One that it has left open, as for a ZFS pool, still counts.
  if ((alert ?? finding) && !hasEffect(symptom, "down")) return false;
  // Muting a workload covers what follows from its state. A claim holds data that outlives it, and is not covered.
  const workload = resource.type === "k8s-persistent-volume-claim" ? undefined : home.workload?.lead;
  return isExcused(resource, inventory, mutedIds) || mutedIds.has(workload?.id ?? "");
}
