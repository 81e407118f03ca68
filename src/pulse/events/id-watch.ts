import type { Clock } from "../../base/clock.ts";
import { SECOND } from "../../base/time.ts";

/** Pulse keeps this many events for a subscriber, and drops what comes while they are there. */
const PULSE_BUFFER = 64;
const HEARTBEAT_INTERVAL = 15 * SECOND;
/** More subscribers than this would be taken for a loss, which costs only a needless gap. */
const MAX_OTHER_SUBSCRIBERS = 32;

/** Tells a loss from the ids that other subscribers' heartbeats use up, on one connection. */
export class IdWatch {
  private lastId = 0;
  private readonly arrivals: number[] = [];

  constructor(private readonly clock: Clock) {}

  /** Whether events may have been lost before the one with this id. */
  showsLoss(id: number | undefined, behind: boolean): boolean {
    if (id === undefined) return false;
    const now = this.clock.monotonic();
    const missing = this.lastId > 0 ? id - this.lastId - 1 : 0;
    const heartbeats =
      MAX_OTHER_SUBSCRIBERS * (1 + Math.floor((now - (this.arrivals.at(-1) ?? now)) / HEARTBEAT_INTERVAL));
    // What was in a full buffer arrives at once, and the next id comes with a heartbeat at the latest.
    const afterBurst = now - (this.arrivals.at(-PULSE_BUFFER) ?? -Infinity) < 2 * HEARTBEAT_INTERVAL;
    this.lastId = id;
    if (this.arrivals.push(now) > PULSE_BUFFER) this.arrivals.shift();
    return missing > (behind || afterBurst ? 0 : heartbeats);
  }
}
