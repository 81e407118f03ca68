import { cancelled, Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { MINUTE, SECOND, sleep, within } from "../../base/time.ts";
import { outcomeOf } from "../../pulse/actions.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { toRequest } from "../../pulse/manifest/request.ts";
import { type Answer, answerOf, extend } from "../../runtime/result.ts";
import type { Call } from "../tool.ts";
import type { ActionBook } from "./action-book.ts";

/** Pulse lets an execution run for 15 minutes. */
const EXECUTION_TIMEOUT = 15.5 * MINUTE;
/** Claude Desktop gives up on a call after about 60 s. */
const ANSWER_WITHIN = 50 * SECOND;
const PROGRESS_INTERVAL = 2 * SECOND;
/** Long enough for Pulse to have taken the request in before the next write follows. */
const HEAD_START = 250;

const SECOND_LOOKS = [0.5 * SECOND, 1.5 * SECOND];

const ERROR_CODES = {
  succeeded: "verification_failed",
  failed: "action_failed",
  unknown: "outcome_unknown",
  not_started: "action_not_run",
  not_run: "action_not_run",
};

interface Execution {
  answer: Promise<Answer>;
  sent: boolean;
}

/** Sends each execution once, and reports no more than Pulse's record shows. */
export class Executor {
  private readonly inFlight = new Map<string, Execution>();
  private readonly lost = new RecentMap<Failure>(256);

  constructor(
    private readonly client: PulseClient,
    private readonly book: ActionBook,
  ) {}

  /** Whether the action was sent and has no answer, so that another call can only report on it. */
  isOpen(actionId: string): boolean {
    return this.inFlight.has(actionId) || this.lost.get(actionId) !== undefined;
  }

  async execute(capability: Capability, args: JsonObject, call: Call): Promise<Answer> {
    const actionId = String(args.actionId);
    if (this.isOpen(actionId)) call.endTurn();
    const loss = this.lost.get(actionId);
    if (loss) return this.afterLoss(actionId, loss);
    const execution = this.inFlight.get(actionId) ?? this.start(capability, args, call);

    const report = (): void => call.progress(`Action ${actionId} is running.`);
    const ticker = setInterval(report, PROGRESS_INTERVAL);
    report();
    try {
      const answer = await within(
        execution.answer,
        Math.max(SECOND, call.startedAt + ANSWER_WITHIN - Date.now()),
        call.signal,
      );
      if (answer) return answer;
      if (call.signal.aborted && !execution.sent) throw cancelled();
      if (!execution.sent) return await execution.answer;
      return judged({ body: { actionId, state: "executing" } });
    } finally {
      clearInterval(ticker);
    }
  }

  private start(capability: Capability, args: JsonObject, call: Call): Execution {
    const actionId = String(args.actionId);
    const onSent = (): void => {
      execution.sent = true;
      setTimeout(call.endTurn, HEAD_START);
    };
    const answer = this.client
      .write(toRequest(capability, args), { signal: call.signal, timeout: EXECUTION_TIMEOUT, onSent })
      .then((reply) => judged(answerOf(reply)))
      .catch((error) => {
        const failure = toFailure(error);
        // Pulse answers 500 when it loses the host's agent, with the action still going.
        if (failure.code !== "outcome_unknown" && failure.info.status !== 500) throw failure;
        this.lost.set(actionId, failure);
        return this.afterLoss(actionId, failure);
      })
      .finally(() => this.inFlight.delete(actionId));
    const execution = { answer, sent: false };
    this.inFlight.set(actionId, execution);
    return execution;
  }

  private async afterLoss(actionId: string, loss: Failure): Promise<Answer> {
    const lookUp = (): Promise<JsonObject> =>
      this.book.lookUp(actionId, { timeout: 5 * SECOND }).catch((error) => {
        const message = `Action ${actionId} was sent for execution, but its outcome is not known, and looking it up failed (${toFailure(error).code}). It may have run. Do not repeat it: check the action in Pulse.`;
        throw new Failure("outcome_unknown", message, {
          details: { actionId, pulseError: loss.info.pulseBody?.value },
          cause: loss,
        });
      });
    let audit = await lookUp();
    // The request may still be on its way into Pulse's record.
    for (const wait of SECOND_LOOKS) {
      if (outcomeOf(audit).execution === "not_started") audit = await sleep(wait).then(lookUp);
    }
    const { execution } = outcomeOf(audit);
    const next = execution === "not_started" ? " If get_action still shows it as not started, plan a new action." : "";
    const notice = `The execute request got no usable answer, and will not be sent again. This is Pulse's record of the action.${next}`;
    const answer = judged({ body: { actionId, state: audit.state, result: audit.result, audit, notice } });
    const { pulseBody } = loss.info;
    return pulseBody && execution !== "succeeded"
      ? { body: { ...answer.body, ...pulseBody.value }, failed: true }
      : answer;
  }
}

/** Adds `outcome`. Only a run that is going on, or that succeeded without a failed check, is no error. */
function judged(answer: Answer): Answer {
  const outcome = outcomeOf({ ...answer.body, ...asObject(answer.body.audit) });
  const { execution, verification, summary } = outcome;
  if (execution === "running" || (execution === "succeeded" && verification !== "failed"))
    return extend(answer, { outcome });
  const error = ERROR_CODES[execution];
  const { body } = extend(answer, { error, message: summary, outcome });
  // The verdict comes first, for a model that reads only the start.
  return { body: { error, message: summary, outcome, ...body }, failed: true };
}
