import { SECOND } from "../../base/time.ts";
import type { AfterAction } from "../../fleet/answers/after-action.ts";
import type { ActionRun } from "../../fleet/model/recent-actions.ts";
import type { After } from "../../pulse/actions/after.ts";
import type { Outcome } from "../../pulse/actions/outcome.ts";
import type { Call } from "../../runtime/tool.ts";

const TIME_FOR_ONE_LOOK = 3 * SECOND;

/** What a verdict on the resource changes in the outcome of an action that Pulse did not itself find failed. */
const CORRECTIONS: Record<AfterAction["verdict"], Partial<Outcome>> = {
  "as-intended": {},
  unjudged: {},
  "down-or-unhealthy": {
    verification: "failed",
    summary: "The action ran, but the resource is now down or unhealthy. Do not repeat it: find the cause.",
  },
  "still-up": {
    verification: "failed",
    summary: "The action ran, but the resource is running again or still. Do not repeat it: find the cause.",
  },
  "not-known": {
    verification: "unverified",
    summary: "The action ran, but it is not known yet whether the resource is well. Do not repeat it: look later.",
  },
};
const CONFIRMED = "The action ran, and both Pulse's check and a newer reading of the resource confirm its effect.";

/**
 * With `--insights`, holds an action that ran against a reading of its resource that is newer than the action. It waits
 * for one until `deadline`, on the monotonic clock, and looks just once if there is none.
 */
export async function checkAfter(
  outcome: Outcome,
  run: ActionRun | undefined,
  call: Call,
  deadline = 0,
): Promise<{ outcome: Outcome; after?: After }> {
  if (!run || outcome.execution !== "succeeded" || !call.runtime.settings.insights) return { outcome };
  // No reading can overturn a failure of Pulse's own check, so that one is not worth a wait.
  const hasFailed = outcome.verification === "failed";
  const timeLeft = hasFailed ? 0 : deadline - call.clock.monotonic();
  const onWait = (): void => call.progress("The action ran. Waiting for the resource's next reading.");
  const asking = { signal: call.signal, timeLimit: Math.max(timeLeft, TIME_FOR_ONE_LOOK) };
  const { verdict, after } = await call.pulse.fleet
    .afterAction(run, asking, timeLeft > TIME_FOR_ONE_LOOK ? onWait : undefined)
    // The action has run, so not even a cancellation may turn this into an error, in the answer or the audit log.
    .catch((): AfterAction => ({ verdict: "not-known", after: { notice: "The wait for a reading was cut short." } }));
  if (hasFailed) return { outcome, after };
  const isConfirmed = verdict === "as-intended" && outcome.verification === "verified";
  return { outcome: { ...outcome, ...(isConfirmed ? { summary: CONFIRMED } : CORRECTIONS[verdict]) }, after };
}
