import { setMaxListeners } from "node:events";
import type { ClientContext } from "./call-context.ts";
import { Pager } from "./paging/pager.ts";
import { Snapshots } from "./paging/snapshots.ts";
import type { Runtime } from "./runtime.ts";
import { ConsentDesk } from "./writes/consent.ts";
import { SeenNodes } from "./writes/seen-nodes.ts";

/** The state of one MCP client, or of one command. No other client may use any of it. */
export class Client implements ClientContext {
  readonly consent: ConsentDesk;
  readonly nodes = new SeenNodes();
  readonly pager: Pager;
  readonly closing: AbortSignal;
  private readonly closer = new AbortController();
  private isListening = false;

  /**
   * A `shared` client stands for many callers that cannot be told apart. It remembers no consent, because one caller's
   * yes must not cover another's write.
   */
  constructor(
    readonly runtime: Runtime,
    readonly shared = false,
  ) {
    this.closing = this.closer.signal;
    setMaxListeners(0, this.closing);
    this.consent = new ConsentDesk(runtime.settings.confirm, !shared, runtime.clock);
    this.pager = new Pager(this.newSnapshots());
  }

  newSnapshots<Value>(): Snapshots<Value> {
    const snapshots = new Snapshots<Value>(this.runtime.snapshots, this.shared);
    this.onClose(() => snapshots.clear());
    return snapshots;
  }

  listen(): boolean {
    if (this.isListening || this.closing.aborted) return false;
    this.isListening = true;
    this.onClose(this.runtime.pulse.feed.listen(this));
    return true;
  }

  onClose(release: () => void): void {
    if (this.closing.aborted) release();
    else this.closing.addEventListener("abort", release);
  }

  close(): void {
    this.closer.abort();
    this.consent.dropAll();
  }
}
