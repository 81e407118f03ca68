import { cancelled, Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import { verbOf } from "../../pulse/actions/action.ts";
import { EXECUTION_TIMEOUT, type Execution, intentOf } from "../../pulse/actions/executions.ts";
import { hasEnded, type Outcome, outcomeOf } from "../../pulse/actions/outcome.ts";
import type { Reply } from "../../pulse/http/response.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { toWriteRequest } from "../../pulse/manifest/request.ts";
import { type Answer, answerOf, answerOfFailure } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { noteEnd } from "./action-run.ts";
import { judged, outcomeIn, recordOf, unreadable } from "./execution-answer.ts";

/** Claude Desktop gives up on a call after about 60 s. */
export const ANSWER_WITHIN = 50 * SECOND;
const PROGRESS_INTERVAL = 2 * SECOND;
const LOOKUP_TIMEOUT = 5 * SECOND;
const FIRST_LOOKS = 4;
const FIRST_LOOK_TIMEOUT = SECOND / 4;
const SECOND_LOOKS = [0.5 * SECOND, 1.5 * SECOND];
/** Pulse 6.3 rejects its own record of a rollback, answers 500, and leaves the action as executing for good. */
const MAYBE_ROLLED_BACK =
  "Pulse reported a failure, but still lists the update as running, as it does for good after a rollback. " +
  "Do not repeat it: check whether the resource is running, and still has an update.";

/**
 * An action is sent if it never was, or if its request was lost and Pulse shows that it has not started. The lost
 * request may still arrive, but Pulse admits an action to execution only once, in one transaction.
 */
export async function needsSending(actionId: string, call: Call): Promise<boolean> {
  const { executions } = call.pulse;
  const earlier = executions.get(actionId);
  // A caller that knew the end is not retrying, and gets Pulse's own answer to its request.
  if (earlier?.isFinal) return !executions.isUnsettled(actionId, call.arrivedAt);
  if (!earlier?.isLost) return !earlier;
  const audit = await lookUp(actionId, call).catch(() => undefined);
  return audit !== undefined && outcomeOf(audit).execution === "not_started";
}

/**
 * Sends an execution if it needs sending, and reports no more than Pulse's record shows. By default its `intent` is
 * that of its plan, if this process knows the plan.
 */
export async function execute(capability: Capability, args: JsonObject, call: Call, intent?: string): Promise<Answer> {
  const actionId = String(args.actionId);
  if (!(await needsSending(actionId, call))) return report(actionId, call);
  if (call.signal.aborted) throw cancelled();
  const planned = call.pulse.actions.recall(actionId)?.request;
  const execution = send(capability, args, call, intent ?? (planned && intentOf(planned)));
  return concluded(actionId, follow(actionId, execution, call), call);
}

/** Reports on an action that an earlier call asked for. It sends nothing. */
export function report(actionId: string, call: Call): Promise<Answer> {
  call.endTurn();
  const current = async (): Promise<Answer> => {
    const execution = call.pulse.executions.get(actionId);
    const followed = execution && (await follow(actionId, execution, call));
    if (followed && execution.isLost) return followed;
    // The reply to the earlier call may be out of date by now, so Pulse's current record is preferred.
    try {
      const audit = await lookUp(actionId, call);
      const isBehind = followed && outcomeOf(audit).execution === "not_started";
      return isBehind ? followed : judged({ body: recordOf(actionId, audit) }, call);
    } catch (error) {
      if (followed) return followed;
      throw unreadable(actionId, toFailure(error));
    }
  };
  return concluded(actionId, current(), call);
}

/** Looks an action up, in less time once the call's own is nearly over. */
export function lookUp(actionId: string, { pulse, clock, startedAt }: Call): Promise<JsonObject> {
  const timeLeft = Math.round(startedAt + ANSWER_WITHIN - clock.monotonic());
  return pulse.actions.lookUp(actionId, { timeout: Math.min(LOOKUP_TIMEOUT, Math.max(SECOND, timeLeft)) });
}

/** The outcome counts as told only when the answer has reached its caller. */
async function concluded(actionId: string, answering: Promise<Answer>, call: Call): Promise<Answer> {
  const answer = await answering.catch((error): Answer => answerOfFailure(toFailure(error)));
  noteEnd(asObject(answer.body.audit), call);
  const outcome = answer.body.outcome as Outcome | undefined;
  return { ...answer, onDelivered: () => outcome && call.pulse.executions.told(actionId, outcome) };
}

async function follow(actionId: string, execution: Execution, call: Call): Promise<Answer> {
  const { clock, signal } = call;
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
    if (reply) return judged(answerOf(reply), call);
    if (signal.aborted && !execution.sent) throw cancelled();
    if (signal.aborted) break;
  }
  return judged({ body: { actionId, state: "executing" } }, call);
}

