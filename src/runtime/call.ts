import { cancelled } from "../base/failure.ts";
import { clip } from "../base/text.ts";
import type { Client } from "./client.ts";
import type { Answer, ToolResult } from "./result.ts";
import { budgetFor } from "./settings.ts";
import type { Call, Tool } from "./tool.ts";
import type { WriteAttempt } from "./writes/audit-log.ts";
import type { Turn } from "./writes/write-queue.ts";

/** What is known about the MCP client, or the command, that makes a call. */
export interface Caller {
  /** The name that the client gave for itself. */
  name?: string | undefined;
  /** Whether it can put a question to its user. */
  canAsk: boolean;
  /** Whether it shows a tool's view beside the result. */
  showsViews?: boolean;
  /**
   * Aborts when the call is cancelled, or the connection that would carry its answer has dropped. It says nothing once
   * the call has returned, since an SDK may abort it after a good answer too.
   */
  signal: AbortSignal;
  /**
   * Settles after the call has returned, or as soon as its connection drops: `true` if the whole answer was handed to
   * the network. It never rejects. Only calls over HTTP have it, because a pipe that breaks takes its client with it.
   */
  delivered?: Promise<boolean> | undefined;
  progress(message: string): void;
}

/** Makes the `Call` that a tool runs with. Its `write` works only if the call has a turn in the write queue. */
export function openCall(
  client: Client,
  caller: Caller,
  arrivedAt: number,
  writing?: { attempt: WriteAttempt; turn: Turn },
): Call {
  const { runtime } = client;
  const { pulse, clock, settings } = runtime;
  const { signal, progress } = caller;
  const beginWrite = (): void => {
    if (!writing) throw new Error("a read tool tried to write");
    if (signal.aborted) throw cancelled();
    writing.attempt.leave();
  };
  return {
    runtime,
    pulse,
    client,
    clock,
    signal,
    progress,
    arrivedAt,
    startedAt: clock.monotonic(),
    budget: budgetFor(settings, caller.name),
    willAsk: caller.canAsk && settings.confirm !== "off",
    endTurn: () => writing?.turn.end(),
    noteActionId(actionId) {
      if (writing) writing.attempt.actionId = actionId;
    },
    noteResource(resourceId, result) {
      if (writing) writing.attempt.resources = { ...writing.attempt.resources, [resourceId]: result };
    },
    beginLocalWrite: beginWrite,
    async write(request, options) {
      beginWrite();
      pulse.fleet.forgetAfterWrite(request.path);
      try {
        return await pulse.writes.track(pulse.http.write(request, { ...options, signal }));
      } finally {
        pulse.fleet.forgetAfterWrite(request.path);
      }
    },
  };
}

/** Ends a call: writes its line in the audit log, and cuts its answer to the budget. */
export function conclude(
  client: Client,
  tool: Pick<Tool, "name" | "pageBytes" | "arrange">,
  answer: Answer,
  caller: Caller,
  attempt?: WriteAttempt,
): ToolResult {
  const { body, failed } = answer;
  const errorCode = typeof body.error === "string" ? clip(body.error, 100) : "error";
  const result = failed ? errorCode : "ok";
  attempt?.finish(result, { outcome: body.outcome });
  const budget = budgetFor(client.runtime.settings, caller.name);
  const fitted = client.pager.fit(tool.name, answer, Math.min(budget, tool.pageBytes ?? budget), tool.arrange);
  const { onDelivered } = answer;
  if (onDelivered) whenDelivered(caller, () => onDelivered(fitted.content[0]?.text ?? ""));
  return fitted;
}

function whenDelivered({ signal, delivered }: Caller, action: () => void): void {
  if (signal.aborted) return;
  if (delivered) void delivered.then((isWhole) => isWhole && action());
  else action();
}
