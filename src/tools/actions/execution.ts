import type { ErrorCode } from "../../base/error-codes.ts";
import { cancelled, Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import { EXECUTION_TIMEOUT, type Execution } from "../../pulse/actions/executions.ts";
import { type Outcome, outcomeOf } from "../../pulse/actions/outcome.ts";
import type { Reply } from "../../pulse/http/response.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { toWriteRequest } from "../../pulse/manifest/request.ts";
import { type Answer, answerOf, answerOfFailure, extend } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";

/** Claude Desktop gives up on a call after about 60 s. */
const ANSWER_WITHIN = 50 * SECOND;
const PROGRESS_INTERVAL = 2 * SECOND;
const LOOKUP_TIMEOUT = 5 * SECOND;
const FIRST_LOOKS = 4;
const FIRST_LOOK_TIMEOUT = SECOND / 4;
const SECOND_LOOKS = [0.5 * SECOND, 1.5 * SECOND];

/** An execution that succeeded is an error only when its verification failed. */
const ERROR_CODES: Record<Exclude<Outcome["execution"], "running">, ErrorCode> = {
  succeeded: "verification_failed",
  failed: "action_failed",
  unknown: "outcome_unknown",
  not_started: "action_not_run",
  not_run: "action_not_run",
};

/** Sends an execution unless it has been sent before, and reports no more than Pulse's record shows. */
export async function execute(capability: Capability, args: JsonObject, call: Call): Promise<Answer> {
  const answer = await follow(capability, args, call).catch((error) => answerOfFailure(toFailure(error)));
  const { error, outcome } = answer.body;
  // Nobody receives the answer of a cancelled call, so it does not count as having told the caller.
  if (error !== "outcome_unknown" && !call.signal.aborted)
    call.pulse.executions.told(String(args.actionId), outcome as Outcome | undefined);
  return answer;
}

/** Reports on an action that was sent earlier, from Pulse's record. */
export async function reportOn(actionId: string, { pulse, signal }: Call): Promise<Answer> {
  const audit = await pulse.actions.lookUp(actionId, { signal, timeout: LOOKUP_TIMEOUT });
  pulse.executions.told(actionId, outcomeOf(audit));
  return judged({ body: { actionId, state: audit.state, result: audit.result, audit } });
}

async function follow(capability: Capability, args: JsonObject, call: Call): Promise<Answer> {
  const { pulse, clock, signal } = call;
  const actionId = String(args.actionId);
  const earlier = pulse.executions.open.get(actionId);
  if (earlier) call.endTurn();
  const execution = earlier ?? send(capability, args, call);
  const deadline = Math.max(clock.monotonic() + SECOND, call.startedAt + ANSWER_WITHIN);
  // A request that has not been sent yet cannot be reported as running, so it is waited for past the deadline.
  while (!execution.sent || clock.monotonic() < deadline) {
    call.progress(`Action ${actionId} is running.`);
    const reply = await clock.within(execution.reply, PROGRESS_INTERVAL, signal);
    if (reply instanceof Failure) {
      if (reply.code !== "outcome_unknown") throw reply;
      call.endTurn();
      return afterLoss(actionId, reply, call);
    }
    // The reply to an earlier call may be out of date by now, so Pulse's current record is preferred.
    if (reply && earlier) return reportOn(actionId, call).catch(() => judged(answerOf(reply)));
    if (reply) return judged(answerOf(reply));
    if (signal.aborted && !execution.sent) throw cancelled();
    if (signal.aborted) break;
  }
  return judged({ body: { actionId, state: "executing" } });
}

function send(capability: Capability, args: JsonObject, call: Call): Execution {
  const { executions, actions } = call.pulse;
  const actionId = String(args.actionId);
  const onSent = (): void => {
    execution.sent = true;
    void untilTakenIn(actionId, call).then(call.endTurn);
  };
  const request = toWriteRequest(capability, args);
  request.proof.refusesInJson = true;
  const reply = call.write(request, { timeout: EXECUTION_TIMEOUT, onSent }).catch(toFailure);
  const execution = { reply, sent: false };
  executions.begin(actionId, actions.recall(actionId)?.request, execution);
  void reply.then((ended) => {
    if (!mayStillRun(ended)) executions.open.delete(actionId);
    if (!execution.sent) executions.told(actionId, undefined);
  });
  return execution;
}

function mayStillRun(ended: Reply | Failure): boolean {
  if (ended instanceof Failure) return ended.code === "outcome_unknown";
  const { execution } = outcomeIn(answerOf(ended));
  return execution === "running" || execution === "unknown";
}

/**
 * An execution may run for minutes, which is too long to hold up the write queue. So the next write waits only until
 * Pulse shows this action as started, or for about a second.
 */
async function untilTakenIn(actionId: string, { pulse }: Call): Promise<void> {
  for (let look = 0; look < FIRST_LOOKS && pulse.executions.open.get(actionId); look++) {
    const audit = await pulse.actions.lookUp(actionId, { timeout: FIRST_LOOK_TIMEOUT }).catch(() => undefined);
    if (audit && outcomeOf(audit).execution !== "not_started") return;
  }
}

/** The answer to the execute request was lost, so this reports what Pulse's record shows instead. */
async function afterLoss(actionId: string, loss: Failure, { pulse, clock }: Call): Promise<Answer> {
  const pulseError = loss.info.details?.pulseError;
  const unknown = (cause: string, details: JsonObject = {}): Failure =>
    new Failure(
      "outcome_unknown",
      `Action ${actionId} was sent for execution, but its answer was lost, and ${cause}. It may have run, and will not be sent again.`,
      { details: { actionId, ...details, pulseError }, cause: loss },
    );
  const lookUp = (): Promise<JsonObject> =>
    pulse.actions.lookUp(actionId, { timeout: LOOKUP_TIMEOUT }).catch((error) => {
      throw unknown(`looking it up failed (${toFailure(error).code}); check it in Pulse`);
    });
  let audit = await lookUp();
  // The request may still be on its way into Pulse's record.
  for (const wait of SECOND_LOOKS)
    if (outcomeOf(audit).execution === "not_started") audit = await clock.sleep(wait).then(lookUp);
  const outcome = outcomeOf(audit);
  const record = { actionId, state: audit.state, result: audit.result, audit };
  if (outcome.execution === "not_started")
    throw unknown("Pulse does not show it as started; if get_action still does not, plan a new action", {
      outcome,
      ...record,
    });
  const notice =
    "The execute request got no usable answer, and will not be sent again. This is Pulse's record of the action.";
  const answer = judged({ body: { ...record, notice } });
  // Pulse answers 500 when it loses the host's agent, with the action still going.
  const isPulses = loss.info.details?.status === 500 && pulseError !== undefined && outcome.execution !== "succeeded";
  return isPulses ? { body: { ...answer.body, ...asObject(pulseError) }, failed: true } : answer;
}

function outcomeIn({ body }: Answer): Outcome {
  return outcomeOf({ ...body, ...asObject(body.audit) });
}

/**
 * Adds `outcome` to an answer. The answer is an error unless the action is still running, or succeeded and its
 * verification did not fail.
 */
function judged(answer: Answer): Answer {
  const outcome = outcomeIn(answer);
  const { execution, verification, summary } = outcome;
  if (execution === "running" || (execution === "succeeded" && verification !== "failed"))
    return extend(answer, { outcome });
  const verdict = { error: ERROR_CODES[execution], message: summary, outcome };
  // The verdict comes first, for a model that reads only the start.
  return { body: { ...verdict, ...extend(answer, verdict).body }, failed: true };
}
