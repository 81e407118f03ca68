import type { Clock } from "../../base/clock.ts";
import { SECOND } from "../../base/time.ts";
import { STAMP_SLACK } from "./delivered.ts";

/** An HTTP date has whole seconds, so a smaller difference between the clocks is noise. */
const CLOCK_TOLERANCE = 2 * SECOND;

/** The stretch of time in which every event is accounted for. It is on Pulse's clock, as Pulse's records are. */
export class Coverage {
  until: number;
  /** When listening began. */
  start: number;
  /** Converts monotonic time to Pulse's time, so that a change of this machine's date has no effect. */
  private offset: number;
  private calibrated = false;

  constructor(private readonly clock: Clock) {
    this.offset = clock.now() - clock.monotonic();
    this.start = this.now();
    this.until = this.start;
  }

  now(): number {
    return Math.ceil(this.clock.monotonic() + this.offset);
  }

  setClock(serverTime: number): void {
    const change = serverTime - this.now();
    if (Math.abs(change) > CLOCK_TOLERANCE) {
      this.offset += change;
      // If Pulse's clock has jumped, a missed record may be stamped with the old time or the new, so the earlier is
      // used.
      const shift = this.calibrated ? Math.min(0, change) : change;
      this.start += shift;
      this.until += shift;
    }
    this.calibrated = true;
  }

  extendTo(time: number): void {
    this.until = Math.max(this.until, time);
  }

  /** Records from this time on may belong to events that were missed. It is never before listening began. */
  get doubtfulSince(): number {
    return Math.max(this.start - 1, this.until - STAMP_SLACK);
  }
}
