import type { Clock } from "../../base/clock.ts";
import { SECOND } from "../../base/time.ts";

/** Pulse buffers this many events for a subscriber, and drops new ones while the buffer is full. */
const PULSE_BUFFER = 64;
const HEARTBEAT_INTERVAL = 15 * SECOND;
/** The heartbeats of more subscribers than this would look like lost events. That only causes a needless gap. */
const MAX_OTHER_SUBSCRIBERS = 32;

/**
 * Watches the ids on one connection for signs of lost events. Not every missing id is a loss, because Pulse also uses
 * up ids on other subscribers' heartbeats.
 */
export class IdWatch {
  private lastId = 0;
  private readonly arrivals: number[] = [];

  constructor(private readonly clock: Clock) {}

  /** Whether events may have been lost before the one with this id. */
  showsLoss(id: number | undefined, behind: boolean): boolean {
    if (id === undefined) return false;
    const now = this.clock.monotonic();
    const missing = this.lastId > 0 ? id - this.lastId - 1 : 0;
    const sinceLast = now - (this.arrivals.at(-1) ?? now);
    const heartbeats = MAX_OTHER_SUBSCRIBERS * (1 + Math.floor(sinceLast / HEARTBEAT_INTERVAL));
    // A full buffer arrives as a burst, and the next id follows by the next heartbeat. So an id that is missing soon
    // after a burst was probably dropped.
    const afterBurst = now - (this.arrivals.at(-PULSE_BUFFER) ?? -Infinity) < 2 * HEARTBEAT_INTERVAL;
    this.lastId = id;
    if (this.arrivals.push(now) > PULSE_BUFFER) this.arrivals.shift();
    const mayHaveOverflowed = behind || afterBurst;
    return missing > (mayHaveOverflowed ? 0 : heartbeats);
  }
}
