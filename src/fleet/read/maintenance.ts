// Pulse's overview of the fleet shows only a resource's own window. Whom else that covers is in the resource's record.

import { mapConcurrently } from "../../base/concurrently.ts";
import { toFailure } from "../../base/failure.ts";
import { distinct, groupBy, rankIn } from "../../base/lists.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { TIMELINE } from "../../pulse/monitoring/alerts.ts";
import { MAINTENANCE_WINDOW, WITH_DESCENDANTS } from "../../pulse/monitoring/contexts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { type Inventory, MAX_DEPTH } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { GUEST_TYPES, HOST_TYPES } from "../model/types.ts";
import { readResource } from "./inventory.ts";
import type { Survey } from "./survey.ts";

/** Each resource's window costs a request. */
const MAX_WINDOWS = 10;
const MAX_HOSTS = 50;
const MAX_RECORDS = 100;
const INHERITED = "maintenance that guests inherit";

export interface MaintenanceWindow {
  start: number;
  end: number;
  coversDescendants: boolean;
}

/** A window that is under way or still to come. A weekly one has times only while it is under way. */
export type Booking = MaintenanceWindow | { coversDescendants: boolean };

function readRecord(survey: Survey, id: string): Promise<Read<typeof MAINTENANCE_WINDOW> | undefined> {
  const path = fillPath(MAINTENANCE_WINDOW.path, { id });
  return survey.get({ ...MAINTENANCE_WINDOW, path }).catch((error) => {
    if (toFailure(error).code !== "operator_state_not_set") throw error;
    return undefined;
  });
}

/** The window of a resource's own record, if it is under way or is a single one that is still to come. */
async function readWindow(survey: Survey, id: string): Promise<MaintenanceWindow | undefined> {
  return windowIn(await readRecord(survey, id), survey.now);
}

function windowIn(record: Read<typeof MAINTENANCE_WINDOW> | undefined, now: number): MaintenanceWindow | undefined {
  const start = record?.maintenanceActiveStartAt ?? record?.maintenanceStartAt;
  const end = record?.maintenanceActiveEndAt ?? record?.maintenanceEndAt;
  if (start === undefined || end === undefined || end <= now) return undefined;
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

/**
 * The windows, under way or booked for later, that cover some resources, by their ids. No list of Pulse's shows a
 * window before it begins, so each resource's record is read, and those of its ancestors.
 */
export async function readBookings(
  survey: Survey,
  resources: Resource[],
  inventory: Inventory,
): Promise<Map<string, Booking>> {
  const subject = { source: "findings", what: "maintenance that is booked for later" } as const;
  const all = distinct(resources.flatMap((resource) => [...inventory.ancestorsOf(resource), resource]));
  const chosen = all.length > MAX_RECORDS ? (await likeliestFirst(survey, all)).slice(0, MAX_RECORDS) : all;
  if (chosen.length < all.length) {
    const why = `Only the likeliest ${MAX_RECORDS} of ${all.length} resources were asked. Narrow the search with type or parent.`;
    survey.note({ ...subject, code: "skipped", why });
  }
  const own = new Map<string, Booking>();
  await mapConcurrently(chosen, async ({ id }) => {
    const record = await survey.attempt(subject, readRecord(survey, id));
    const weekly = record?.maintenanceRecurrence && { coversDescendants: record.maintenanceScope === WITH_DESCENDANTS };
    const booking = windowIn(record, survey.now) ?? weekly;
    if (booking) own.set(id, booking);
  });
  const bookings = new Map<string, Booking>();
  for (const resource of resources) {
    // What a local-only resource inherits would say where it runs.
    const inherited = isShown(resource) ? inventory.ancestorsOf(resource).map(({ id }) => own.get(id)) : [];
    const booking = own.get(resource.id) ?? inherited.find((each) => each?.coversDescendants);
    if (booking) bookings.set(resource.id, booking);
  }
  return bookings;
}

/** Pulse's timeline has an activity for each window that is booked. Failing that, hosts and guests are likeliest. */
async function likeliestFirst(survey: Survey, resources: Resource[]): Promise<Resource[]> {
  const timeline = await survey
    .get(TIMELINE, { kind: "activity", sourceType: "user_action", limit: 1000 })
    .catch(() => undefined);
  const activeIds = new Set(timeline?.recentChanges.map(({ resourceId }) => resourceId));
  const rankOf = ({ id, type }: Resource): number =>
    activeIds.has(id) ? -1 : rankIn([...HOST_TYPES, ...GUEST_TYPES], type);
  return resources.toSorted((a, b) => rankOf(a) - rankOf(b));
}
