import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { JSONRPCMessage, JSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import { asObject, type JsonObject } from "../base/json.ts";
import type { Ask } from "../tools/consent.ts";
import type { Handler } from "./handlers.ts";
import { toRpcError } from "./rpc-error.ts";
import type { StdioTransport } from "./stdio.ts";

/** With this many requests unanswered, stdin is not read until some are. */
const MAX_IN_FLIGHT = 1024;

/**
 * Runs the requests that the adapter has a handler for. The SDK's dispatch would parse each message four
 * times with zod, copy every result, and ignore the cancellation of id 0.
 */
export class Requests {
  inFlight = 0;
  private readonly cancellers = new Map<unknown, AbortController>();
  private readonly closing = new AbortController();
  /** The SDK works a few microtasks late. A call must not start before it knows whether the client can ask. */
  private sdkDone: Promise<unknown> = Promise.resolve();
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly transport: StdioTransport,
    private readonly handlers: Map<string, Handler>,
    private readonly askUnless: (aborted: AbortSignal[]) => Ask | undefined,
  ) {
    setMaxListeners(MAX_IN_FLIGHT, this.closing.signal);
  }

  /** Gives `false` for a message that is left to the SDK. */
  take(message: JSONRPCMessage): boolean {
    const { id, method, params = {} } = message as Partial<JSONRPCRequest>;
    if (method === "notifications/cancelled") this.cancellers.get(params.requestId)?.abort();
    const handler = id === undefined ? undefined : this.handlers.get(String(method));
    if (handler) void this.answer(id, handler, params);
    else this.sdkDone = nextTurn();
    return handler !== undefined;
  }

  /** Ends waits and questions, and settles when every request has its answer. */
  async close(): Promise<void> {
    if (this.inFlight > 0) {
      this.closing.abort();
      await new Promise<void>((resolve) => {
        this.onIdle = resolve;
      });
    }
    await this.sdkDone;
  }

  private async answer(id: unknown, handler: Handler, params: JsonObject): Promise<void> {
    const canceller = new AbortController();
    const { signal } = canceller;
    this.cancellers.set(id, canceller);
    if (++this.inFlight === MAX_IN_FLIGHT) this.transport.pause();
    const { progressToken } = asObject(params._meta);
    let steps = 0;
    const progress = (message: string): void => {
      if (progressToken === undefined || signal.aborted) return;
      void this.transport.send({
        jsonrpc: "2.0",
        method: "notifications/progress",
        params: { progressToken, progress: ++steps, message },
      });
    };
    await this.sdkDone;
    const closing = this.closing.signal;
    const reply = await handler(params, { signal, closing, progress, ask: this.askUnless([signal, closing]) }).then(
      (result) => ({ jsonrpc: "2.0", id, result }),
      (error) => ({ jsonrpc: "2.0", id, error: toRpcError(error) }),
    );
    this.cancellers.delete(id);
    if (!signal.aborted) await this.transport.send(reply);
    if (this.inFlight-- === MAX_IN_FLIGHT) this.transport.resume();
    if (this.inFlight === 0) this.onIdle?.();
  }
}
