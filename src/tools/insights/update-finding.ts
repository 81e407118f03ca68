// `update_alert` for an item that is a finding of Patrol's. Pulse can acknowledge and snooze one, but undo neither.
import { Failure, invalidArguments, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { HOUR, isoSeconds, parseDuration } from "../../base/time.ts";
import type { AlertState } from "../../fleet/model/alert.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { scopeAdvice } from "../../pulse/http/response.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { FINDINGS } from "../../pulse/monitoring/contexts.ts";

const SCOPE = "ai:execute";
/** Pulse would cut a longer snooze to this without saying so. */
const MAX_SNOOZE_HOURS = 168;

/** Sends one write, once. */
export type Post = (path: string, body: JsonObject | undefined) => Promise<unknown>;

export interface FindingOutcome {
  /** What Pulse shows afterwards. */
  state: AlertState;
  until: string | undefined;
  isApplied: boolean;
  failure: Failure | undefined;
}

export async function updateFinding(
  survey: Survey,
  id: string,
  asked: { change: string; for?: string | undefined },
  post: Post,
  afterwards: () => Survey,
): Promise<FindingOutcome> {
  if (!allowsScope(survey.options.live.token.scopes, SCOPE))
    throw new Failure("missing_scope", scopeAdvice([SCOPE]), { details: { requiredScope: SCOPE } });
  if (asked.change.startsWith("un"))
    throw invalidArguments(`That item is a finding of Patrol's, which Pulse cannot ${asked.change}.`);
  const isSnooze = asked.change !== "acknowledge";
  const [verb, body] = isSnooze ? ["snooze", { duration_hours: hoursIn(asked.for) }] : ["acknowledge", {}];

  const failure = await post(`/api/ai/patrol/${verb}`, { finding_id: id, ...body }).then(() => undefined, toFailure);
  if (failure && failure.code !== "outcome_unknown") throw failure;

  const reading = afterwards();
  const findings = await reading.getFresh(FINDINGS, { include_resolved: 1 }).catch(() => undefined);
  const finding = findings?.find((each) => each.id === id);
  const snoozedUntil = (finding?.snoozed_until ?? 0) > reading.now ? finding?.snoozed_until : undefined;
  const openState = finding?.acknowledged_at ? "acknowledged" : "open";
  return {
    state: finding ? (snoozedUntil ? "suppressed" : openState) : "unknown",
    until: snoozedUntil === undefined ? undefined : isoSeconds(snoozedUntil),
    isApplied: (isSnooze ? snoozedUntil : finding?.acknowledged_at) !== undefined,
    failure,
  };
}

function hoursIn(length: string | undefined): number {
  const hours = (parseDuration(length ?? "") ?? 0) / HOUR;
  if (!Number.isInteger(hours) || hours < 1 || hours > MAX_SNOOZE_HOURS)
    throw invalidArguments('Pulse snoozes a finding for whole hours. Give for: a length from 1h to 7d, such as "4h".');
  return hours;
}
