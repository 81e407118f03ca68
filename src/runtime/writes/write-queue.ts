import type { Clock } from "../../base/clock.ts";
import { deferred } from "../../base/deferred.ts";
import { cancelled, Failure } from "../../base/failure.ts";
import { SECOND } from "../../base/time.ts";

export interface Turn {
  /** Settles when every earlier turn has ended. Rejects if that takes too long, or the call is cancelled. */
  start: Promise<void>;
  end(): void;
}

/** Lets writes out one at a time, in the order in which they took a turn. */
export class WriteQueue {
  private last: Promise<true> = Promise.resolve(true);
  private readonly sent = new Set<Promise<unknown>>();

  constructor(
    private readonly clock: Clock,
    private readonly maxWait: number,
  ) {}

  /** Settles when every turn that has been taken has ended. */
  idle(): Promise<unknown> {
    return this.last;
  }

  /** Like `idle`, but also waits for Pulse's answers. An execution ends its turn long before it is answered. */
  async finished(): Promise<void> {
    await this.last;
    await Promise.allSettled(this.sent);
  }

  track<Reply>(write: Promise<Reply>): Promise<Reply> {
    this.sent.add(write);
    return write.finally(() => this.sent.delete(write));
  }

  take(signal: AbortSignal): Turn {
    const earlier = this.last;
    const ended = deferred<true>();
    this.last = earlier.then(() => ended.promise);
    const start = this.clock.within(earlier, this.maxWait, signal).then((inTime) => {
      if (signal.aborted) throw cancelled();
      if (inTime) return;
      const message = `Earlier writes held this one up for ${this.maxWait / SECOND} s, so nothing was sent. See how those ended, then try again or raise --timeout.`;
      throw new Failure("timeout", message);
    });
    return { start, end: () => ended.resolve(true) };
  }
}
