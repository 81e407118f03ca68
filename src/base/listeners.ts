import type { Clock } from "./clock.ts";
import { deferred } from "./deferred.ts";

/** Those who want to hear when something happens. */
export class Listeners {
  private readonly all = new Set<() => void>();

  /** Gives the function that removes the listener. */
  add(listener: () => void): () => void {
    this.all.add(listener);
    return () => void this.all.delete(listener);
  }

  /** Waits for a notice at which `isMet` holds, for `ms` at most, or until one of `signals` aborts. */
  async until(isMet: () => boolean, clock: Clock, ms: number, ...signals: AbortSignal[]): Promise<void> {
    const met = deferred();
    const stop = this.add(() => isMet() && met.resolve());
    await clock.within(met.promise, ms, ...signals);
    stop();
  }

  notify(): void {
    for (const listener of this.all) listener();
  }
}
