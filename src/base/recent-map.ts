import type { Clock } from "./clock.ts";

/** A map that keeps its `capacity` newest entries, each for at most `maxAge` milliseconds. */
export class RecentMap<Value> {
  private readonly entries = new Map<string, { value: Value; storedAt: number }>();
  // All evictions share one iterator, because a new one would walk over every deleted slot again.
  private oldest: Iterator<string> | undefined;

  constructor(
    private readonly capacity: number,
    private readonly lifetime?: { clock: Clock; maxAge: number },
  ) {}

  get(key: string): Value | undefined {
    const entry = this.entries.get(key);
    return entry && this.now() - entry.storedAt <= (this.lifetime?.maxAge ?? 0) ? entry.value : undefined;
  }

  set(key: string, value: Value): void {
    this.delete(key);
    this.entries.set(key, { value, storedAt: this.now() });
    if (this.entries.size <= this.capacity) return;
    this.oldest ??= this.entries.keys();
    this.entries.delete(this.oldest.next().value);
  }

  delete(key: string): void {
    if (this.entries.delete(key)) this.oldest = undefined;
  }

  clear(): void {
    this.entries.clear();
    this.oldest = undefined;
  }

  private now(): number {
    return this.lifetime?.clock.monotonic() ?? 0;
  }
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
