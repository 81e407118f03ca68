import type { ServerResponse } from "node:http";
import { Listeners } from "../../base/listeners.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { Client } from "../../runtime/client.ts";

/** How long a client whose stream is full may hold back the reading of Pulse's events. */
const PATIENCE = SECOND;

/**
 * The stream on which a client gets its notifications. Senders wait here for room, because the SDKs buffer without
 * limit when the stream is full, and drop notifications when there is no stream.
 */
export class Outflow {
  private response: ServerResponse | undefined;
  private readonly changes = new Listeners();

  constructor(private readonly client: Client) {}

  open(response: ServerResponse): void {
    this.response = response.on("drain", () => this.changes.notify());
    this.changes.notify();
  }

  cut(): void {
    this.response?.destroy();
  }

  /** Settles when a stream is open and has room, or the client has gone. */
  async room(): Promise<void> {
    const { closing, runtime } = this.client;
    const { feed } = runtime.pulse;
    const isOver = (): boolean => closing.aborted || this.hasRoom;
    if (!isOver()) await this.changes.until(isOver, runtime.clock, PATIENCE, closing);
    if (isOver()) return;
    // The feed stops reading while all its listeners are blocked, and then even this client's `wait_for_events` would
    // hear nothing. Adding a listener that never blocks keeps the feed going.
    const release = feed.state === "idle" ? undefined : feed.listen(this);
    while (!isOver()) await this.changes.until(isOver, runtime.clock, MINUTE, closing);
    release?.();
  }

  private get hasRoom(): boolean {
    const { response } = this;
    return response !== undefined && !response.destroyed && !response.writableNeedDrain;
  }
}
