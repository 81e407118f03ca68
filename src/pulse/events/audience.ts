import { deferred } from "../../base/deferred.ts";
import { Listeners } from "../../base/listeners.ts";
import { type Outlet, type PulseEvent, STREAM_GAP } from "./event.ts";
import { Journal } from "./journal.ts";

interface Reader {
  outlet: Outlet | undefined;
  /** Events for this reader alone, which it gets before it continues in the journal. */
  first: PulseEvent[];
  position: number;
  /** When this reader had last received every event. A gap is reported from then. */
  upToDateAt: number;
  busy: boolean;
}

/**
 * Hands each event to every client that listens. The stream goes at the pace of the fastest client, so a slow
 * client that is alone holds it back. A client that is slower than another may fall so far behind that its events
 * have left the journal. It then gets a gap.
 */
export class Audience {
  readonly journal = new Journal();
  private readonly byClient = new Map<object, Set<Reader>>();
  private readonly progress = new Listeners();

  constructor(
    private readonly now: () => number,
    private readonly gapSince: (time: number) => PulseEvent,
  ) {}

  get isEmpty(): boolean {
    return this.byClient.size === 0;
  }

  /** Adds a reader, and returns a function that removes it. A client with no outlet reads the journal itself. */
  join(client: object, outlet: Outlet | undefined, first: PulseEvent[]): () => void {
    const reader = { outlet, first, position: this.journal.end, upToDateAt: this.now(), busy: false };
    const readers = this.byClient.get(client) ?? new Set();
    this.byClient.set(client, readers.add(reader));
    void this.serve(reader);
    this.progress.notify();
    return () => {
      reader.outlet = undefined;
      if (readers.delete(reader) && readers.size === 0) this.byClient.delete(client);
      this.progress.notify();
    };
  }

  /** Sends an event to one client only, ahead of what it has yet to read in the journal. */
  interject(client: object, event: PulseEvent): void {
    for (const reader of this.byClient.get(client) ?? []) {
      if (reader.outlet) reader.first.push(event);
      void this.serve(reader);
    }
  }

  /** Settles when some client has taken the event. */
  async publish(event: PulseEvent): Promise<void> {
    this.journal.append(event);
    for (const readers of this.byClient.values()) for (const reader of readers) void this.serve(reader);
    while (!this.isEmpty && !this.hasIdleClient()) {
      const moved = deferred();
      const stop = this.progress.add(moved.resolve);
      await moved.promise;
      stop();
    }
  }

  private hasIdleClient(): boolean {
    for (const readers of this.byClient.values()) if (![...readers].some(({ busy }) => busy)) return true;
    return false;
  }

  private async serve(reader: Reader): Promise<void> {
    if (reader.busy || !reader.outlet) return;
    reader.busy = true;
    for (let event = this.next(reader); event && reader.outlet; event = this.next(reader))
      await this.deliver(reader, reader.outlet, event);
    reader.busy = false;
    reader.upToDateAt = this.now();
    this.progress.notify();
  }

  /** If an outlet fails on an event, only that outlet loses it, and it is sent a gap instead. */
  private async deliver(reader: Reader, outlet: Outlet, event: PulseEvent): Promise<void> {
    try {
      await outlet(event);
    } catch {
      if (event.kind !== STREAM_GAP) reader.first.push(this.gapSince(reader.upToDateAt));
    }
  }

  private next(reader: Reader): PulseEvent | undefined {
    const { journal } = this;
    if (reader.first.length > 0) return reader.first.shift();
    if (reader.position >= journal.start)
      return reader.position < journal.end ? journal.at(reader.position++) : undefined;
    reader.position = journal.start;
    return this.gapSince(reader.upToDateAt);
  }
}
