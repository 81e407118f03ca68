import type { ServerResponse } from "node:http";
import { type JsonObject, restoreNumbers } from "../../base/json.ts";
import { refusal } from "../incoming.ts";

/** The JSON-RPC error code that both SDKs use when their transport refuses a request. */
const REFUSED = -32000;
const utf8 = new TextDecoder();

/** A request that has passed the gate, as the web-standard `Request` that both SDKs take. */
export interface Exchange {
  request: Request;
  /** The body of a POST. A list is a batch. */
  body: JsonObject | JsonObject[] | undefined;
  response: ServerResponse;
  /** Aborts when the response has ended, or its client has gone. */
  ended: AbortSignal;
  /** Settles when the response has ended: `true` if all of it was handed to the network. */
  delivered: Promise<boolean>;
}

/** Serves the clients of one SDK. */
export interface Endpoint {
  answer(exchange: Exchange): Promise<Response>;
  /** Ends every stream, wait and question. Other calls are still answered. */
  close(): void;
}

export function refuse(status: number, message: string, headers: Record<string, string> = {}): Response {
  return Response.json(refusal(null, REFUSED, message).refusal, { status, headers });
}

/** Call this before anything is awaited, or the response may have closed already. */
export function deliveryOf(response: ServerResponse): Promise<boolean> {
  return new Promise((resolve) => {
    // A response also finishes when its connection is destroyed with the last bytes still unsent.
    const { socket } = response.req;
    response.on("finish", () => resolve(!socket.destroyed));
    response.on("close", () => resolve(false));
  });
}

export function whenEnded({ ended }: Pick<Exchange, "ended">, action: () => void): void {
  if (ended.aborted) action();
  else ended.addEventListener("abort", action);
}

/**
 * Copies an SDK's answer to the HTTP response, and settles when all of it has been handed to the socket. The SDKs
 * serialise with JSON.stringify, which leaves exact numbers as marked strings, so those are restored here.
 */
export async function relay(answer: Response, exchange: Pick<Exchange, "response" | "ended">): Promise<void> {
  const { response } = exchange;
  response.statusCode = answer.status;
  for (const [name, value] of answer.headers) response.setHeader(name, value);
  if (!answer.body || answer.headers.get("content-type") !== "text/event-stream")
    return void response.end(restoreNumbers(await answer.text()));
  response.flushHeaders();
  const frames = answer.body.getReader();
  whenEnded(exchange, () => frames.cancel().catch(() => {}));
  // An SDK's stream has no backpressure. Frames are therefore moved to the response at once, where `Outflow` can see
  // how many are waiting.
  for (let frame = await frames.read(); !frame.done; frame = await frames.read())
    response.write(Buffer.from(restoreNumbers(utf8.decode(frame.value))));
  response.end();
}
