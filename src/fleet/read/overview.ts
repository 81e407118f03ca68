import { FLEET_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { MutedIds } from "../model/alert-settings.ts";
import type { Inventory } from "../model/inventory.ts";
import { type MaintenanceWindow, readInheritedWindows, readOwnWindows } from "./maintenance.ts";
import type { Survey } from "./survey.ts";

/** For each resource, how many findings Patrol has, and what an operator has told Pulse about it. */
export type Overview = Read<typeof FLEET_CONTEXT>["resources"];

type OperatorWord = Pick<
  Overview[number],
  "intentionallyOffline" | "maintenanceWindowActive" | "monitoringMode" | "lifecycleState"
>;

export async function readOverview(survey: Survey): Promise<Overview> {
  return (await survey.read("Patrol's findings and muted resources", FLEET_CONTEXT))?.resources ?? [];
}

/** What an operator has told Pulse to keep quiet about, for one resource. */
export function mutingOf(word: OperatorWord): "everything" | "being offline" | undefined {
  const { intentionallyOffline, maintenanceWindowActive, monitoringMode, lifecycleState } = word;
  if (maintenanceWindowActive || lifecycleState === "retired" || monitoringMode === "muted") return "everything";
  return intentionallyOffline || monitoringMode === "expected_offline" ? "being offline" : undefined;
}

/** The resources that are muted, whether by their own record or by the maintenance window of one above them. */
export async function readMutedIds(survey: Survey, overview: Overview, inventory: Inventory): Promise<MutedIds> {
  const inherited = await readInheritedWindows(survey, inventory, idsInMaintenance(overview));
  const mutedIds: MutedIds = new Map();
  for (const row of overview) {
    const muting = mutingOf(row);
    if (muting) mutedIds.set(row.canonicalId, muting);
  }
  for (const id of inherited.keys()) mutedIds.set(id, "everything");
  // Pulse treats Proxmox's HA maintenance as a window for that node alone, but keeps no record of it.
  for (const { id, row } of inventory.all) if (row.proxmox?.haMaintenance) mutedIds.set(id, "everything");
  return mutedIds;
}

/** The maintenance windows of some resources, their own or inherited, by the resource's id. */
export async function readMaintenanceWindows(
  survey: Survey,
  ids: string[],
  inventory: Inventory,
): Promise<Map<string, MaintenanceWindow>> {
  const inherited = await readInheritedWindows(survey, inventory, idsInMaintenance(await readOverview(survey)));
  const own = await readOwnWindows(
    survey,
    ids.filter((id) => !inherited.has(id)),
  );
  return new Map([...own, ...inherited]);
}

function idsInMaintenance(overview: Overview): Set<string> {
  return new Set(overview.filter((row) => row.maintenanceWindowActive).map(({ canonicalId }) => canonicalId));
}