function send(capability: Capability, args: JsonObject, call: Call, intent: string | undefined): Execution {
  const { executions, actions, fleet } = call.pulse;
  const actionId = String(args.actionId);
  const planned = actions.recall(actionId)?.request;
  const lost = executions.get(actionId);
  const noteRun = (endedAt: number): void => {
    const { resourceId, capabilityName } = planned ?? {};
    if (resourceId) fleet.actions.note({ actionId, resourceId, verb: verbOf(capabilityName), endedAt });
  };
  const onSent = (): void => {
    execution.sent = true;
    noteRun(Infinity);
    void untilTakenIn(actionId, execution, call).then(call.endTurn);
  };
  const onEnded = (ended: Reply | Failure): Reply | Failure => {
    execution.isLost = ended instanceof Failure && ended.code === "outcome_unknown";
    execution.isFinal = !(ended instanceof Failure) && hasEnded(outcomeIn(answerOf(ended)));
    // The time here stands in for Pulse's, until its record of the action has been seen.
    noteRun(call.clock.now());
    if (!(ended instanceof Failure)) noteEnd(asObject(asObject(ended.value).audit), call);
    if (execution.isLost || !isRefusal(ended)) return ended;
    // That this request was refused says nothing about an earlier one that was lost.
    if (lost) executions.begin(actionId, intent, lost);
    else {
      executions.forget(actionId);
      fleet.actions.forget(actionId);
    }
    return ended;
  };
  const request = toWriteRequest(capability, args);
  request.proof.refusesInJson = true;
  const reply = call.write(request, { timeout: EXECUTION_TIMEOUT, onSent }).catch(toFailure).then(onEnded);
  const execution: Execution = { reply, sent: false, isLost: false, isFinal: false };
  executions.begin(actionId, intent, execution);
  return execution;
}

function isRefusal(ended: Reply | Failure): boolean {
  return ended instanceof Failure || outcomeIn(answerOf(ended)).execution === "not_started";
}

/**
 * An execution may run for minutes, which is too long to hold up the write queue. So the next write waits only until
 * Pulse shows this action as started, or for about a second.
 */
async function untilTakenIn(actionId: string, { reply }: Execution, { pulse }: Call): Promise<void> {
  let isAnswered = false;
  void reply.then(() => {
    isAnswered = true;
  });
  for (let look = 0; look < FIRST_LOOKS && !isAnswered; look++) {
    const audit = await pulse.actions.lookUp(actionId, { timeout: FIRST_LOOK_TIMEOUT }).catch(() => undefined);
    if (audit && outcomeOf(audit).execution !== "not_started") return;
  }
}

/** The answer to the execute request was lost, so this reports what Pulse's record shows instead. */
async function afterLoss(actionId: string, loss: Failure, call: Call): Promise<Answer> {
  const pulseError = loss.info.details?.pulseError;
  const look = (): Promise<JsonObject> =>
    lookUp(actionId, call).catch((error) => {
      throw unreadable(actionId, toFailure(error), { pulseError });
    });
  let audit = await look();
  // The request may still be on its way into Pulse's record.
  for (const wait of SECOND_LOOKS)
    if (outcomeOf(audit).execution === "not_started") audit = await call.clock.sleep(wait).then(look);
  const outcome = outcomeOf(audit);
  const record = recordOf(actionId, audit);
  if (outcome.execution === "not_started")
    throw new Failure(
      "outcome_unknown",
      "The request to execute got no answer from Pulse, and the action has not started. The request may yet arrive, so " +
        "do not plan another. Make this same call again: it goes on with this action, which Pulse runs at most once.",
      { details: { outcome, ...record, pulseError }, cause: loss },
    );
  const notice =
    "The execute request got no usable answer, and will not be sent again. This is Pulse's record of the action.";
  const answer = judged({ body: { ...record, notice } }, call);
  // Pulse answers 500 when it loses the host's agent, with the action still going.
  const isPulses = loss.info.details?.status === 500 && pulseError !== undefined && outcome.execution !== "succeeded";
  if (!isPulses) return answer;
  const mayBeRollback = outcome.execution === "running" && verbOf(asObject(audit.request).capabilityName) === "update";
  const ofRollback = mayBeRollback && { outcome: { ...outcome, summary: MAYBE_ROLLED_BACK } };
  return { body: { ...answer.body, ...asObject(pulseError), ...ofRollback }, failed: true };
}
