import type { ServerResponse } from "node:http";
import { Listeners } from "../../base/listeners.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { Client } from "../../runtime/client.ts";

/** How long a client with no room may hold back Pulse's stream. */
const PATIENCE = SECOND;

/** The stream on which a client is notified. The SDKs would buffer without end for a full one, and drop with none. */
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
    // A listener that never waits lets the feed go on. Else even this client's own waits would hear nothing.
    const release = feed.state === "idle" ? undefined : feed.listen(this);
    while (!isOver()) await this.changes.until(isOver, runtime.clock, MINUTE, closing);
    release?.();
  }

  private get hasRoom(): boolean {
    const { response } = this;
    return response !== undefined && !response.destroyed && !response.writableNeedDrain;
  }
}
