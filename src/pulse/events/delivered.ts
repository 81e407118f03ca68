import { asText } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { SECOND } from "../../base/time.ts";
import { ACTION_COMPLETED, FINDING_CREATED, type PulseEvent, payloadOf, timeOf } from "./event.ts";

/** An event is stamped a little after the record that it tells of. */
export const STAMP_SLACK = 5 * SECOND;

/** Remembers recent findings and actions, so that the stream and a recovery never both deliver one. */
export class Delivered {
  private readonly seen = new RecentMap<{ at: number; recovered: boolean }>(5000);

  /** Records the event, and says whether it is new. Pulse's own repeats always are. */
  admit(event: PulseEvent, now: number): boolean {
    const key = keyOf(event);
    if (!key) return true;
    const recovered = event.data.recovered === true;
    const earlier = this.seen.get(key);
    // A finding can be raised again under its old id; then it is later than the last delivery.
    const repeat =
      earlier !== undefined && (recovered || earlier.recovered) && timeOf(event) <= earlier.at + STAMP_SLACK;
    if (!repeat || !recovered) this.seen.set(key, { at: Math.max(now, timeOf(event)), recovered });
    return !repeat;
  }
}

function keyOf(event: PulseEvent): string | undefined {
  const { findingId, actionId } = payloadOf(event);
  const id = asText(
    event.kind === FINDING_CREATED ? findingId : event.kind === ACTION_COMPLETED ? actionId : undefined,
  );
  return id && `${event.kind} ${id.slice(0, 200)}`;
}
