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

/** The snapshots of one client. It can read only its own. */
export class Snapshots<Value> {
  private readonly ids: string[] = [];

  /** A `shared` owner stands for many clients, so it may fill the whole pool. */
  constructor(
    private readonly pool: SnapshotPool,
    private readonly shared = false,
  ) {}

  add(value: Value, memory: number): string {
    if (this.ids.length >= (this.shared ? MAX_SNAPSHOTS : MAX_PER_OWNER)) this.pool.drop(this.ids.shift() as string);
    const id = this.pool.add(value, memory);
    this.ids.push(id);
    return id;
  }

  get(id: string): Value | undefined {
    return this.ids.includes(id) ? (this.pool.get(id) as Value | undefined) : undefined;
  }

  clear(): void {
    for (const id of this.ids.splice(0)) this.pool.drop(id);
  }
}
