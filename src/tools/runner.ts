import { cancelled, Failure, invalidArguments, toFailure } from "../base/failure.ts";
import { isObject, type JsonObject, omit, parseJson } from "../base/json.ts";
import { clip, nearest } from "../base/text.ts";
import { SECOND, within } from "../base/time.ts";
import type { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import { expiredCursor, isPageCursor, type Pager } from "../runtime/pager.ts";
import { type Answer, answerOfFailure, type ToolResult } from "../runtime/result.ts";
import type { AuditLog, WriteAttempt } from "./audit-log.ts";
import type { Ask, ConsentDesk } from "./consent.ts";
import type { ListedTool } from "./listed-tool.ts";
import type { Call, Tool } from "./tool.ts";
import type { Toolbox } from "./toolbox.ts";
import { WriteQueue } from "./write-queue.ts";

/** What the caller, an MCP client or the command line, brings to a call. */
export interface Caller extends Pick<Call, "signal" | "closing" | "progress"> {
  ask: Ask | undefined;
}

interface RunnerOptions {
  live: LiveManifest;
  toolbox: Toolbox;
  pager: Pager;
  consent: ConsentDesk;
  audit: AuditLog | undefined;
  budget: number;
}

/** The one path of every call: allowlist, validation, order, consent, audit, errors and the size budget. */
export class ToolRunner {
  private readonly queue = new WriteQueue();

  constructor(private readonly options: RunnerOptions) {}

  /** Throws only `unknown_tool`. Every other failure is a result. */
  async call(name: string, raw: unknown, caller: Caller): Promise<ToolResult> {
    const { live, toolbox, pager, audit, budget } = this.options;
    const startedAt = Date.now();
    if (!live.manifest && !toolbox.listed.has(name)) await within(live.load(), 5 * SECOND);
    const listed = toolbox.listed.get(name);
    const tool = listed?.tool ?? toolbox.hidden.get(name)?.tool;

    let attempt: WriteAttempt | undefined;
    let answer: Answer;
    try {
      const given = readArguments(raw);
      if (isPageCursor(given.cursor)) return pager.resume(name, given.cursor);
      if (tool && tool.mode !== "read") {
        // Until they are valid, any value may be a secret under a misspelt name.
        const names = Object.keys(given).map((key) => [key, "[not logged]"]);
        attempt = {
          time: new Date().toISOString(),
          tool: name,
          arguments: Object.fromEntries(names),
          consent: "not_needed",
        };
        audit?.begin(attempt);
      }
      if (!listed) throw this.refusal(name);
      const args = listed.accept(withoutBlankCursor(given, listed));
      if (attempt) attempt.arguments = args;
      answer = await this.run(listed.tool, args, caller, startedAt, attempt);
    } catch (error) {
      answer = answerOfFailure(toFailure(error));
    }
    if (attempt) audit?.finish(attempt, answer);
    if (!listed && answer.body.error === "unknown_tool") throw this.refusal(name);
    return pager.fit(name, answer, Math.min(budget, tool?.pageBytes ?? budget), tool?.arrange);
  }

  private async run(
    tool: Tool,
    args: JsonObject,
    { signal, closing, progress, ask }: Caller,
    startedAt: number,
    attempt: WriteAttempt | undefined,
  ): Promise<Answer> {
    const { consent } = this.options;
    let turn = attempt && this.queue.take();
    const call: Call = {
      signal,
      closing,
      progress,
      startedAt,
      willAsk: ask !== undefined && consent.mode !== "off",
      endTurn: () => turn?.end(),
    };
    try {
      if (turn) await turn.start;
      if (call.signal.aborted) throw cancelled();
      const step = await tool.run(args, call);
      if (!("question" in step)) return step;

      const standing = consent.standing(step, ask !== undefined);
      if (attempt) attempt.consent = standing ?? "not_confirmed";
      if (!standing) {
        // A pending question holds up no other write; a yes joins the back of the queue.
        call.endTurn();
        await consent.obtain(step, ask);
        if (attempt) attempt.consent = "confirmed";
        call.startedAt = Date.now();
        turn = this.queue.take();
        await turn.start;
        // Only now, or a write that the same yes covers could overtake this one.
        consent.remember(step);
      }
      return await step.proceed();
    } finally {
      call.endTurn();
    }
  }

  private refusal(name: string): Failure {
    const { live, toolbox } = this.options;
    if (!live.manifest) {
      return (
        live.failure ??
        new Failure("timeout", "Pulse has not sent its manifest yet. Try again; pulse_status has details.")
      );
    }
    const meant = nearest(name, [...toolbox.listed.keys()]);
    const hint = meant ? `Did you mean ${meant}?` : "pulse_status says which tools are left out, and why.";
    return toolbox.hidden.get(name)?.failure ?? new Failure("unknown_tool", `Unknown tool: ${clip(name, 64)}. ${hint}`);
  }
}

function readArguments(raw: unknown): JsonObject {
  const args = typeof raw === "string" ? parseJson(raw.trim() || "{}") : (raw ?? {});
  if (!isObject(args)) throw invalidArguments('The arguments must be a JSON object, such as {"resourceId":"…"}.');
  return args;
}

function withoutBlankCursor(args: JsonObject, listed: ListedTool): JsonObject {
  if (!Object.hasOwn(args, "cursor") || listed.takesCursor) return args;
  if (args.cursor !== null && args.cursor !== "") throw expiredCursor();
  return omit(args, ["cursor"]);
}
