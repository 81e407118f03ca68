import { SECOND } from "../../base/time.ts";
import { STAMP_SLACK } from "./delivered.ts";

/** An HTTP date has whole seconds, so a smaller difference between the clocks is noise. */
const CLOCK_TOLERANCE = 2 * SECOND;

/** The stretch of time in which every event is accounted for. It is on Pulse's clock, as Pulse's records are. */
export class Coverage {
  private skew = 0;
  private start = Date.now();
  until = this.start;

  now(): number {
    return Date.now() + this.skew;
  }

  setClock(serverTime: number): void {
    const measured = serverTime - Date.now();
    const change = (Math.abs(measured) > CLOCK_TOLERANCE ? measured : 0) - this.skew;
    if (Math.abs(change) <= CLOCK_TOLERANCE) return;
    this.start += change;
    this.until += change;
    this.skew += change;
  }

  extendTo(time: number): void {
    this.until = Math.max(this.until, time);
  }

  /** From when records may belong to events that were missed. Nothing from before the start is news. */
  get doubtfulSince(): number {
    return Math.max(this.start, this.until - STAMP_SLACK);
  }
}
