// What a tool may see of the `Runtime` and of the `Client` that calls it. Both of those hold tools, so a tool
// depends on these narrow interfaces and not on the classes.
import type { Settings } from "./settings.ts";
import type { SeenNodes } from "./writes/seen-nodes.ts";

export interface RuntimeContext {
  readonly settings: Settings;
  readonly catalogue: {
    readonly listed: ReadonlyMap<string, unknown>;
    readonly hidden: ReadonlyMap<string, { reason: string }>;
    readonly warnings: readonly string[];
  };
}

export interface ClientContext {
  readonly nodes: SeenNodes;
  /** Whether this client stands for many callers that cannot be told apart. */
  readonly shared: boolean;
  /** Aborts when the client will send no more. Waits and questions then end, but other calls are still answered. */
  readonly closing: AbortSignal;
  /** Whether the client has had the answer to a wait for events. */
  hasWaited: boolean;
  /**
   * Keeps the event journal filling until some minutes after the client is gone, so that nothing is missed between two
   * waits, even if the second comes in another session.
   */
  listen(): void;
}
