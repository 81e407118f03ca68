// The incidents that a provider, such as TrueNAS or vCenter, has attached to a resource.

import type { Kind } from "../../checks/symptom.ts";
import type { Inventory } from "../../model/inventory.ts";
import type { Resource } from "../../model/resource.ts";
import { severityOf } from "../../model/severity.ts";
import { isHost } from "../../model/types.ts";
import { isDatastore } from "./pbs.ts";
import { NO_REASON, type RowSymptom } from "./row-symptom.ts";

/** An incident on a disk, a pool, a datastore or a Ceph cluster tells of the same thing as the state of that does. */
export function incidentKindOf(resource: Resource): Kind {
  const { physicalDisk, storage, ceph } = resource.row;
  if (physicalDisk) return "disk";
  if (storage?.zfsPool || storage?.type === "zfs-dataset") return "zfs";
  if (ceph) return "ceph";
  return isDatastore(resource) ? "risk" : "incident";
}

/** Pulse often gives one sentence both as a risk and as an incident, so those that were `found` are left out. */
export function incidentSymptoms(resource: Resource, found: RowSymptom[], inventory: Inventory): RowSymptom[] {
  return resource.row.incidents
    .filter(({ summary }) => !found.some(({ message }) => message === summary))
    .map(({ code, severity = "warning", summary = NO_REASON }) => ({
      kind: code?.startsWith("certificate_") ? "certificate" : incidentKindOf(resource),
      severity: severityOf(severity),
      message: summary,
      // Pulse's lowest level is for such things as a scrub that is running.
      minor: severity === "monitor",
      echo: isOfPart(summary, resource, inventory),
    }));
}

/** TrueNAS repeats the incident of a disk or a pool on its host, beside those that are the host's alone. */
function isOfPart(summary: string, host: Resource, inventory: Inventory): boolean {
  if (!isHost(host) || !host.row.truenas) return false;
  const hasIt = ({ row }: Resource): boolean => row.incidents.some((incident) => incident.summary === summary);
  return inventory.all.some((each) => each.id !== host.id && hasIt(each) && inventory.isWithin(each, host));
}
