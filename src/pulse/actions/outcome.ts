import * as z from "zod";
import { asObject, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { flag, list, part, text } from "../monitoring/lenient.ts";
import { type ActionState, knownState } from "./action.ts";

const MAX_QUOTE_LENGTH = 240;

export const OUTCOME = z.lazy(() =>
  z
    .object({
      execution: z
        .enum(["succeeded", "failed", "running", "not_started", "not_run", "unknown"])
        .describe("Whether it ran. `not_started` may still run, and `not_run` never will."),
      verification: z
        .enum(["verified", "failed", "unverified", "unknown"])
        .describe("Whether Pulse confirmed its effect."),
      summary: z.string().describe("Both in a sentence, with what to do next."),
    })
    .meta({ id: "Outcome", description: "What became of an action, as far as Pulse's record shows." }),
);

export type Outcome = z.output<typeof OUTCOME>;
type ExecutionStatus = Outcome["execution"];
type Verification = Outcome["verification"];

/** A status of the wrong shape must not read as absent, because the other evidence would then decide alone. */
const status = z.string().nullish().catch("unreadable");

/** Everything that Pulse says about how an action went. */
const EVIDENCE = z.lazy(() =>
  z.object({
    success: flag,
    errorMessage: text,
    readBacks: list(part({ ran: flag, success: flag })),
    verificationOutcome: part({ status }),
    actionResultV2: part({
      execution: part({ status, summary: text }),
      verification: part({ status, summary: text }),
      compensation: part({ status }),
    }),
  }),
);

type Evidence = z.output<typeof EVIDENCE>;

const EXECUTION_BY_STATE: Record<ActionState, ExecutionStatus> = {
  planned: "not_started",
  pending_approval: "not_started",
  approved: "not_started",
  rejected: "not_run",
  expired: "not_run",
  executing: "running",
  completed: "succeeded",
  failed: "failed",
};

const VERIFICATION_BY_STATUS = new Map<unknown, Verification>([
  ["verified", "verified"],
  ["confirmed", "verified"],
  ["failed", "failed"],
  ["contradicted", "failed"],
  ["unverified", "unverified"],
  ["inconclusive", "unverified"],
]);

/** By the status of Pulse's attempt to undo an action, which it makes only when the action has failed. */
const ROLLBACKS = new Map<unknown, string>([
  ["succeeded", "The action failed, and was rolled back. Do not repeat it: find the cause."],
  ["failed", "The action failed, and so did its rollback. Check the resource now."],
]);

const WORST_FIRST: Verification[] = ["failed", "unverified", "unknown", "verified"];

/** Works out what became of an action, from its audit record or from the payload of `action.completed`. */
export function outcomeOf(record: JsonObject): Outcome {
  // An audit record has most of the evidence under `result`, and an event has it at the top.
  const { result, verificationOutcome } = record;
  const readBacks = [record.verification, asObject(result).verification].filter(Boolean);
  const evidence = EVIDENCE.parse({ ...record, ...asObject(result), verificationOutcome, readBacks });
  const state = knownState(record.state);
  const execution = executionOf(state, evidence);
  const stated = worstVerification(evidence);
  // A check can pass although the action did nothing, such as a start of something that was already running.
  const verification = stated === "verified" && execution !== "succeeded" ? "unverified" : stated;
  const summary = headline(execution, verification, state, evidence);
  const quote = pulsesWords(execution, evidence);
  return {
    execution,
    verification,
    summary: quote ? `${summary} Pulse says: ${clip(quote, MAX_QUOTE_LENGTH)}` : summary,
  };
}

/** Whether nothing more will become of the action, and its record shows what did. */
export function hasEnded({ execution }: Outcome): boolean {
  return execution === "succeeded" || execution === "failed" || execution === "not_run";
}

function executionOf(state: ActionState | undefined, { success, actionResultV2 }: Evidence): ExecutionStatus {
  const byState = state ? EXECUTION_BY_STATE[state] : "unknown";
  if (byState !== "succeeded" && byState !== "failed") return byState;
  const status = actionResultV2?.execution?.status;
  if (ROLLBACKS.has(actionResultV2?.compensation?.status)) return "failed";
  // Pulse files an execution that it lost track of under "failed", though it may have run.
  if (status === "inconclusive") return "unknown";
  if (byState === "failed" || success === false || status === "failed" || status === "not_run") return "failed";
  const showsSuccess = status === undefined ? success === true : status === "succeeded";
  return showsSuccess ? "succeeded" : "unknown";
}

/** Pulse gives the result of its check in up to four places. Where they disagree, the worst counts. */
function worstVerification({ verificationOutcome, actionResultV2, readBacks }: Evidence): Verification {
  const statuses = [verificationOutcome?.status, actionResultV2?.verification?.status].filter(Boolean);
  const stated = statuses.map((status) => VERIFICATION_BY_STATUS.get(status) ?? "unknown");
  for (const { ran, success } of readBacks.filter((readBack) => readBack !== undefined)) {
    if (ran === false) stated.push("unverified");
    if (ran && success !== undefined) stated.push(success ? "verified" : "failed");
  }
  return WORST_FIRST.find((verification) => stated.includes(verification)) ?? "unknown";
}

function pulsesWords(execution: ExecutionStatus, { errorMessage, actionResultV2 }: Evidence): string | undefined {
  const aboutRun = actionResultV2?.execution?.summary;
  if (execution === "succeeded") return actionResultV2?.verification?.summary ?? aboutRun;
  return execution === "failed" || execution === "unknown" ? (errorMessage ?? aboutRun) : undefined;
}

function headline(
  execution: ExecutionStatus,
  verification: Verification,
  state: ActionState | undefined,
  { actionResultV2 }: Evidence,
): string {
  switch (execution) {
    case "succeeded":
      if (verification === "verified")
        return "The action ran, and Pulse confirmed its effect. That does not show that the resource is healthy.";
      if (verification === "failed")
        return "The action ran, but the check afterwards failed: it did not have the intended effect. Do not repeat it.";
      return "The action ran, but nothing confirms its effect. Check the resource before calling it fixed.";
    case "failed":
      return actionResultV2?.execution?.status === "not_run"
        ? "The action was refused before it ran."
        : (ROLLBACKS.get(actionResultV2?.compensation?.status) ??
            "The action failed, and may have had a partial effect.");
    case "running":
      return "The action is still running. Do not plan it again.";
    case "not_started":
      return `The action has not been executed; it is ${state}.`;
    case "not_run":
      return `The action never ran; it is ${state}.`;
    case "unknown":
      return "Pulse's record does not show whether the action ran. Check the resource, and do not repeat it.";
  }
}
