import * as z from "zod";
import { asObject, type JsonObject } from "../../base/json.ts";
import { list, text, time } from "../monitoring/lenient.ts";

export const FINDING_CREATED = "finding.created";
export const APPROVAL_PENDING = "approval.pending";
export const ACTION_COMPLETED = "action.completed";
export const ACTION_PENDING = "action.pending";
export const ALERT_FIRED = "alert.fired";
export const ALERT_RESOLVED = "alert.resolved";
export const STATUS_CHANGED = "resource.status_changed";
export const STREAM_GAP = "stream.gap";

/** What every Pulse sends. */
export const STREAMED_KINDS = [FINDING_CREATED, APPROVAL_PENDING, ACTION_COMPLETED];
/** What Pulse also sends from 6.7. */
export const CHANGE_KINDS = [ALERT_FIRED, ALERT_RESOLVED, STATUS_CHANGED];

/** The payload of a `stream.gap`. */
export const GAP = z.lazy(() =>
  z.object({
    from: z.string().describe("When the gap began."),
    to: z.string().describe("When it ended."),
    reason: z.enum(["disconnected", "down", "overflow", "skipped", "poll_failed"]),
    unrecovered: z.array(z.string()).describe("The kinds of event that may be lost."),
    notes: z.array(z.string()),
  }),
);

type Gap = z.output<typeof GAP>;
export type GapReason = Gap["reason"];

/** The fields by which a payload says what it is about. Each kind of event has only some of them. */
const REFERENCES = z.lazy(() =>
  z.object({
    findingId: text,
    actionId: text,
    approvalId: text,
    changeId: text,
    alertIdentifier: text,
    resourceId: text,
    resourceName: text,
    targetId: text,
    targetName: text,
    host: text,
    hostId: text,
    relatedIds: list(text),
  }),
);

export interface PulseEvent {
  kind: string;
  /** `{kind, id, at, payload}` as Pulse sent it, or the same shape without `id` for the adapter's own. */
  data: JsonObject;
}

/** Delivers an event to a client. It is given the next event only when its promise has settled. */
export type Outlet = (event: PulseEvent) => Promise<unknown> | undefined;

export function ownEvent(kind: string, at: unknown, payload: JsonObject, recovered = false): PulseEvent {
  return { kind, data: { kind, ...(recovered && { recovered }), at, payload } };
}

export function gapEvent(from: number, to: number, loss: Omit<Gap, "from" | "to">): PulseEvent {
  const [start, end] = [from, Math.max(from, to)].map((moment) => new Date(moment).toISOString());
  return ownEvent(STREAM_GAP, end, { from: start, to: end, ...loss });
}

/** The payload as Pulse sent it. */
export function payloadOf(event: PulseEvent): JsonObject {
  return asObject(event.data.payload);
}

export function referencesOf(event: PulseEvent): z.output<typeof REFERENCES> {
  return REFERENCES.parse(payloadOf(event));
}

/** The id of the resource that an event is about. In an approval, only `targetId` is the canonical id. */
export function subjectOf(event: PulseEvent): string | undefined {
  const { targetId, resourceId } = referencesOf(event);
  return targetId ?? resourceId;
}

export function timeOf(event: PulseEvent): number {
  return time.parse(event.data.at) ?? 0;
}
