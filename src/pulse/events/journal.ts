import { jsonBytes } from "../../base/json.ts";
import { Listeners } from "../../base/listeners.ts";
import { randomId } from "../../base/text.ts";
import type { PulseEvent } from "./event.ts";

const MAX_EVENTS = 2000;
const MAX_BYTES = 8 * 1024 * 1024;

/** The latest events, numbered, so that each reader can go on from where it stopped. */
export class Journal {
  readonly growth = new Listeners();
  /** The position of the oldest event still held. */
  start = 0;
  private readonly entries: { event: PulseEvent; bytes: number }[] = [];
  private epoch: string | undefined;
  private bytes = 0;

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
    this.growth.notify();
  }

  /** Empties the journal when nobody listens any more. Earlier cursors become invalid, since events will be missed. */
  close(): void {
    this.start += this.entries.splice(0).length;
    this.bytes = 0;
    this.epoch = undefined;
  }

  at(position: number): PulseEvent | undefined {
    return this.entries[position - this.start]?.event;
  }

  cursorAt(position: number): string {
    this.epoch ??= randomId();
    return `ev_${this.epoch}_${position}`;
  }

  /** `undefined` for a cursor that this journal did not issue. */
  positionOf(cursor: string): number | undefined {
    const [, epoch = "", position] = /^ev_([a-z\d]+)_(\d+)$/.exec(cursor) ?? [];
    return epoch === this.epoch && Number(position) <= this.end ? Number(position) : undefined;
  }
}
