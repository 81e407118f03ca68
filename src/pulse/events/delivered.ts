import { RecentMap } from "../../base/recent-map.ts";
import { parseTime, SECOND } from "../../base/time.ts";
import {
  ACTION_COMPLETED,
  CHANGE_KINDS,
  FINDING_CREATED,
  type PulseEvent,
  payloadOf,
  referencesOf,
  timeOf,
} from "./event.ts";

/** An event is stamped a little after the record that it tells of. */
export const STAMP_SLACK = 5 * SECOND;

/** Remembers recent findings, actions and changes, so that the stream and a recovery never both deliver one. */
export class Delivered {
  private readonly seen = new RecentMap<{ at: number; recovered: boolean }>(5000);
  private readonly changeIds = new RecentMap<true>(5000);
  /** When the last change that was delivered of each alert, and of each resource's status, was observed. */
  private readonly lastChanges = new RecentMap<number>(5000);

  /** Records the event, and says whether to deliver it. An event that Pulse itself sends twice is delivered twice. */
  admit(event: PulseEvent, now: number): boolean {
    if (CHANGE_KINDS.includes(event.kind)) return this.admitChange(event);
    const key = keyOf(event);
    if (!key) return true;
    const recovered = event.data.recovered === true;
    const earlier = this.seen.get(key);
    // A finding can be raised again under its old id. It is then stamped later than the last delivery.
    const isSameOccurrence = earlier !== undefined && timeOf(event) <= earlier.at + STAMP_SLACK;
    const repeat = isSameOccurrence && (recovered || earlier.recovered);
    if (!repeat || !recovered) this.seen.set(key, { at: Math.max(now, timeOf(event)), recovered });
    return !repeat;
  }

  private admitChange(event: PulseEvent): boolean {
    const { changeId, alertIdentifier, resourceId = "" } = referencesOf(event);
    if (!changeId) return true;
    const [id, topic] = [changeId.slice(0, 200), (alertIdentifier ?? resourceId).slice(0, 500)];
    const observedAt = parseTime(payloadOf(event).observedAt) ?? timeOf(event);
    // Pulse lists the changes that it merged into one event. Told after that event, they would leave a wrong last state.
    const isOvertaken = event.data.recovered === true && observedAt < (this.lastChanges.get(topic) ?? 0);
    if (this.changeIds.get(id) || isOvertaken) return false;
    this.changeIds.set(id, true);
    this.lastChanges.set(topic, observedAt);
    return true;
  }
}

function keyOf(event: PulseEvent): string | undefined {
  if (event.kind !== FINDING_CREATED && event.kind !== ACTION_COMPLETED) return undefined;
  const { findingId, actionId } = referencesOf(event);
  const id = event.kind === FINDING_CREATED ? findingId : actionId;
  return id && `${event.kind} ${id.slice(0, 200)}`;
}
