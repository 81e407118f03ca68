/** The one source of time. Every wait, deadline and age is on `monotonic`, which no change of the date can move. */
export class Clock {
  /** Milliseconds since the epoch. Use it only for timestamps, and for comparing with the times that Pulse gives. */
  now(): number {
    return Date.now();
  }

  monotonic(): number {
    return performance.now();
  }

  /** Runs `action` after `ms`. Returns a function that cancels it. */
  after(ms: number, action: () => void): () => void {
    const timer = setTimeout(action, Math.max(0, ms));
    return () => clearTimeout(timer);
  }

  /** Waits for `promise`. Returns `undefined` if `ms` pass first, or if one of `signals` aborts. */
  within<T>(promise: Promise<T>, ms: number, ...signals: (AbortSignal | undefined)[]): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        stop();
        resolve(undefined);
      };
      const stop = (): void => {
        callOff();
        for (const signal of signals) signal?.removeEventListener("abort", giveUp);
      };
      const callOff = this.after(signals.some((signal) => signal?.aborted) ? 0 : ms, giveUp);
      for (const signal of signals) signal?.addEventListener("abort", giveUp);
      promise.then(resolve, reject).finally(stop);
    });
  }

  /** Ends early, without an error, when `signal` aborts. */
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    await this.within(new Promise(() => {}), ms, signal);
  }
}
