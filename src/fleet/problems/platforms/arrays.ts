// The arrays that an agent reports: Linux's software RAID, and Unraid's.
import { distinct } from "../../../base/lists.ts";
import type { Inventory } from "../../model/inventory.ts";
import type { Resource } from "../../model/resource.ts";
import { causeOf } from "../causes.ts";
import { type RowSymptom, riskSymptoms } from "./row-symptom.ts";
import { meaningOf, type States, stateSymptoms } from "./states.ts";

/** An array's state is a list of these, such as "clean, degraded". Pulse says which rebuilds are a risk. */
const RAID_STATES: States = {
  fine: [
    ...["clean", "active", "idle", "active-idle", "write-pending", "read-auto", "auto-read-only", "read-only"],
    ...["readonly", "check", "checking", "resync", "resyncing", "recovering", "reshaping", "delayed", "pending"],
  ],
  warning: ["inactive", "not started", "suspended"],
  critical: ["degraded", "failed", "broken", "faulted", "offline", "removed", "unavail"],
};

export function arraySymptoms(resource: Resource): RowSymptom[] {
  const { agent, truenas } = resource.row;
  const risks = riskSymptoms(agent?.storageRisk ?? truenas?.storageRisk, (code) => {
    return code.startsWith("raid") ? "raid" : "risk";
  });
  return [
    // TrueNAS's pools and disks are resources of their own, and have these risks too.
    ...risks.map((risk) => ({ ...risk, echo: truenas !== undefined })),
    ...(agent?.raid ?? []).flatMap((array) => raidSymptoms(array, risks)),
    ...unraidSymptoms(resource),
  ];
}

type RaidArray = NonNullable<Resource["row"]["agent"]>["raid"][number];

/** Pulse leaves md0 and md1 out of every host's risks, although on most hosts they hold the user's data. */
function raidSymptoms(array: RaidArray, risksOfHost: RowSymptom[]): RowSymptom[] {
  const { device, level, state = "", failedDevices, risk } = array;
  const subject = `RAID array ${device}`;
  const ownRisks = riskSymptoms(risk, () => "raid");
  const isTold = risksOfHost.some(({ message }) => message.startsWith(`${subject} `));
  if (ownRisks.length > 0 || isTold) return ownRisks;
  if (failedDevices) return [{ kind: "raid", severity: "critical", message: `${subject} is ${state || "degraded"}` }];
  // The container of a firmware RAID holds no data, and is always inactive.
  if (level === "container") return [];
  const words = state.split(/[,()]/).filter((word) => word.trim() && meaningOf(word, RAID_STATES) !== "fine");
  return words.flatMap((word) => stateSymptoms("raid", subject, word.trim(), RAID_STATES));
}

function unraidSymptoms({ row: { agent, storage } }: Resource): RowSymptom[] {
  if (storage?.type === "unraid-cache-pool" && storage.active === false)
    return [{ kind: "risk", severity: "warning", message: "The Unraid cache pool is not online" }];
  if (!agent?.unraid) return [];
  const { arrayStarted, arrayState, syncErrors, risk } = agent.unraid;
  const symptoms = riskSymptoms(risk, () => "risk");
  if (arrayStarted === false) {
    const message = distinct(["The Unraid array is not started", arrayState]).join(": ");
    symptoms.push({ kind: "risk", severity: /^error/i.test(arrayState ?? "") ? "critical" : "warning", message });
  }
  if (syncErrors)
    symptoms.push({ kind: "risk", severity: "warning", message: `Unraid's parity check found ${syncErrors} errors` });
  return symptoms;
}

/** Pulse tells of a disk that has dropped out of Unraid's array on the disk, on the array and on their host. */
export function unraidCauseOf(resource: Resource, inventory: Inventory): string | undefined {
  const { storage, physicalDisk } = resource.row;
  const hasDroppedOut = physicalDisk?.risk?.reasons.some(({ code }) => code === "unraid_disk_state");
  const host = hasDroppedOut || storage?.type?.startsWith("unraid-") ? inventory.hostOf(resource) : undefined;
  return host && causeOf(host, "risk");
}
