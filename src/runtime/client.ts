import { setMaxListeners } from "node:events";
import type { ClientContext } from "./call-context.ts";
import { Pager } from "./paging/pager.ts";
import { Snapshots } from "./paging/snapshots.ts";
import type { Runtime } from "./runtime.ts";
import { ConsentDesk } from "./writes/consent.ts";
import { SeenNodes } from "./writes/seen-nodes.ts";

/**
 * The state of one MCP client, or of one command. Some clients open a new session for every call, and get a new one of
 * these each time. So whatever must hold from one call to the next rests on the `Runtime`. Only consent does not.
 */
export class Client implements ClientContext {
  readonly consent: ConsentDesk;
  readonly nodes: SeenNodes;
  readonly pager: Pager;
  readonly closing: AbortSignal;
  hasWaited = false;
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
    this.consent = new ConsentDesk(runtime.settings, !shared, runtime.clock);
    this.nodes = new SeenNodes(runtime.nodes);
    this.pager = new Pager(this.newSnapshots("results"));
  }

  newSnapshots<Value>(purpose: "results" | "resources"): Snapshots<Value> {
    return new Snapshots<Value>(this.runtime.snapshots, purpose, this.shared);
  }

  listen(): void {
    if (this.isListening || this.closing.aborted) return;
    this.isListening = true;
    const { feed } = this.runtime.pulse;
    const leave = feed.listen(this);
    this.onClose(() => {
      feed.linger();
      leave();
    });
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
