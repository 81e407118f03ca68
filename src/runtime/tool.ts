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

/** All but a `read` is queued and audited. `mixed` only tries something out, and `confirm` needs the user's yes. */
export type Risk = "read" | "mixed" | "write" | "confirm";

/** A tool has no state: all that it works with comes in its `Call`. The pipeline does what tools have in common. */
export interface Tool<
  Input extends z.ZodObject = z.ZodObject,
  Plan = unknown,
  Output extends z.ZodObject = z.ZodObject,
> {
  name: string;
  title?: string;
  description: string;
  /** The capabilities without which Pulse does not offer this tool's work. With none, it is always there. */
  buildsOn: string[];
  /** By default, the category of the first of `buildsOn`. */
  toolset?: string;
  risk: Risk;
  /** All of these are needed. By default, those of `buildsOn`. */
  scopes?: Needed[];
  input: Input;
  /**
   * The fields of a successful result of one of the adapter's own tools. They are promised to stay. This gives
   * `run` its type, the tests their check and the docs their reference. It is not listed, to keep `tools/list` small.
   */
  output?: Output;
  /** The capability that this tool is, if it is one. */
  capability?: Capability;
  /** Pulse's own description of the result, which is listed without its constraints. */
  outputSchema?: JsonObject | undefined;
  /** Arguments that are taken, and mean nothing. */
  drops?: string[];
  /** Pages this tool's results at a smaller size than `--max-result-bytes`. */
  pageBytes?: number;
  /** The page that draws its answer's `viewData`. */
  view?: ViewName;
  /** Reorders a result that has to be paged, so that its first page matters most. */
  arrange?(body: JsonObject): JsonObject;
  /** For the risk `confirm`: what exactly would be done. By default, the question shows the arguments. */
  propose?(args: z.output<Input>, call: Call): Promise<Proposal<Plan> | AnswerFor<Output>>;
  /** After a no: undoes what `propose` left in Pulse. Gives fields for the refusal. */
  withdraw?(plan: Plan, call: Call): Promise<JsonObject>;
  run(args: z.output<Input>, call: Call, plan: Plan): Promise<AnswerFor<Output>>;
}

type AnswerFor<Output extends z.ZodObject> = AnswerOrFailure<NoInfer<z.output<Output>>>;

export interface Proposal<Plan> {
  /** `undefined` where this call needs no yes after all. */
  question: string | undefined;
  /** What a yes is bound to, as plain data. `run` gets it back. */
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
  /** Monotonic: when the client made the call. */
  arrivedAt: number;
  /** Monotonic: since when the client has waited, not counting the time that its user took to answer. */
  startedAt: number;
  /** The most bytes that a result may have, or 0 for no limit. */
  budget: number;
  /** Whether a question would be put to the user. */
  willAsk: boolean;
  progress(message: string): void;
  /** The only way for a write to leave: it is on record first, and no cache outlives it. */
  write(request: WriteRequest, options?: Omit<CallOptions, "signal">): Promise<Reply>;
  /** Lets the writes behind this one go ahead before it has ended. */
  endTurn(): void;
}

/** Types the arguments of `run` from `input`, and the body of its successful answer from `output`. */
export function defineTool<Input extends z.ZodObject, Plan = undefined, Output extends z.ZodObject = z.ZodObject>(
  tool: Tool<Input, Plan, Output>,
): Tool {
  return tool as Tool;
}
