// What the user has told Pulse to keep quiet about is still listed, with that state, but is not critical.

import type { Symptom } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { causeOf } from "./causes.ts";
import { silentHostOf } from "./outages.ts";

/** Whether a resource is muted itself, or is silent along with a host that is. */
export function isExcused(resource: Resource, inventory: Inventory, mutedIds: Set<string>): boolean {
  return mutedIds.has(resource.id) || mutedIds.has(silentHostOf(resource, inventory)?.id ?? "");
}

export function honourMuting(symptoms: Symptom[], inventory: Inventory, mutedIds: Set<string>): Symptom[] {
  return symptoms.map((symptom) => {
    const { resource, severity, silencedBy, alert, finding, cause } = symptom;
    const isOfMuted = resource !== undefined && isExcused(resource, inventory, mutedIds);
    // Pulse closes the alerts that muting covers. One that it has left open, as for a ZFS pool, still counts.
    const isAboutBeingDown =
      isOfMuted && [causeOf(resource, "availability"), causeOf(resource, "stopped")].includes(cause);
    const isLeftOpen = (alert ?? finding) !== undefined && !isAboutBeingDown;
    if (silencedBy !== "user" && (!isOfMuted || isLeftOpen)) return symptom;
    return { ...symptom, silencedBy: "user", severity: severity === "critical" ? "warning" : severity };
  });
}
