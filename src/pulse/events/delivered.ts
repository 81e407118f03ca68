import { RecentMap } from "../../base/recent-map.ts";
import { SECOND } from "../../base/time.ts";
import { ACTION_COMPLETED, FINDING_CREATED, type PulseEvent, referencesOf, timeOf } from "./event.ts";

/** An event is stamped a little after the record that it tells of. */
export const STAMP_SLACK = 5 * SECOND;

/** Remembers recent findings and actions, so that the stream and a recovery never both deliver one. */
export class Delivered {
  private readonly seen = new RecentMap<{ at: number; recovered: boolean }>(5000);

  /** Records the event, and says whether to deliver it. An event that Pulse itself sends twice is delivered twice. */
  admit(event: PulseEvent, now: number): boolean {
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
}

/** Only the kinds that can be recovered have a key. */
function keyOf(event: PulseEvent): string | undefined {
  if (event.kind !== FINDING_CREATED && event.kind !== ACTION_COMPLETED) return undefined;
  const { findingId, actionId } = referencesOf(event);
  const id = event.kind === FINDING_CREATED ? findingId : actionId;
  return id && `${event.kind} ${id.slice(0, 200)}`;
}
