import { randomUUID } from "node:crypto";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Caller } from "../../runtime/call.ts";
import type { Client } from "../../runtime/client.ts";
import { type Exchange, refuse } from "../http/exchange.ts";
import { Outflow } from "../http/outflow.ts";
import { cancelledBy, isRequest, STILL_OPEN } from "../incoming.ts";

/** The status with which the SDK refuses a second stream. */
const STREAM_IS_OPEN = 409;

/** How a request learns what became of the HTTP response that carries its answer. */
export type Delivery = Pick<Caller, "signal" | "delivered">;

interface OpenRequest {
  /** Whether the request has an HTTP response to itself, outside a batch. */
  isAlone: boolean;
  /** Aborted when nobody can receive the answer any more. */
  lost: AbortController;
  delivered: Promise<boolean>;
}

/** One client's session over HTTP. It extends the SDK's transport so that no notification is lost in silence. */
export class Session extends WebStandardStreamableHTTPServerTransport {
  private readonly outflow: Outflow;
  private readonly open = new Map<unknown, OpenRequest>();
  private firstNotifiedAt: number | undefined;

  constructor(readonly client: Client) {
    super({ sessionIdGenerator: randomUUID });
    this.outflow = new Outflow(client);
    client.onClose(() => this.closeStandaloneSSEStream());
  }

  /** A notification that belongs to no request waits until the client's stream has room for it. */
  override async send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    const isResponse = !("method" in message);
    if (isResponse) {
      this.open.delete(message.id);
    } else if (options?.relatedRequestId === undefined) {
      await this.outflow.room();
      this.firstNotifiedAt ??= this.client.runtime.clock.monotonic();
    }
    return super.send(message, options);
  }

  async answer(exchange: Exchange): Promise<Response> {
    const { request, body } = exchange;
    if (request.method === "GET") return this.openStream(exchange);
    const messages = [body ?? []].flat();
    const ids = messages.filter(isRequest).map(({ id }) => id);
    // If two open requests had the same id, the SDK would give one of them the other's answer.
    if (ids.some((id) => this.open.has(id))) return refuse(400, STILL_OPEN);
    for (const id of ids) this.open.set(id, openRequest(exchange, ids.length === 1));
    const answer = await this.handleRequest(request, { parsedBody: body });
    if (answer.ok) {
      for (const message of messages) this.abandon(cancelledBy(message) as RequestId);
    } else {
      for (const id of ids) this.open.delete(id);
    }
    return answer;
  }

  deliveryOf(id: RequestId): Delivery {
    const request = this.open.get(id);
    if (!request) return { signal: AbortSignal.abort(), delivered: Promise.resolve(false) };
    return { signal: request.lost.signal, delivered: request.delivered };
  }

  /** The responses of the open requests end in good order here, but without their answers. */
  override async close(): Promise<void> {
    for (const { lost } of this.open.values()) lost.abort();
    await super.close();
  }

  /** A new stream replaces the previous one, which may have broken without the server noticing. */
  private async openStream({ request, response }: Exchange): Promise<Response> {
    const { client, firstNotifiedAt } = this;
    let answer = await this.handleRequest(request);
    // The SDK looks for an open stream last, so a request that is refused for any other reason cuts nothing.
    if (answer.status === STREAM_IS_OPEN) {
      this.outflow.cut();
      this.closeStandaloneSSEStream();
      answer = await this.handleRequest(request);
    }
    if (!answer.ok) return answer;
    const note = "This client's stream broke, perhaps with events on their way. Read the current state.";
    const { pulse, clock } = client.runtime;
    if (firstNotifiedAt !== undefined) pulse.feed.tellOfGap(client, clock.monotonic() - firstNotifiedAt, note);
    this.outflow.open(response);
    return answer;
  }

  /**
   * The SDK keeps a request and its HTTP response open until the request is answered, but never answers a cancelled
   * one. This answers it, so that both are released.
   */
  private abandon(id: RequestId): void {
    const request = this.open.get(id);
    if (!request) return;
    request.lost.abort();
    if (request.isAlone) this.closeSSEStream(id);
    this.send({ jsonrpc: "2.0", id, error: { code: -32800, message: "The request was cancelled." } }).catch(() => {});
  }
}

/**
 * MCP does not count a dropped connection as a cancellation, since a server may let its client resume the stream. This
 * one does not, so the answer is lost for good and the call should end.
 */
function openRequest(exchange: Exchange, isAlone: boolean): OpenRequest {
  const lost = new AbortController();
  const delivered = exchange.delivered.then((isWhole) => {
    if (!isWhole) lost.abort();
    return !lost.signal.aborted;
  });
  return { isAlone, lost, delivered };
}
