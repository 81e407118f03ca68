// JSON-RPC over stdio. The SDKs' own transports are not used, because they stop or stay silent on a bad line, do not
// take batches, have no limits, and do not say when the input has ended and every request is answered.

import type { Readable, Writable } from "node:stream";
import { deferred } from "../../base/deferred.ts";
import { asObject, type JsonObject, measureJson, stringifyJson } from "../../base/json.ts";
import {
  cancelledBy,
  type Incoming,
  isRequest,
  isTakenAtLimit,
  MAX_OPEN_MEMORY,
  MAX_OPEN_REQUESTS,
  refusal,
  STILL_OPEN,
  TOO_MANY,
} from "../incoming.ts";
import { INTERNAL_ERROR, INVALID_REQUEST } from "../rpc-error.ts";
import { type Line, LineSplitter, readLine } from "./lines.ts";

const MAX_BATCH = 100;
/** When this much output is waiting to be read, the client's input is paused until it has caught up. */
const MAX_UNREAD_BYTES = 1024 * 1024;
/** The one revision that has batches. */
const BATCH_REVISION = "2025-03-26";

interface Batch {
  answers: unknown[];
  awaited: number;
}

export class StdioTransport {
  /** Settles when the input has ended. */
  readonly ended = deferred();
  private readonly lines = new LineSplitter();
  private readonly open = new Map<unknown, { memory: number; batch: Batch | undefined }>();
  private deliver: Receive | undefined;
  private openMemory = 0;
  private takesBatches = false;
  private draining: Promise<void> | undefined;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly questionMemory: { readonly bytes: number },
  ) {}

  start(deliver: Receive): void {
    this.deliver = deliver;
    this.input.on("data", (chunk: Buffer) => {
      for (const line of this.lines.push(chunk)) this.receive(line);
    });
    this.input.on("error", () => this.ended.resolve());
    this.input.on("end", () => {
      this.receive(this.lines.flush());
      this.ended.resolve();
    });
  }

  /** A notification settles once the client has room for more. */
  async send(message: JsonObject): Promise<void> {
    if ("method" in message) return this.write(message);
    this.settle(message.id, message);
  }

  /** Settles when every request has been answered or cancelled. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      if (this.open.size === 0) resolve();
    });
  }

  private receive(line: Line): void {
    if ("text" in line && line.text.trim() === "") return;
    const incoming = readLine(line);
    const memory = "text" in line ? measureJson(line.text).memory : 0;
    if (!Array.isArray(incoming)) {
      this.accept(incoming, memory, undefined);
    } else if (this.takesBatches && incoming.length <= MAX_BATCH) {
      // The extra count keeps the batch open until all its messages have been accepted. `answer` then takes it back.
      const batch = { answers: [], awaited: 1 };
      for (const each of incoming) this.accept(each, memory / incoming.length, batch);
      this.answer(undefined, batch);
    } else {
      const rule = `A batch needs revision ${BATCH_REVISION}, and may have ${MAX_BATCH} messages. Send one message a line.`;
      this.accept(refusal(null, INVALID_REQUEST, rule), 0, undefined);
    }
  }

  private accept(incoming: Incoming, memory: number, batch: Batch | undefined): void {
    const checked = "message" in incoming ? (this.objection(incoming.message, memory) ?? incoming) : incoming;
    if ("refusal" in checked) {
      if (batch) batch.answers.push(checked.refusal);
      else void this.write(checked.refusal);
      return;
    }
    const { message } = checked;
    const params = asObject(message.params);
    if (message.method === "initialize") this.takesBatches = params.protocolVersion === BATCH_REVISION;
    this.settle(cancelledBy(message), undefined);
    if (isRequest(message)) {
      if (batch) batch.awaited++;
      this.open.set(message.id, { memory, batch });
      this.openMemory += memory;
    }
    this.deliver?.(message);
  }

  /** Returns a refusal if a request cannot be taken now. */
  private objection(message: JsonObject, memory: number): Incoming | undefined {
    const { id } = message;
    if (!isRequest(message)) return undefined;
    if (this.open.has(id)) return refusal(id, INVALID_REQUEST, STILL_OPEN);
    const held = this.openMemory + this.questionMemory.bytes;
    const hasRoom = this.open.size < MAX_OPEN_REQUESTS && held + memory <= MAX_OPEN_MEMORY;
    return hasRoom || isTakenAtLimit(message) ? undefined : refusal(id, INTERNAL_ERROR, TOO_MANY);
  }

  private settle(id: unknown, answer: unknown): void {
    const request = this.open.get(id);
    if (!request) return;
    this.open.delete(id);
    this.openMemory -= request.memory;
    this.answer(answer, request.batch);
    if (this.open.size === 0) this.onIdle?.();
  }

  private answer(answer: unknown, batch: Batch | undefined): void {
    if (!batch) {
      if (answer) void this.write(answer);
      return;
    }
    if (answer) batch.answers.push(answer);
    batch.awaited--;
    if (batch.awaited === 0 && batch.answers.length > 0) void this.write(batch.answers);
  }

  private write(message: unknown): Promise<void> | undefined {
    const text = `${stringifyJson(message)}\n`;
    // Text that has to wait is queued as a Buffer, which is held outside the JavaScript heap.
    if (this.output.write(this.draining ? Buffer.from(text) : text)) return undefined;
    if (this.output.writableLength > MAX_UNREAD_BYTES) this.input.pause();
    this.draining ??= new Promise((resolve) => {
      this.output.once("drain", () => {
        this.draining = undefined;
        this.input.resume();
        resolve();
      });
    });
    return this.draining;
  }
}

/** Sends a message down the pipe. A notification settles once the client has room for more. */
export type Send = (message: JsonObject) => Promise<void>;

/** Hands a message to the SDK that serves it. */
export type Receive = (message: JsonObject) => void;
