// A record has one maintenance window. Since Pulse 6.4 it may recur weekly, and may cover what is under the resource.

import { isDeepStrictEqual } from "node:util";
import { invalidArguments } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { isoSeconds, parseTime } from "../../base/time.ts";
import { WITH_DESCENDANTS } from "../../pulse/monitoring/contexts.ts";

export const SINGLE_WINDOW = ["maintenanceStartAt", "maintenanceEndAt"];
export const SCHEDULE = [...SINGLE_WINDOW, "maintenanceRecurrence"];
export const MAINTENANCE = [...SCHEDULE, "maintenanceScope", "maintenanceReason"];

/** Pulse lists what runs on these under them. It lists a pod under its cluster, and not under its node or workload. */
const PARENT_TYPES = ["agent", "docker-host", "k8s-cluster"];

const GUESTS_COVERED =
  "The window also covers all that Pulse lists under this resource, such as a host's guests, stores and disks. Pulse lists pods only under their cluster.";
export const GUESTS_RELEASED =
  "The window has ended for all that it covered under this resource too. A guest's own window was not changed.";
const GUESTS_DROPPED =
  "Unlike the one before it, this window does not cover the guests. For that, call update_operator_state with includeGuests.";
const GUESTS_LEFT_OUT =
  "This window does not cover the guests, and their own were not changed. For that, call update_operator_state with includeGuests.";
const GUESTS_UNCHANGED =
  "A guest that has a window of its own is still in it. To end those too, call update_operator_state with includeGuests.";

export function hasSingleWindow(record: JsonObject): boolean {
  return SINGLE_WINDOW.some((field) => record[field]);
}

/** Whether the record has a window that is under way or still to come. */
export function hasWindowAhead(record: JsonObject, now: number): boolean {
  return Boolean(record.maintenanceRecurrence) || (parseTime(record.maintenanceEndAt) ?? 0) > now;
}

/** Pulse keeps the scope in every record, so the scope alone shows nothing. */
export function coversDescendants(record: JsonObject, now: number): boolean {
  return record.maintenanceScope === WITH_DESCENDANTS && hasWindowAhead(record, now);
}

export function refuseTwoWindows(record: JsonObject): void {
  if (!record.maintenanceRecurrence || !hasSingleWindow(record)) return;
  throw invalidArguments(
    "Pulse keeps one window for a resource. Give maintenanceRecurrence or the times of a single window, not both.",
  );
}

/** Says whom a change to the window of a host or a group has reached, if the window changed. */
export function describeCoverage(type: string, before: JsonObject, after: JsonObject, now: number): string | undefined {
  const covered = PARENT_TYPES.includes(type) && coversDescendants(before, now);
  const covers = PARENT_TYPES.includes(type) && coversDescendants(after, now);
  const isSameSchedule = SCHEDULE.every((field) => isDeepStrictEqual(before[field], after[field]));
  if (isSameSchedule && covered === covers) return undefined;
  if (covers) return GUESTS_COVERED;
  if (hasWindowAhead(after, now)) return covered ? GUESTS_DROPPED : GUESTS_LEFT_OUT;
  return covered ? GUESTS_RELEASED : GUESTS_UNCHANGED;
}

/** Pulse keeps one window, so a write can take away one that someone has booked for later. */
export function describeLostWindow(before: JsonObject, after: JsonObject, now: number): string | undefined {
  const remedy = "Pulse keeps one window for a resource. previous has the old one, to book it again.";
  if (before.maintenanceRecurrence && !isDeepStrictEqual(before.maintenanceRecurrence, after.maintenanceRecurrence))
    return `The weekly window that was booked is gone. ${remedy}`;
  const start = parseTime(before.maintenanceStartAt);
  if (start === undefined || start <= now || start === parseTime(after.maintenanceStartAt)) return undefined;
  return `The window that was booked for ${isoSeconds(start)} is gone. ${remedy}`;
}
