// Which reads a write or an event makes out of date. The inventory of a large fleet costs many requests, so it is kept
// where it cannot have changed. Each entry is the start of the paths of some routes.
import {
  ALERT_FIRED,
  ALERT_RESOLVED,
  APPROVAL_PENDING,
  FINDING_CREATED,
  STATUS_CHANGED,
} from "../../pulse/events/event.ts";

const CONTEXT_READS = ["/api/agent/"];
const FINDING_READS = ["/api/ai/patrol/findings", ...CONTEXT_READS];
export const ALERT_READS = [
  "/api/ai/patrol/attention",
  "/api/alerts/active",
  "/api/alerts/history",
  "/api/alerts/delivery-diagnosis",
  "/api/state/summary",
  "/api/resources/timeline",
];
/** For a write or an event that is not named here, which includes any that Pulse adds later. */
const EVERYTHING = [""];

const BY_WRITE: [path: RegExp, reads: string[]][] = [
  [/^\/api\/ai\/patrol\/attention\/[^/]+\/(un)?(acknowledge|suppress)$/, ALERT_READS],
  [/^\/api\/ai\/patrol\/(acknowledge|snooze|dismiss|resolve)$/, FINDING_READS],
  // Muting a resource closes its alerts and its findings.
  [/^\/api\/resources\/[^/]+\/operator-state$/, [...ALERT_READS, ...FINDING_READS]],
  [/^\/api\/actions\/(plan|[^/]+\/decision)$/, CONTEXT_READS],
  // These only try a connection, or look for servers.
  [/^\/api\/(config\/nodes\/(test-config|[^/]+\/test)|discover)(\?|$)/, []],
];

const BY_EVENT = new Map([
  [FINDING_CREATED, FINDING_READS],
  [APPROVAL_PENDING, CONTEXT_READS],
  [ALERT_FIRED, ALERT_READS],
  [ALERT_RESOLVED, ALERT_READS],
  // Of the inventory, only the resource's own row is read again.
  [STATUS_CHANGED, ["/api/resources/timeline", ...CONTEXT_READS]],
]);

export function outdatedByWrite(path: string): string[] {
  return [path, ...(BY_WRITE.find(([pattern]) => pattern.test(path))?.[1] ?? EVERYTHING)];
}

export function outdatedByEvent(kind: string): string[] {
  return BY_EVENT.get(kind) ?? EVERYTHING;
}
