import { deferred } from "../base/deferred.ts";

export interface Turn {
  /** Settles when every earlier turn has ended. */
  start: Promise<unknown>;
  end(): void;
}

/** Lets writes out one at a time, in the order in which they took a turn. */
export class WriteQueue {
  private last: Promise<unknown> = Promise.resolve();

  take(): Turn {
    const start = this.last;
    const ended = deferred();
    this.last = start.then(() => ended.promise);
    return { start, end: ended.resolve };
  }
}
