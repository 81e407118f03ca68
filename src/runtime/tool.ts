import type * as z from "zod";
import type { Clock } from "../base/clock.ts";
import type { JsonObject } from "../base/json.ts";
import type { CallOptions, WriteRequest } from "../pulse/http/client.ts";
import type { Reply } from "../pulse/http/response.ts";
import type { Capability } from "../pulse/manifest/manifest.ts";
import type { Needed } from "../pulse/manifest/scopes.ts";
import type { ClientContext, RuntimeContext } from "./call-context.ts";
import type { Pulse } from "./pulse.ts";
import type { AnswerOrFailure } from "./result.ts";
import type { ViewName } from "./views.ts";

/**
 * Every call other than a `read` is queued and audited. A `mixed` call only tries something out, such as a
 * connection. A `confirm` call is put to the user first, if the client can ask.
 */
export type Risk = "read" | "mixed" | "write" | "confirm";

/** A tool has no state: all that it works with comes in its `Call`. The pipeline does what tools have in common. */
export interface Tool<
  Input extends z.ZodObject = z.ZodObject,
  Plan = unknown,
  Output extends OutputSchema = OutputSchema,
> {
  name: string;
  title?: string;
  description: string;
  /** The capabilities that Pulse must offer for this tool to be listed. With none, the tool is always listed. */
  buildsOn: string[];
  /** By default, the category of the first of `buildsOn`. */
  toolset?: string;
  risk: Risk;
  /**
   * Whether a call with these arguments does something that cannot be taken back, such as a deletion. It is put to the
   * user whatever the tool's `risk`, and is refused if nobody can be asked.
   */
  needsYes?: ((args: z.output<Input>) => boolean) | undefined;
  /**
   * The tool itself makes sure that one plan takes effect only once, so `run` may be called again with the same plan
   * to learn what became of it.
   */
  runsOnce?: boolean;
  /** The token needs all of these scopes. By default, they are the scopes of the capabilities in `buildsOn`. */
  scopes?: Needed[];
  /** These fewer scopes are enough for some of its calls, and so for listing it. `run` refuses the other calls. */
  listedWith?: Needed[];
  input: Input;
  /**
   * The fields of a successful result of one of the adapter's own tools. They are promised to stay. This gives
   * `run` its type, the tests their check and the docs their reference. It is not listed, to keep `tools/list` small.
   */
  output?: Output;
  /** Set if the tool stands for a capability in Pulse's manifest. */
  capability?: Capability;
  /** Pulse's own description of the result, which is listed without its constraints. */
  outputSchema?: JsonObject | undefined;
  /** Asks a client that holds tools back until its model searches for them, as Claude Code does, to load this at once. */
  alwaysLoad?: boolean;
  /** Arguments that are accepted and then ignored. */
  drops?: string[];
  /** Pages this tool's results at a smaller size than `--max-result-bytes`. */
  pageBytes?: number;
  /** The page that draws its answer's `viewData`. */
  view?: ViewName;
  /** Reorders a result that has to be paged, so that its first page matters most. */
  arrange?(body: JsonObject): JsonObject;
  /**
   * For a call that is put to the user: works out exactly what would be done, and the question to ask. Without it,
   * the question shows the arguments.
   */
  propose?(args: z.output<Input>, call: Call): Promise<Proposal<Plan> | AnswerFor<Output>>;
  /** Undoes what `propose` left in Pulse, after the user has said no. Returns fields to add to the error. */
  withdraw?(plan: Plan, call: Call): Promise<JsonObject>;
  run(args: z.output<Input>, call: Call, plan: Plan): Promise<AnswerFor<Output>>;
}

/**
 * Serving never uses an output schema, and building one takes time and memory. So a tool that is loaded at every
 * start wraps its own in `z.lazy`.
 */
type OutputSchema = z.ZodObject | z.ZodLazy<z.ZodObject>;

type AnswerFor<Output extends OutputSchema> = AnswerOrFailure<NoInfer<z.output<Output>>>;

export interface Proposal<Plan> {
  /** The question for the user, or `undefined` if this call turns out to need no confirmation. */
  question: string | undefined;
  /** What the user is agreeing to, as plain data. It is passed to `run`. */
  plan: Plan;
  /** One yes covers every proposal with the same key. */
  key?: string | undefined;
}

export interface Call {
  runtime: RuntimeContext;
  pulse: Pulse;
  client: ClientContext;
  clock: Clock;
  signal: AbortSignal;
  /** When the client made the call, on the monotonic clock. */
  arrivedAt: number;
  /** When the client began to wait, on the monotonic clock. It starts again after the user has answered a question. */
  startedAt: number;
  /** The most bytes that a result may have, or 0 for no limit. */
  budget: number;
  /** Whether a question would be put to the user. */
  willAsk: boolean;
  progress(message: string): void;
  /** The only way to send a write. It records the write in the audit log first, and clears the fleet's caches. */
  write(request: WriteRequest, options?: Omit<CallOptions, "signal">): Promise<Reply>;
  /** Call this before changing a file of the user's. Like `write`, it throws unless the change is sure to be on record. */
  beginLocalWrite(): void;
  /** Names the action that this call is about, for its line in the audit log, however the call ends. */
  noteActionId(actionId: string): void;
  /** For a call that writes several resources: puts one of them, with its result so far, into that line. */
  noteResource(resourceId: string, result: string): void;
  /** Lets the writes behind this one go ahead before it has ended. */
  endTurn(): void;
}

/** Whether any call of this tool is put to the user. `setup` turns on the client's own prompt for these tools. */
export function mayAsk({ risk, needsYes }: Tool): boolean {
  return risk === "confirm" || needsYes !== undefined;
}

/** Types the arguments of `run` from `input`, and the body of its successful answer from `output`. */
export function defineTool<Input extends z.ZodObject, Plan = undefined, Output extends OutputSchema = OutputSchema>(
  tool: Tool<Input, Plan, Output>,
): Tool {
  return tool as Tool;
}
