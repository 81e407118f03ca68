import type { Clock } from "../base/clock.ts";
import { cancelled } from "../base/failure.ts";
import { HOUR } from "../base/time.ts";

/** One read that several calls wait for. It stops when the last of them is cancelled. */
export class SharedRead<Value extends object> {
  value: Value | undefined;
  /** It failed or was stopped, so a new call needs a new one. */
  spent = false;
  private readonly stop = new AbortController();
  private readonly reading: Promise<Value>;
  private waiting = 0;

  constructor(
    read: (signal: AbortSignal) => Promise<Value>,
    private readonly clock: Clock,
  ) {
    this.reading = read(this.stop.signal);
    this.reading.then(
      (value) => {
        this.value = value;
      },
      () => {
        this.spent = true;
      },
    );
  }

  async wait(signal: AbortSignal | undefined): Promise<Value> {
    this.waiting++;
    // The read has its own deadline.
    const value = await this.clock.within(this.reading, HOUR, signal).finally(() => this.waiting--);
    if (value) return value;
    if (this.waiting === 0 && !this.value) {
      this.spent = true;
      this.stop.abort();
    }
    throw cancelled();
  }
}
