import type { Clock } from "../../base/clock.ts";
import { randomId } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";

const MAX_PER_OWNER = 64;
const MAX_SNAPSHOTS = 4096;
const MAX_MEMORY = 160 * 1024 * 1024;
const MAX_AGE = 10 * MINUTE;

/** Holds every client's results that are being paged, within limits on their number, their memory and their age. */
export class SnapshotPool {
  private readonly held = new Map<string, { value: unknown; memory: number; callOff(): void }>();
  private memory = 0;

  constructor(private readonly clock: Clock) {}

  add(value: unknown, memory: number): string {
    for (const oldest of this.held.keys()) {
      if (this.held.size < MAX_SNAPSHOTS && this.memory + memory <= MAX_MEMORY) break;
      this.drop(oldest);
    }
    const id = randomId();
    this.held.set(id, { value, memory, callOff: this.clock.after(MAX_AGE, () => this.drop(id)) });
    this.memory += memory;
    return id;
  }

  get(id: string): unknown {
    return this.held.get(id)?.value;
  }

  drop(id: string): void {
    const snapshot = this.held.get(id);
    snapshot?.callOff();
    this.memory -= snapshot?.memory ?? 0;
    this.held.delete(id);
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
    if (this.ids.length >= (this.shared ? MAX_SNAPSHOTS : MAX_PER_OWNER)) this.pool.drop(this.ids.shift() as string);
    const id = this.pool.add({ purpose: this.purpose, value }, memory);
    this.ids.push(id);
    return id;
  }

  get(id: string): Value | undefined {
    const snapshot = this.pool.get(id) as { purpose: string; value: Value } | undefined;
    return snapshot?.purpose === this.purpose ? snapshot.value : undefined;
  }
}
