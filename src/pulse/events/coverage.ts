import type { Clock } from "../../base/clock.ts";
import { SECOND } from "../../base/time.ts";
import { STAMP_SLACK } from "./delivered.ts";

/** An HTTP date has whole seconds, so a smaller difference between the clocks is noise. */
const CLOCK_TOLERANCE = 2 * SECOND;

/** The stretch of time in which every event is accounted for. It is on Pulse's clock, as Pulse's records are. */
export class Coverage {
  until: number;
  private start: number;
  /** From monotonic time to Pulse's, so that a step of this machine's clock changes nothing. */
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
      // If Pulse's own clock stepped, a missed record may bear either time, so the earlier one counts.
      const shift = this.calibrated ? Math.min(0, change) : change;
      this.start += shift;
      this.until += shift;
    }
    this.calibrated = true;
  }

  extendTo(time: number): void {
    this.until = Math.max(this.until, time);
  }

  /** From when records may belong to events that were missed. Nothing from before the start is news. */
  get doubtfulSince(): number {
    return Math.max(this.start - 1, this.until - STAMP_SLACK);
  }
}
