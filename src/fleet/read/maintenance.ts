// Pulse's overview of the fleet shows only a resource's own window. Whom else that covers is in the resource's record.
import { mapConcurrently } from "../../base/concurrently.ts";
import { toFailure } from "../../base/failure.ts";
import { distinct, groupBy } from "../../base/lists.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { MAINTENANCE_WINDOW, WITH_DESCENDANTS } from "../../pulse/monitoring/contexts.ts";
import { type Inventory, MAX_DEPTH } from "../model/inventory.ts";
import { readResource } from "./inventory.ts";
import type { Survey } from "./survey.ts";

/** Each resource's window costs a request. */
const MAX_WINDOWS = 10;
const MAX_HOSTS = 50;
const INHERITED = "maintenance that guests inherit";

export interface MaintenanceWindow {
  start: number;
  end: number;
  coversDescendants: boolean;
}

/** The window of a resource's own record, if it is under way or is a single one that is still to come. */
async function readWindow(survey: Survey, id: string): Promise<MaintenanceWindow | undefined> {
  const path = fillPath(MAINTENANCE_WINDOW.path, { id });
  const record = await survey.get({ ...MAINTENANCE_WINDOW, path }).catch((error) => {
    if (toFailure(error).code !== "operator_state_not_set") throw error;
    return undefined;
  });
  const start = record?.maintenanceActiveStartAt ?? record?.maintenanceStartAt;
  const end = record?.maintenanceActiveEndAt ?? record?.maintenanceEndAt;
  if (start === undefined || end === undefined || end <= survey.now) return undefined;
  return { start, end, coversDescendants: record?.maintenanceScope === WITH_DESCENDANTS };
}

/** The windows that resources inherit, by their ids. `inMaintenance` are those whose own window is under way. */
export async function readInheritedWindows(
  survey: Survey,
  inventory: Inventory,
  inMaintenance: Set<string>,
): Promise<Map<string, MaintenanceWindow>> {
  const windows = new Map<string, MaintenanceWindow>();
  if (inMaintenance.size === 0) return windows;
  const mayInherit = inventory.all
    .filter(({ id }) => !inMaintenance.has(id))
    .flatMap((resource) => inventory.ancestorsOf(resource).map(({ id }) => ({ guestId: resource.id, hostId: id })))
    .filter(({ hostId }) => inMaintenance.has(hostId));
  const hosts = [...groupBy(mayInherit, ({ hostId }) => hostId)];
  if (hosts.length > MAX_HOSTS)
    survey.note({
      source: "findings",
      code: "skipped",
      what: INHERITED,
      why: `Only the windows of ${MAX_HOSTS} hosts are read.`,
    });
  await mapConcurrently(hosts.slice(0, MAX_HOSTS), async ([hostId, guests]) => {
    const window = await survey.attempt({ source: "findings", what: INHERITED }, readWindow(survey, hostId));
    if (!window?.coversDescendants) return;
    // Of several windows, the one that ends last counts, as in Pulse.
    for (const { guestId } of guests) if (window.end > (windows.get(guestId)?.end ?? 0)) windows.set(guestId, window);
  });
  return windows;
}

/** The windows of some resources' own records, by their ids. */
export async function readOwnWindows(survey: Survey, ids: string[]): Promise<Map<string, MaintenanceWindow>> {
  const windows = await mapConcurrently(ids.slice(0, MAX_WINDOWS), async (id) => {
    // An item says that its resource is muted either way, so a failure here loses only the times.
    const window = await readWindow(survey, id).catch(() => undefined);
    return window && ([id, window] as const);
  });
  return new Map(distinct(windows));
}

/** The nearest resource above this one whose window covers it now. It needs no inventory. */
export async function readCoveringAncestor(
  survey: Survey,
  id: string,
): Promise<{ id: string; name: string } | undefined> {
  let parentId = (await readResource(survey, id))?.links.parentId;
  for (let depth = 0; parentId && depth < MAX_DEPTH; depth++) {
    const [parent, window] = await Promise.all([readResource(survey, parentId), readWindow(survey, parentId)]);
    if (window?.coversDescendants && window.start <= survey.now)
      return { id: parentId, name: parent?.name ?? parentId };
    parentId = parent?.links.parentId;
  }
  return undefined;
}
