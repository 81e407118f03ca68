import { randomId } from "../base/text.ts";
import { MINUTE } from "../base/time.ts";

const MAX_SNAPSHOTS = 64;
const MAX_BYTES = 64 * 1024 * 1024;
const MAX_AGE = 10 * MINUTE;

/** Holds results that are being paged, within limits on their number, their JSON size and their age. */
export class Snapshots<Value> {
  private readonly held = new Map<string, { value: Value; bytes: number; timer: NodeJS.Timeout }>();
  private bytes = 0;

  add(value: Value, bytes: number): string {
    for (const oldest of this.held.keys()) {
      if (this.held.size < MAX_SNAPSHOTS && this.bytes + bytes <= MAX_BYTES) break;
      this.drop(oldest);
    }
    const id = randomId();
    this.held.set(id, { value, bytes, timer: setTimeout(() => this.drop(id), MAX_AGE).unref() });
    this.bytes += bytes;
    return id;
  }

  get(id: string): Value | undefined {
    return this.held.get(id)?.value;
  }

  private drop(id: string): void {
    const snapshot = this.held.get(id);
    clearTimeout(snapshot?.timer);
    this.bytes -= snapshot?.bytes ?? 0;
    this.held.delete(id);
  }
}
