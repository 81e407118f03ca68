// How an answer tells what became of an execution.
import type { ErrorCode } from "../../base/error-codes.ts";
import { Failure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { type Outcome, outcomeOf } from "../../pulse/actions/outcome.ts";
import { isMissingRoute } from "../../pulse/http/response.ts";
import { type Answer, extend } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";

/** An execution that succeeded is an error only when its verification failed. */
const ERROR_CODES: Record<Exclude<Outcome["execution"], "running">, ErrorCode> = {
  succeeded: "verification_failed",
  failed: "action_failed",
  unknown: "outcome_unknown",
  not_started: "action_not_run",
  not_run: "action_not_run",
};

export function unreadable(actionId: string, cause: Failure, details: JsonObject = {}): Failure {
  const isLasting = cause.code === "missing_scope" || isMissingRoute(cause);
  const advice = isLasting ? "Check it in Pulse." : "Make this same call again, which cannot run it twice.";
  return new Failure(
    "outcome_unknown",
    `Action ${actionId} may have run: there is no answer about it, and looking it up failed (${cause.code}). Do not plan another. ${advice}`,
    { details: { actionId, ...details }, cause },
  );
}

export function recordOf(actionId: string, audit: JsonObject): JsonObject {
  return { actionId, state: audit.state, result: audit.result, audit };
}

export function outcomeIn({ body }: Answer): Outcome {
  return outcomeOf({ ...body, ...asObject(body.audit) });
}

/**
 * Adds `outcome` to an answer. The answer is an error unless the action is still running, or succeeded and its
 * verification did not fail.
 */
export function judged(answer: Answer, { runtime }: Call): Answer {
  const outcome = outcomeIn(answer);
  const { execution, verification, summary } = outcome;
  if (execution === "running") {
    const advice = runtime.catalogue.listed.has("get_action")
      ? "Use get_action to follow it."
      : "To follow it, make this same call again within 15 minutes, which only reports.";
    return extend(answer, { outcome: { ...outcome, summary: `${summary} ${advice}` } });
  }
  if (execution === "succeeded" && verification !== "failed") return extend(answer, { outcome });
  return asError(answer, ERROR_CODES[execution], outcome);
}

export function asError(answer: Answer, error: ErrorCode, outcome: Outcome): Answer {
  const verdict = { error, message: outcome.summary, outcome };
  // The verdict comes first, for a model that reads only the start.
  return { body: { ...verdict, ...extend(answer, verdict).body }, failed: true, onDelivered: answer.onDelivered };
}
