import { LRUCache, type Perf } from "lru-cache";
import type { Clock } from "./clock.ts";

/** A map that keeps the `capacity` entries that were used last, each for at most `maxAge` milliseconds. */
export class RecentMap<Value extends {}> extends LRUCache<string, Value> {
  constructor(capacity: number, lifetime?: { clock: Clock; maxAge: number }) {
    // `max` would allocate room for every entry at start-up.
    super({ maxSize: capacity, sizeCalculation: () => 1, ...(lifetime && expiring(lifetime.clock, lifetime.maxAge)) });
  }
}

/** The options that make a cache's entries expire by the program's clock. */
export function expiring(clock: Clock, maxAge: number): { ttl: number; ttlResolution: 0; perf: Perf } {
  // The library would keep for ever an entry that was stored at time 0.
  return { ttl: maxAge, ttlResolution: 0, perf: { now: () => clock.monotonic() + 1 } };
}

/** Shares one load between callers for as long as `cache` keeps it. A failed load is not kept. */
export function cached<Value>(
  cache: RecentMap<Promise<Value>>,
  key: string,
  load: () => Promise<Value>,
): Promise<Value> {
  let loading = cache.get(key);
  if (!loading) {
    loading = load();
    cache.set(key, loading);
    loading.catch(() => cache.delete(key));
  }
  return loading;
}
