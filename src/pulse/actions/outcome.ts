import { asObject, asText, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";

type ExecutionStatus = "succeeded" | "failed" | "running" | "not_started" | "not_run" | "unknown";
type Verification = "verified" | "failed" | "unverified" | "unknown";

export interface Outcome {
  execution: ExecutionStatus;
  verification: Verification;
  summary: string;
}

const EXECUTION_BY_STATE = new Map<unknown, ExecutionStatus>([
  ["planned", "not_started"],
  ["pending_approval", "not_started"],
  ["approved", "not_started"],
  ["rejected", "not_run"],
  ["expired", "not_run"],
  ["executing", "running"],
  ["completed", "succeeded"],
  ["failed", "failed"],
]);

const VERIFICATION_BY_STATUS = new Map<unknown, Verification>([
  ["verified", "verified"],
  ["confirmed", "verified"],
  ["failed", "failed"],
  ["contradicted", "failed"],
  ["unverified", "unverified"],
  ["inconclusive", "unverified"],
]);

const WORST_FIRST: Verification[] = ["failed", "unverified", "unknown", "verified"];

/** What an action came to, from an audit record or from the payload of `action.completed`. */
export function outcomeOf(record: JsonObject): Outcome {
  const result = { ...record, ...asObject(record.result) };
  const detail = asObject(result.actionResultV2);
  const run = asObject(detail.execution);
  const check = asObject(detail.verification);
  const execution = executionOf(record.state, result.success, run.status);
  const verdict = worstVerdict(
    [asObject(record.verificationOutcome).status, check.status],
    asObject(result.verification),
  );
  const verification = verdict === "verified" && execution !== "succeeded" ? "unverified" : verdict;
  const evidence = execution === "succeeded" ? (check.summary ?? run.summary) : (result.errorMessage ?? run.summary);
  const said = ["succeeded", "failed", "unknown"].includes(execution) ? asText(evidence) : undefined;
  const summary = headline(execution, verification, record.state, run.status);
  return { execution, verification, summary: said ? `${summary} Pulse says: ${clip(said, 240)}` : summary };
}

function executionOf(state: unknown, success: unknown, status: unknown): ExecutionStatus {
  const execution = EXECUTION_BY_STATE.get(state) ?? "unknown";
  // Pulse files an execution that it lost track of under "failed", though it may have run.
  if (execution === "failed" && status === "inconclusive") return "unknown";
  if (execution !== "succeeded") return execution;
  if (status === "inconclusive") return "unknown";
  if (success === false || status === "failed" || status === "not_run") return "failed";
  return status === "succeeded" || (status === undefined && success === true) ? "succeeded" : "unknown";
}

/** Pulse states a verdict in up to three places. Where they disagree, the worst counts. */
function worstVerdict(statuses: unknown[], readBack: JsonObject): Verification {
  const verdicts = statuses.filter(Boolean).map((status) => VERIFICATION_BY_STATUS.get(status) ?? "unknown");
  if (readBack.ran === true && readBack.success === false) verdicts.push("failed");
  if (readBack.ran === true && readBack.success === true) verdicts.push("verified");
  return WORST_FIRST.find((verdict) => verdicts.includes(verdict)) ?? "unknown";
}

function headline(execution: ExecutionStatus, verification: Verification, state: unknown, status: unknown): string {
  switch (execution) {
    case "succeeded":
      if (verification === "verified") return "The action ran, and Pulse confirmed its effect.";
      if (verification === "failed")
        return "The action ran, but the check afterwards failed: it did not have the intended effect.";
      return "The action ran, but nothing confirms its effect. Check the resource before calling it fixed.";
    case "failed":
      return status === "not_run"
        ? "The action was refused before it ran."
        : "The action failed, and may have had a partial effect.";
    case "running":
      return "The action is still running. Use get_action to follow it. Do not repeat execute_action.";
    case "not_started":
      return `The action has not been executed; it is ${state}.`;
    case "not_run":
      return `The action never ran; it is ${state}.`;
    case "unknown":
      return "Pulse's record does not show whether the action ran. Check the resource, and do not repeat it.";
  }
}
