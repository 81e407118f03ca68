import { LRUCache } from "lru-cache";
import type { Clock } from "../../base/clock.ts";
import { expiring } from "../../base/recent-map.ts";
import { randomId } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";

const MAX_PER_OWNER = 64;
const MAX_SNAPSHOTS = 4096;
const MAX_MEMORY = 160 * 1024 * 1024;
const MAX_AGE = 10 * MINUTE;

/** Holds every client's results that are being paged, within limits on their number, their memory and their age. */
export class SnapshotPool extends LRUCache<string, { purpose: string; value: unknown }> {
  constructor(clock: Clock) {
    super({ max: MAX_SNAPSHOTS, maxSize: MAX_MEMORY, ttlAutopurge: true, ...expiring(clock, MAX_AGE) });
  }
}

/**
 * The snapshots that one client adds for one purpose. Any client that has the id can read them, and they outlast the
 * client, because some open a new session for every call. An id cannot be guessed.
 */
export class Snapshots<Value> {
  /** The ids that this client has added. Its oldest make room for its newest, so that it cannot crowd out others. */
  private readonly ids: string[] = [];

  /** `purpose` keeps values of different types apart. A `shared` owner stands for many clients, so it may fill the pool. */
  constructor(
    private readonly pool: SnapshotPool,
    private readonly purpose = "results",
    private readonly shared = false,
  ) {}

  add(value: Value, memory: number): string {
    if (this.ids.length >= (this.shared ? MAX_SNAPSHOTS : MAX_PER_OWNER)) this.pool.delete(this.ids.shift() as string);
    const id = randomId();
    // The pool would not keep a snapshot that is larger than itself, and its cursor would be dead from the start.
    this.pool.set(id, { purpose: this.purpose, value }, { size: Math.min(Math.ceil(memory) || 1, MAX_MEMORY) });
    this.ids.push(id);
    return id;
  }

  get(id: string): Value | undefined {
    const snapshot = this.pool.get(id);
    return snapshot?.purpose === this.purpose ? (snapshot.value as Value) : undefined;
  }
}
