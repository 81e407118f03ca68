import { asObject, asText, type JsonObject } from "../../base/json.ts";
import { parseTime } from "../../base/time.ts";

export const FINDING_CREATED = "finding.created";
export const APPROVAL_PENDING = "approval.pending";
export const ACTION_COMPLETED = "action.completed";
export const ACTION_PENDING = "action.pending";
export const STREAM_GAP = "stream.gap";

export const STREAMED_KINDS = [FINDING_CREATED, APPROVAL_PENDING, ACTION_COMPLETED];

export interface PulseEvent {
  kind: string;
  /** `{kind, id, at, payload}` as Pulse sent it, or the same shape without `id` for the adapter's own. */
  data: JsonObject;
}

/** Takes an event. It gets the next when its promise has settled. */
export type Outlet = (event: PulseEvent) => Promise<unknown> | undefined;

export function ownEvent(kind: string, at: unknown, payload: JsonObject, recovered = false): PulseEvent {
  return { kind, data: { kind, ...(recovered && { recovered }), at, payload } };
}

export function gapEvent(
  from: number,
  to: number,
  loss: { reason: string; unrecovered: string[]; notes: string[] },
): PulseEvent {
  const [start, end] = [from, Math.max(from, to)].map((time) => new Date(time).toISOString());
  return ownEvent(STREAM_GAP, end, { from: start, to: end, ...loss });
}

export function payloadOf(event: PulseEvent): JsonObject {
  return asObject(event.data.payload);
}

/** The id of the resource that an event is about. An approval's `resourceId` is not the canonical one. */
export function subjectOf(event: PulseEvent): string | undefined {
  const payload = payloadOf(event);
  return asText(payload.targetId) ?? asText(payload.resourceId);
}

export function timeOf(event: PulseEvent): number {
  return parseTime(event.data.at) ?? 0;
}
