import { jsonBytes } from "../../base/json.ts";
import { randomId } from "../../base/text.ts";
import type { PulseEvent } from "./event.ts";

const MAX_EVENTS = 2000;
const MAX_BYTES = 8 * 1024 * 1024;

/** The latest events, numbered, so that a reader can go on from where it stopped. */
export class Journal {
  private readonly entries: { event: PulseEvent; bytes: number }[] = [];
  private readonly epoch = randomId();
  private bytes = 0;
  private readonly waiting = new Set<() => void>();
  /** The position of the oldest event still held. */
  start = 0;

  /** The position of the next event. */
  get end(): number {
    return this.start + this.entries.length;
  }

  append(event: PulseEvent): void {
    const bytes = jsonBytes(event.data);
    this.entries.push({ event, bytes });
    this.bytes += bytes;
    while (this.entries.length > MAX_EVENTS || this.bytes > MAX_BYTES) {
      this.bytes -= this.entries.shift()?.bytes ?? 0;
      this.start++;
    }
    for (const wake of this.waiting) wake();
  }

  at(position: number): PulseEvent | undefined {
    return this.entries[position - this.start]?.event;
  }

  /** Settles with the next event, after `ms`, or when one of `signals` aborts. */
  growth(ms: number, signals: AbortSignal[]): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiting.delete(wake);
        for (const signal of signals) signal.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.waiting.add(wake);
      for (const signal of signals) signal.addEventListener("abort", wake);
    });
  }

  cursorAt(position: number): string {
    return `ev_${this.epoch}_${position}`;
  }

  /** `undefined` for a cursor that this journal did not issue. */
  positionOf(cursor: string): number | undefined {
    const [, epoch, position] = /^ev_(\w+)_(\d+)$/.exec(cursor) ?? [];
    return epoch === this.epoch && Number(position) <= this.end ? Number(position) : undefined;
  }
}
