import { type Failure, invalidArguments } from "../../base/failure.ts";
import { asObject, asText, asTexts, type JsonObject, omit } from "../../base/json.ts";
import { DAY, isoSeconds, parseDuration, parseTime } from "../../base/time.ts";
import {
  hasSingleWindow,
  hasWindowAhead,
  MAINTENANCE,
  refuseTwoWindows,
  SCHEDULE,
  SINGLE_WINDOW,
} from "./maintenance.ts";

/** Fields of a stored record that Pulse writes itself. */
export const SERVER_FIELDS = [
  "canonicalId",
  "setAt",
  "setBy",
  "maintenanceWindowActive",
  "maintenanceActiveStartAt",
  "maintenanceActiveEndAt",
];
const OFFLINE_MODE = "expected_offline";
const MAX_MAINTENANCE = 366 * DAY;

export interface StateChange {
  set: JsonObject;
  clear: string[];
}

/** Reads the arguments of `update_operator_state`, and refuses those that contradict each other. */
export function readChange(args: JsonObject, now: number): StateChange {
  const set = omit(args, ["resourceId", "clear", "maintenanceFor", "includeGuests"]);
  const clear = asTexts(args.clear).flatMap((field) => {
    if (field === "maintenance") return MAINTENANCE;
    // Pulse refuses a window with only a start or only an end, so clearing one clears both.
    return SINGLE_WINDOW.includes(field) ? SINGLE_WINDOW : [field];
  });
  const length = asText(args.maintenanceFor);
  if (length) {
    const duration = parseDuration(length);
    if (!duration || duration < 1000 || duration > MAX_MAINTENANCE) {
      throw invalidArguments(
        'maintenanceFor takes a length of at most 366 days with its unit, such as "90m", "2h" or "1d".',
      );
    }
    if (set.maintenanceEndAt) throw invalidArguments("Give maintenanceFor or maintenanceEndAt, not both.");
    set.maintenanceStartAt ??= isoSeconds(now);
    set.maintenanceEndAt = isoSeconds((parseTime(set.maintenanceStartAt) ?? now) + duration);
  }
  refuseTwoWindows(set);
  const both = clear.find((field) => Object.hasOwn(set, field));
  if (both) throw invalidArguments(`${both} is both set and in clear. Do one or the other.`);
  if (set.monitoringMode && set.intentionallyOffline === (set.monitoringMode !== OFFLINE_MODE)) {
    throw invalidArguments(
      `intentionallyOffline contradicts monitoringMode: it is true exactly for "${OFFLINE_MODE}". Give one of them.`,
    );
  }
  if (Object.keys(set).length + clear.length === 0)
    throw invalidArguments("Give at least one field to change, or clear.");
  return { set, clear };
}

export function endsWindow({ set, clear }: StateChange): boolean {
  return SCHEDULE.some((field) => clear.includes(field)) && !SCHEDULE.some((field) => field in set);
}

/** The whole record to store: `stored` with the change, and every other field as it was. */
export function applyChange(stored: JsonObject, { set, clear }: StateChange, now: number): JsonObject {
  const kept = makeRoomForWindow(omit(stored, [...SERVER_FIELDS, ...clear]), set, now);
  const record: JsonObject = { intentionallyOffline: false, neverAutoRemediate: false, ...kept, ...set };
  if (set.autoRemediationPolicy)
    record.autoRemediationPolicy = mergePolicy(
      asObject(kept.autoRemediationPolicy),
      asObject(set.autoRemediationPolicy),
    );
  if (record.maintenanceEndAt) record.maintenanceStartAt ??= isoSeconds(now);

  // Pulse derives the flag from the mode, or the mode from the flag, so the two must move together.
  if (set.monitoringMode || (clear.includes("monitoringMode") && set.intentionallyOffline === undefined)) {
    record.intentionallyOffline = set.monitoringMode === OFFLINE_MODE;
  } else if (record.monitoringMode && record.intentionallyOffline) {
    record.monitoringMode = OFFLINE_MODE;
  } else if (record.monitoringMode === OFFLINE_MODE) {
    record.monitoringMode = "normal";
  }
  return record;
}

/** Takes out of a record what a new window must not inherit. Moving the end of a window does not make it a new one. */
function makeRoomForWindow(stored: JsonObject, set: JsonObject, now: number): JsonObject {
  if (!hasSingleWindow(set) && !set.maintenanceRecurrence) return stored;
  if (!hasWindowAhead(stored, now)) return omit(stored, [...SINGLE_WINDOW, "maintenanceScope"]);
  // Pulse keeps one kind of window, and only `clear` may erase the other.
  if (stored.maintenanceRecurrence && hasSingleWindow(set))
    throw wouldErase("a weekly window", "maintenanceRecurrence");
  if (hasSingleWindow(stored) && set.maintenanceRecurrence)
    throw wouldErase("a window that has not ended", "maintenanceEndAt");
  return set.maintenanceStartAt || set.maintenanceRecurrence ? omit(stored, ["maintenanceScope"]) : stored;
}

function wouldErase(window: string, field: string): Failure {
  return invalidArguments(
    `This resource has ${window}, and Pulse keeps only one. To replace it, call again with clear: ["${field}"]. Nothing was sent.`,
  );
}

/** The policy only narrows what Patrol may run, so Pulse stores a disabled one as no limits at all. */
function mergePolicy(stored: JsonObject, change: JsonObject): JsonObject {
  const hasLimits = stored.enabled === true || asTexts(stored.capabilityNames).length > 0 || stored.window != null;
  if (change.enabled === false && hasLimits && !change.capabilityNames && !change.window) {
    throw invalidArguments(
      'autoRemediationPolicy {"enabled":false} would lift this resource\'s limits, not stop remediation. To stop it, set neverAutoRemediate to true. To lift the limits, put autoRemediationPolicy in clear. Nothing was sent.',
    );
  }
  const window = change.window ? { ...asObject(stored.window), ...asObject(change.window) } : stored.window;
  const setsFirstLimits = !hasLimits && change.capabilityNames !== undefined;
  return { ...stored, ...(setsFirstLimits && { enabled: true }), ...change, window };
}
