import type { IncomingMessage } from "node:http";
import { type JsonObject, measureJson } from "../../base/json.ts";
import {
  isTakenAtLimit,
  MAX_MESSAGE_BYTES,
  MAX_OPEN_MEMORY,
  MAX_OPEN_REQUESTS,
  readMessages,
  TOO_LARGE,
  TOO_MANY,
} from "../incoming.ts";
import { type Exchange, refuse, whenEnded } from "./exchange.ts";

interface Limits {
  requests: number;
  memory: number;
}

const LIMITS: Limits = { requests: MAX_OPEN_REQUESTS, memory: MAX_OPEN_MEMORY };
/**
 * Only its body shows whether a request is a cancellation or an answer, which are taken even at the limits. So bodies
 * are read within these wider ones.
 */
const WITH_RESERVE: Limits = { requests: 2 * MAX_OPEN_REQUESTS, memory: 1.5 * MAX_OPEN_MEMORY };

/** Reads requests, within limits on the size of each, and on the number and memory of all that are open. */
export class Intake {
  private open = 0;
  private memory = 0;

  constructor(private readonly questionMemory: { readonly bytes: number }) {}

  /** Returns the messages in a request's body, or the response that refuses the request. */
  async read(request: IncomingMessage, ended: AbortSignal): Promise<Exchange["body"] | Response> {
    let held = 0;
    /** Sets the memory that this request holds until it ends, unless that would exceed the reserve. */
    const hold = (bytes: number): boolean => {
      if (ended.aborted || !this.isWithin(WITH_RESERVE, bytes - held)) return false;
      this.memory += bytes - held;
      held = bytes;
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
      fits &&= bytes <= MAX_MESSAGE_BYTES && hold(bytes);
      if (fits) chunks.push(chunk);
    }
    if (bytes > MAX_MESSAGE_BYTES) return refuse(413, TOO_LARGE);
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    if (!fits || !hold(bytes + measureJson(text).memory)) return tooMany();
    const body = request.method === "POST" ? messagesOf(text) : undefined;
    if (body instanceof Response) return body;
    const isAlwaysTaken = body ? [body].flat().every(isTakenAtLimit) : request.method === "DELETE";
    return isAlwaysTaken || this.isWithin(LIMITS) ? body : tooMany();
  }

  private isWithin({ requests, memory }: Limits, moreMemory = 0): boolean {
    return this.open <= requests && this.memory + this.questionMemory.bytes + moreMemory <= memory;
  }
}

function tooMany(): Response {
  return refuse(503, TOO_MANY, { "retry-after": "1" });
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
