import type { JsonObject } from "../base/json.ts";
import type { ActionMode, Manifest } from "../pulse/manifest/manifest.ts";
import type { Answer } from "../runtime/result.ts";

/** Every tool, from the manifest or the adapter's own, is one of these. `ToolRunner` does the rest. */
export interface Tool {
  name: string;
  title: string;
  description: string;
  category: string;
  mode: ActionMode;
  /** All of these are needed. */
  scopes: (string | undefined)[];
  /** Any JSON Schema. */
  inputSchema: JsonObject;
  outputSchema?: JsonObject | undefined;
  pathNames?: string[];
  /** Goes out as `_meta["pulse.capability"]`. */
  meta?: JsonObject | undefined;
  /** Pages this tool's results at a smaller size than `--max-result-bytes`. */
  pageBytes?: number;
  /** Rewrites the arguments before they are validated. */
  adapt?(args: JsonObject): JsonObject;
  /** Reorders a result that has to be paged, so that its first page matters most. */
  arrange?(body: JsonObject): JsonObject;
  run(args: JsonObject, call: Call): Promise<Answer | Confirmation>;
}

/** A write that waits for a yes: what to ask, and what follows. */
export interface Confirmation {
  question: string;
  /** One yes covers every confirmation with the same key. */
  key?: string | undefined;
  proceed(): Promise<Answer>;
}

export interface Call {
  signal: AbortSignal;
  /** Aborts when the client has closed stdin, and waits only for the calls in flight. */
  closing: AbortSignal;
  /** When the client began to wait, not counting the time that its user took to answer. */
  startedAt: number;
  /** Whether a confirmation would be put to the user. */
  willAsk: boolean;
  progress(message: string): void;
  /** Lets the writes behind this one go ahead. */
  endTurn(): void;
}

/** Gives the tools of one subject. Each replaces the manifest's plain tool of that name, or is added. */
export type ToolFamily = (manifest: Manifest) => Tool[];

export function objectSchema(properties: JsonObject, required: string[] = []): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}
