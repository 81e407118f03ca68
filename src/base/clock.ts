/** The one source of time. Every wait, deadline and age is on `monotonic`, which no change of the date can move. */
export class Clock {
  /** Milliseconds since the epoch: for stamps, and for comparing with Pulse's. */
  now(): number {
    return Date.now();
  }

  monotonic(): number {
    return performance.now();
  }

  /** Gives the function that calls it off. */
  after(ms: number, action: () => void): () => void {
    const timer = setTimeout(action, Math.max(0, ms));
    return () => clearTimeout(timer);
  }

  /** Waits until `promise` settles, `ms` pass or one of `signals` aborts. Only the first gives a value. */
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
