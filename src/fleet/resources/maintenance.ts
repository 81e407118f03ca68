import { mapConcurrently } from "../../base/concurrently.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Survey } from "../survey.ts";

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
