import type { IncomingMessage } from "node:http";
import { type JsonObject, measureJson } from "../../base/json.ts";
import {
  MAX_MESSAGE_BYTES,
  MAX_OPEN_MEMORY,
  MAX_OPEN_REQUESTS,
  readMessages,
  TOO_LARGE,
  TOO_MANY,
} from "../incoming.ts";
import { type Exchange, refuse, whenEnded } from "./exchange.ts";

/** Reads requests, within limits on the size of each, and on the number and memory of all that are open. */
export class Intake {
  private open = 0;
  private memory = 0;

  /** Returns the messages in a request's body, or the response that refuses the request. */
  async read(request: IncomingMessage, ended: AbortSignal): Promise<Exchange["body"] | Response> {
    let held = 0;
    /** Reserves memory for this request until it ends, unless that would exceed a limit. */
    const hold = (bytes: number): boolean => {
      if (ended.aborted || this.open > MAX_OPEN_REQUESTS || this.memory + bytes > MAX_OPEN_MEMORY) return false;
      held += bytes;
      this.memory += bytes;
      return true;
    };
    this.open++;
    whenEnded({ ended }, () => {
      this.open--;
      this.memory -= held;
    });

    const chunks: Buffer[] = [];
    let bytes = 0;
    let fits = true;
    // A refused body is still read to its end. A client that is cut off while it sends never sees the reason.
    for await (const chunk of request as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      fits &&= bytes <= MAX_MESSAGE_BYTES && hold(chunk.length);
      if (fits) chunks.push(chunk);
    }
    if (bytes > MAX_MESSAGE_BYTES) return refuse(413, TOO_LARGE);
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    if (!fits || !hold(measureJson(text).memory)) return refuse(503, TOO_MANY, { "retry-after": "1" });
    return request.method === "POST" ? messagesOf(text) : undefined;
  }
}

function messagesOf(text: string): JsonObject | JsonObject[] | Response {
  const incoming = readMessages(text);
  const messages: JsonObject[] = [];
  for (const each of [incoming].flat()) {
    if ("refusal" in each) return Response.json(each.refusal, { status: 400 });
    messages.push(each.message);
  }
  return Array.isArray(incoming) ? messages : (messages[0] as JsonObject);
}
