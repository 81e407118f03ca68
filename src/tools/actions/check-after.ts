// With `--insights`, an action that ran is held against a reading of its resource that is newer than the action.
import { asObject, type JsonObject } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import type { AfterAction } from "../../fleet/answers/after-action.ts";
import { type ActionRun, type ActionVerdict, runOf } from "../../fleet/model/recent-actions.ts";
import { readAction } from "../../pulse/actions/action.ts";
import type { After } from "../../pulse/actions/after.ts";
import { ACTION_LIFE } from "../../pulse/actions/executions.ts";
import { type Outcome, outcomeOf } from "../../pulse/actions/outcome.ts";
import type { Answer } from "../../runtime/result.ts";
import type { Call } from "../../runtime/tool.ts";
import { ANSWER_WITHIN } from "./execution.ts";

const TIME_FOR_ONE_LOOK = 3 * SECOND;

/** What a verdict on the resource changes in the outcome of an action that Pulse did not itself find failed. */
const CORRECTIONS: Record<ActionVerdict, Partial<Outcome>> = {
  "as-intended": {},
  unjudged: {},
  "down-or-unhealthy": {
    verification: "failed",
    summary: "The action ran, but afterwards the resource was down or unhealthy. Do not repeat it: find the cause.",
  },
  "still-up": {
    verification: "failed",
    summary: "The action ran, but afterwards the resource was running. Do not repeat it: find the cause.",
  },
  "not-known": {
    verification: "unverified",
    summary: "The action ran, but no reading shows whether the resource was well afterwards. Do not repeat it.",
  },
};
const CONFIRMED = "The action ran, and both Pulse's check and a newer reading of the resource confirm its effect.";
const CUT_SHORT: AfterAction = { verdict: "not-known", after: { notice: "The look at the resource was cut short." } };

export interface Checked {
  outcome: Outcome;
  after?: After | undefined;
}

/** For the answer to an execution. It waits for a reading as long as the call has time. */
export async function checkExecution({ body }: Answer, call: Call): Promise<Checked | undefined> {
  // The wait must hold up no other write.
  call.endTurn();
  const outcome = body.outcome as Outcome | undefined;
  const run = runOf(readAction(asObject(body.audit)));
  if (!outcome || !run || !isCheckable(outcome, call)) return outcome && { outcome };
  // No reading can overturn a failure of Pulse's own check, so that one is not worth a wait.
  const timeLeft = outcome.verification === "failed" ? 0 : call.startedAt + ANSWER_WITHIN - call.clock.monotonic();
  const onWait = (): void => call.progress("The action ran. Waiting for the resource's next reading.");
  const asking = { signal: call.signal, timeLimit: Math.max(timeLeft, TIME_FOR_ONE_LOOK) };
  const found = await call.pulse.fleet
    .afterAction(run, asking, timeLeft > TIME_FOR_ONE_LOOK ? onWait : undefined)
    // The action has run, so not even a cancellation may turn this into an error, in the answer or the audit log.
    .catch(() => CUT_SHORT);
  return corrected(outcome, run, found, call);
}

/**
 * For Pulse's record of an action, whoever ran it. Only a recent one is held against a reading, since much else may
 * have happened after an older one. Looks that share a `deadline`, on the monotonic clock, end together.
 */
export async function checkRecord(record: JsonObject, call: Call, deadline = deadlineOfLooks(call)): Promise<Checked> {
  const { pulse, clock, signal } = call;
  const outcome = outcomeOf(record);
  const run = runOf(readAction(record));
  if (!run || !isCheckable(outcome, call)) return { outcome };
  const isRecent = pulse.fleet.actions.get(run.actionId) !== undefined || clock.now() - run.endedAt < ACTION_LIFE;
  if (!isRecent) return corrected(outcome, run, { verdict: "unjudged" }, call);
  const asking = { signal, timeLimit: deadline - clock.monotonic() };
  return corrected(outcome, run, await pulse.fleet.inHindsight(run, asking).catch(() => CUT_SHORT), call);
}

export function deadlineOfLooks({ clock }: Call): number {
  return clock.monotonic() + TIME_FOR_ONE_LOOK;
}

export function ranInVain({ outcome }: Checked): boolean {
  return outcome.execution === "succeeded" && outcome.verification === "failed";
}

function isCheckable({ execution }: Outcome, { runtime }: Call): boolean {
  return execution === "succeeded" && runtime.settings.insights;
}

/** Where no reading can judge an action now, the last one that could still counts. */
function corrected(outcome: Outcome, { actionId }: ActionRun, found: AfterAction, call: Call): Checked {
  const { verdicts } = call.pulse.fleet.actions;
  const { after } = found;
  if (found.verdict !== "not-known" && found.verdict !== "unjudged") verdicts.set(actionId, found.verdict);
  const verdict = verdicts.get(actionId) ?? found.verdict;
  if (outcome.verification === "failed") return { outcome, after };
  const isConfirmed = verdict === "as-intended" && outcome.verification === "verified";
  return { outcome: { ...outcome, ...(isConfirmed ? { summary: CONFIRMED } : CORRECTIONS[verdict]) }, after };
}
