// The answers of `run_action`. They leave out Pulse's record of the action, which is large and which `get_action` has.
import * as z from "zod";
import type { ErrorCode } from "../../base/error-codes.ts";
import { asObject, asText } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { ACTION_STATES, knownState } from "../../pulse/actions/action.ts";
import { AFTER } from "../../pulse/actions/after.ts";
import { OUTCOME } from "../../pulse/actions/outcome.ts";
import type { Answer, AnswerOrFailure, FailedAnswer } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { checkExecution, ranInVain } from "./check-after.ts";
import { TARGET, type Target } from "./target.ts";

const REPEAT_NOTICE = "An earlier call asked for this action, so it was not run again. This is what became of it.";
const RAN_IN_VAIN = "The action ran, and must not be repeated. See outcome.";
const NOT_EXECUTED = "The answer to this step was lost, and the action was not sent for execution. Call again.";
const MAX_MESSAGE_LENGTH = 380;

export const RUN_RESULT = z.lazy(() =>
  z.object({
    notice: z.string().optional().describe("Says that an earlier call asked for this action, so it was not run again."),
    earlier: z
      .string()
      .optional()
      .describe(
        "Names the same action if it had run in the 20 minutes before this one, or says that this could not be checked.",
      ),
    actionId: z.string().describe("For `get_action`."),
    resource: TARGET,
    state: z.enum(ACTION_STATES).optional().describe("The action's state in Pulse."),
    outcome: OUTCOME,
    after: AFTER.optional(),
  }),
);

export type RunAnswer = AnswerOrFailure<z.output<typeof RUN_RESULT>>;
type Stage = "plan" | "approve" | "execute";

/** What an answer is about. */
export interface Subject {
  actionId: string;
  resource: Target;
  earlier?: string | undefined;
}

export function failure(error: ErrorCode, message: string): FailedAnswer {
  return { body: { error, message }, failed: true };
}

/** The answer of an execution in brief, with the reading after it. `isRepeat` says that this call sent nothing. */
export async function inBrief(executed: Answer, subject: Subject, call: Call, isRepeat = false): Promise<RunAnswer> {
  const { body, onDelivered } = executed;
  const checked = await checkExecution(executed, call);
  const notice = isRepeat && checked && checked.outcome.execution !== "not_started" ? REPEAT_NOTICE : undefined;
  const wasInVain = checked !== undefined && ranInVain(checked);
  if (checked && !executed.failed && !wasInVain) {
    const { actionId, resource, earlier } = subject;
    return { body: { notice, earlier, actionId, resource, state: knownState(body.state), ...checked }, onDelivered };
  }
  const cause = wasInVain ? failure("verification_failed", RAN_IN_VAIN).body : {};
  const stopped = stoppedAt("execute", { ...executed, body: { ...body, ...cause } }, subject);
  return { body: { notice, ...stopped.body, ...checked }, failed: true, onDelivered };
}

/** A failure in brief, with the stage at which it happened. */
export function stoppedAt(
  stage: Stage,
  answer: Answer,
  { actionId, resource, earlier }: Partial<Subject>,
): FailedAnswer {
  const { error, state, outcome } = answer.body;
  return {
    body: { error, message: messageOf(stage, answer), stage, earlier, actionId, resource, state, outcome },
    failed: true,
  };
}

function messageOf(stage: Stage, { body, advice }: Answer): string {
  // The usual warning against repeating a lost write would be wrong here: a plan or an approval runs nothing.
  if (body.error === "outcome_unknown" && stage !== "execute") return NOT_EXECUTED;
  const repeatsOutcome = body.outcome !== undefined && body.message === asObject(body.outcome).summary;
  const sentences = [
    repeatsOutcome ? "See outcome." : asText(body.message),
    asText(asObject(body.details).reason),
    advice,
  ];
  return clip(sentences.filter(Boolean).join(" "), MAX_MESSAGE_LENGTH);
}
