import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, isJSONRPCRequest, type JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { deferred } from "../base/deferred.ts";
import { asObject, isObject, parseJson, stringifyJson } from "../base/json.ts";
import { type Line, LineSplitter } from "./lines.ts";

const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*${ID}`);
const TRAILING_ID = new RegExp(String.raw`${ID}\s*\}\s*$`);
const SENT = Promise.resolve();

/** JSON-RPC over stdio. Unlike the SDK's, it answers every bad line, and reports the end of its input. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  onerror?: (error: Error) => void;
  /** Settles when the input has ended. */
  readonly ended = deferred();
  private readonly lines = new LineSplitter();
  private draining: Promise<void> | undefined;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    /** Sees each message before the SDK, which gets it only if this gives `false`. */
    private readonly intercept: (message: JSONRPCMessage) => boolean,
  ) {}

  async start(): Promise<void> {
    this.input.on("data", (chunk: Buffer) => {
      for (const line of this.lines.push(chunk)) this.receive(line);
    });
    this.input.on("error", () => this.ended.resolve());
    this.input.on("end", () => {
      this.receive(this.lines.flush());
      this.ended.resolve();
    });
  }

  /** Settles once the client has room for more. */
  send(message: unknown): Promise<void> {
    if (this.output.write(`${stringifyJson(message)}\n`)) return SENT;
    this.draining ??= new Promise((resolve) => {
      this.output.once("drain", () => {
        this.draining = undefined;
        resolve();
      });
    });
    return this.draining;
  }

  pause(): void {
    this.input.pause();
  }

  resume(): void {
    this.input.resume();
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  private receive(line: Line): void {
    if ("oversized" in line) {
      const [, id = "null"] = LEADING_ID.exec(line.oversized.head) ?? TRAILING_ID.exec(line.oversized.tail) ?? [];
      this.refuse(parseJson(id), ErrorCode.InvalidRequest, "The message is over 4 MiB. Send less.");
    } else if (line.text.trim() !== "") {
      this.accept(parseJson(line.text));
    }
  }

  private accept(value: unknown): void {
    const { jsonrpc, id, method, params, result, error } = asObject(value);
    const validId = typeof id === "string" || Number.isSafeInteger(id);
    // The SDK drops, without an answer, what has extra members or odd params.
    const message = (
      validId ? { jsonrpc, id, method, params: params ?? {} } : { jsonrpc, method, params: params ?? {} }
    ) as JSONRPCMessage;
    const oddParams = params != null && (!isObject(params) || params._meta !== undefined);
    if (value === undefined) {
      this.refuse(null, ErrorCode.ParseError, "The line is not JSON. Send one JSON-RPC message a line.");
    } else if (method === undefined && (result !== undefined || error !== undefined)) {
      // An answer is never answered, or two confused peers would go on for ever.
      this.onmessage?.(value as JSONRPCMessage);
    } else if (jsonrpc !== "2.0" || typeof method !== "string" || (id !== undefined && !validId)) {
      this.refuse(validId ? id : null, ErrorCode.InvalidRequest, "That is not a single JSON-RPC 2.0 message.");
    } else if (validId && oddParams && !isJSONRPCRequest(message)) {
      this.refuse(id, ErrorCode.InvalidParams, "params and params._meta must be objects.");
    } else if (!this.intercept(message)) {
      this.onmessage?.(message);
    }
  }

  private refuse(id: unknown, code: number, message: string): void {
    void this.send({ jsonrpc: "2.0", id, error: { code, message } });
  }
}
