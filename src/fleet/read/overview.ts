import { mapConcurrently } from "../../base/concurrently.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { FLEET_CONTEXT, RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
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

/** Whether an operator has told Pulse to keep quiet about a resource. */
export function isMuted(word: OperatorWord): boolean {
  const { intentionallyOffline = false, maintenanceWindowActive = false, monitoringMode = "normal" } = word;
  const isRetired = word.lifecycleState === "retired";
  return intentionallyOffline || maintenanceWindowActive || monitoringMode !== "normal" || isRetired;
}

export function mutedIdsIn(overview: Overview): Set<string> {
  return new Set(overview.filter(isMuted).map(({ canonicalId }) => canonicalId));
}

/** Each resource's window costs a request. */
const MAX_WINDOWS = 10;

export interface MaintenanceWindow {
  start: number;
  end: number;
}

/** The maintenance windows of some resources that are under way or still to come, by the resource's id. */
export async function readMaintenanceWindows(survey: Survey, ids: string[]): Promise<Map<string, MaintenanceWindow>> {
  const windows = new Map<string, MaintenanceWindow>();
  await mapConcurrently(ids.slice(0, MAX_WINDOWS), async (id) => {
    const path = fillPath(RESOURCE_CONTEXT.path, { id });
    // An item says that its resource is muted either way, so a failure here loses only the times.
    const context = await survey.get({ ...RESOURCE_CONTEXT, path }).catch(() => undefined);
    const { maintenanceStartAt: start, maintenanceEndAt: end } = context?.operatorState ?? {};
    if (start !== undefined && end !== undefined && end > survey.now) windows.set(id, { start, end });
  });
  return windows;
}
