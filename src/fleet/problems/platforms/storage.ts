import { capacityCause } from "../../forecast/causes.ts";
import { disksOf, isFailureOverruled, reportsFalseFailures, saysFailed } from "../../model/disks.ts";
import type { Resource } from "../../model/resource.ts";
import { unraidCauseOf } from "./arrays.ts";
import { type RowSymptom, riskSymptoms, type Surroundings } from "./row-symptom.ts";
import { zfsSymptoms } from "./zfs.ts";

/** Physical disks, ZFS pools and stores, whichever platform reports them. */
export function storageSymptoms(resource: Resource, surroundings: Surroundings): RowSymptom[] {
  const symptoms = [...zfsSymptoms(resource), ...diskSymptoms(resource), ...storeSymptoms(resource)];
  const cause = unraidCauseOf(resource, surroundings.inventory);
  return [...symptoms.map((symptom) => ({ cause, ...symptom })), ...unlistedDiskSymptoms(resource, surroundings)];
}

function storeSymptoms(resource: Resource): RowSymptom[] {
  const { storage } = resource.row;
  const risks = riskSymptoms(storage?.risk, (code) => (storage?.zfsPool && code.startsWith("zfs") ? "zfs" : "risk"));
  return risks.map((risk) => {
    return risk.message === fullnessRiskOf(resource) ? { ...risk, cause: capacityCause(resource, "disk") } : risk;
  });
}

/** Pulse makes a risk of a datastore that is nearly full, which is the same problem as its forecast. */
export function fullnessRiskOf({ row }: Resource): string | undefined {
  return row.storage?.risk?.reasons.find(({ code }) => code === "capacity_runway_low")?.summary;
}

function diskSymptoms({ row, status }: Resource): RowSymptom[] {
  const disk = row.physicalDisk;
  if (!disk) return [];
  const risks = riskSymptoms(disk.risk, () => "disk");
  const ofDoubt = (message: string): RowSymptom => ({ kind: "disk", severity: "unknown", message, minor: true });
  if (isFailureOverruled(row))
    return [...risks, ofDoubt("SMART says FAILED, which Pulse has overruled as a false report of its firmware")];
  if (saysFailed(disk.health) && !risks.some(({ severity }) => severity === "critical"))
    return [...risks, { kind: "disk", severity: "critical", message: "SMART health is FAILED" }];
  // A virtual disk, and one behind USB or a RAID controller, never has a health to report.
  if (status === "unknown" && /^(unknown)?$/i.test(disk.health ?? ""))
    return [...risks, ofDoubt("The disk reports no SMART health")];
  return risks;
}

/** Pulse makes a resource of each disk that an agent reports. The agent's own list counts only where it has not. */
function unlistedDiskSymptoms(host: Resource, { inventory }: Surroundings): RowSymptom[] {
  const reported = host.row.agent?.sensors?.smart ?? [];
  const failed = reported.filter(({ health, model }) => saysFailed(health) && !reportsFalseFailures(model));
  if (failed.length === 0 || disksOf(host, inventory).length > 0) return [];
  return failed.map(({ device }) => {
    return { kind: "disk", severity: "critical", message: `SMART health of ${device} is FAILED` };
  });
}
