// From 6.7, Pulse announces alerts and changes of status, and keeps a list of them from which a gap can be filled.
import * as z from "zod";
import { HOUR, MINUTE } from "../../base/time.ts";
import type { PulseClient } from "../http/client.ts";
import { rowsOf } from "../http/response.ts";
import { withQuery } from "../http/route.ts";
import { findCapability, type Manifest } from "../manifest/manifest.ts";
import { flag, list, part, text } from "../monitoring/lenient.ts";
import type { Coverage } from "./coverage.ts";
import {
  ALERT_FIRED,
  ALERT_RESOLVED,
  CHANGE_KINDS,
  ownEvent,
  type PulseEvent,
  STATUS_CHANGED,
  STREAMED_KINDS,
  timeOf,
} from "./event.ts";

export const CHANGES_CAPABILITY = "list_recent_changes";
/** The most that Pulse gives. It has no paging. */
export const CHANGES_LIMIT = 200;

const CHANGE = z.lazy(() =>
  z.object({
    id: text,
    kind: text,
    resourceId: text,
    resourceName: text,
    resourceType: text,
    from: text,
    to: text,
    observedAt: text,
    occurredAt: text,
    metadata: part({
      changedFields: list(text),
      alert_identifier: text,
      alert_type: text,
      alert_level: text,
      alert_resolution: text,
    }),
  }),
);

/** Changes that are read together. A row is stamped up to `sentWithin` milliseconds before its event is sent. */
export interface ChangeFamily {
  /** The kinds of event, by the kinds of their rows. */
  kinds: Record<string, string>;
  sentWithin: number;
}

/** Each is read by itself, so that the many transitions after a restart of Pulse cannot crowd out the alerts. */
export const CHANGE_FAMILIES: ChangeFamily[] = [
  // An alert's row has the time when its condition began, and Pulse fires it only after a delay that the user sets.
  { kinds: { alert_fired: ALERT_FIRED, alert_resolved: ALERT_RESOLVED }, sentWithin: HOUR },
  // Pulse holds a resource's later changes back for 30 s.
  { kinds: { state_transition: STATUS_CHANGED }, sentWithin: MINUTE },
];

export function announcesChanges(manifest: Manifest | undefined): boolean {
  return Boolean(manifest?.stream?.description.includes(ALERT_FIRED) || findCapability(manifest, CHANGES_CAPABILITY));
}

/** The kinds of event that this Pulse sends by itself. */
export function streamedKinds(manifest: Manifest | undefined): string[] {
  return announcesChanges(manifest) ? [...STREAMED_KINDS, ...CHANGE_KINDS] : STREAMED_KINDS;
}

/** The events that may have been missed, oldest first. Many were delivered already, and `Delivered` knows which. */
export async function recentChanges(
  client: PulseClient,
  { route, timeout }: { route: string; timeout: number },
  { kinds, sentWithin }: ChangeFamily,
  { start, doubtfulSince }: Pick<Coverage, "start" | "doubtfulSince">,
): Promise<{ events: PulseEvent[]; truncated: boolean }> {
  const since = new Date(Math.max(start - 1, doubtfulSince - sentWithin)).toISOString();
  const query = { since, kind: Object.keys(kinds).join(), limit: CHANGES_LIMIT };
  const answer = await client.get(withQuery(route, query), { timeout });
  const rows = rowsOf(answer.changes, "changes").map((row) => CHANGE.parse(row));
  const events = rows.filter(wasAnnounced).flatMap(({ id, metadata, ...change }) => {
    const kind = kinds[change.kind ?? ""];
    const payload = {
      changeId: id,
      ...change,
      alertIdentifier: metadata?.alert_identifier,
      alertType: metadata?.alert_type,
      alertLevel: metadata?.alert_level,
      alertResolution: metadata?.alert_resolution,
    };
    return kind ? [ownEvent(kind, change.observedAt, payload, true)] : [];
  });
  const reachesBeforeGap = events.some((event) => timeOf(event) < doubtfulSince);
  return { events: events.reverse(), truncated: flag.parse(answer.truncated) === true && !reachesBeforeGap };
}

/** Pulse also records a resource's discovery and removal as transitions, and sends no event for those. */
function wasAnnounced({ kind, from, to, metadata }: z.output<typeof CHANGE>): boolean {
  return kind !== "state_transition" || (from !== to && metadata?.changedFields.includes("status") === true);
}
