import { FLEET_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Survey } from "../survey.ts";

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
