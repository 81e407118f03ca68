import type { Clock } from "./clock.ts";
import { deferred } from "./deferred.ts";

/** A set of callbacks that are all called when something happens. */
export class Listeners {
  private readonly all = new Set<() => void>();

  /** Returns a function that removes the listener. */
  add(listener: () => void): () => void {
    this.all.add(listener);
    return () => void this.all.delete(listener);
  }

  /** Waits until `isMet` is true at a notification, until `ms` pass, or until one of `signals` aborts. */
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
