import * as z from "zod";
import { Failure, invalidArguments, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { countBy, distinct } from "../../base/lists.ts";
import { DAY, isoSeconds, MINUTE, parseDuration, SECOND } from "../../base/time.ts";
import { state, text } from "../../fleet/answers/fields.ts";
import { toItem } from "../../fleet/answers/item.ts";
import { problemOfHandle } from "../../fleet/judge/handles.ts";
import type { Problem } from "../../fleet/judge/problem.ts";
import type { Alert, AlertState } from "../../fleet/model/alert.ts";
import { tidy } from "../../fleet/model/names.ts";
import { Identity } from "../../fleet/present/identity.ts";
import { about } from "../../fleet/present/redact.ts";
import { readAlerts, readAlertsAndStates } from "../../fleet/read/alerts.ts";
import { limitsOf } from "../../fleet/read/deadline.ts";
import { Survey } from "../../fleet/read/survey.ts";
import { scopeAdvice } from "../../pulse/http/response.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { ATTENTION } from "../../pulse/monitoring/alerts.ts";
import { ACTIVE_ALERTS } from "../../pulse/monitoring/settings.ts";
import { defineTool } from "../../runtime/tool.ts";
import { accept, proposeAcceptance, unaccept } from "./update-acceptance.ts";
import { type Post, updateFinding } from "./update-finding.ts";

const MAX_SUPPRESSION = 30 * DAY;
const MAX_ALERTS = 100;
const TO_CHANGE_PULSE = ["monitoring:write", "ai:execute"];
const TIME_TO_READ_BACK = 15 * SECOND;

const change = z.enum(["acknowledge", "unacknowledge", "suppress", "unsuppress", "snooze", "accept", "unaccept"]);

export const AlertUpdateInput = z.object({
  alert: z.string().describe("The item's handle."),
  change,
  for: text.describe("To suppress, snooze or accept: such as 4h."),
  reason: z.string().max(500).optional().describe("To suppress or accept."),
});
type Asked = z.output<typeof AlertUpdateInput>;

export const AlertUpdate = z.object({
  success: z.boolean().describe("true only if the change showed afterwards."),
  error: text.describe("With message, only in a failed result."),
  message: text,
  alert: text,
  change,
  resource: Identity,
  about: text.describe("The problem's message."),
  states: z
    .partialRecord(state, z.number())
    .describe("Its alerts, by the state that Pulse shows now. After accept or unaccept: its problems."),
  until: text.describe("When the suppression or the acceptance ends."),
});
export type AlertUpdate = z.output<typeof AlertUpdate>;

type Outcome = Pick<AlertUpdate, "success" | "error" | "message" | "states" | "until">;

/** Changes every alert that a handle stands for, or its finding, and says what Pulse shows afterwards. */
export async function updateAlert(survey: Survey, asked: Asked, post: Post): Promise<AlertUpdate> {
  if (!allowsScope(survey.options.live.token.scopes, TO_CHANGE_PULSE)) {
    const [requiredScope = ""] = TO_CHANGE_PULSE;
    const message = `${scopeAdvice([requiredScope])} This token is enough only for accept and unaccept.`;
    throw new Failure("missing_scope", message, { details: { requiredScope } });
  }
  // A write rests on the alerts as they are now, not on what an earlier call has read.
  forgetAlerts(survey);
  const problem = await problemOfHandle(survey, tidy(asked.alert));
  const outcome = await changeProblem(survey, problem, asked, post);
  const { resource, alert, message } = toItem(problem, survey.now);
  const result = { ...outcome, change: asked.change };
  return { ...about(problem, () => result), ...result, alert, resource, about: message };
}

/** Pulse cannot undo a change to a finding, and few tokens may make one, so one that has joined alerts is left as it is. */
async function changeProblem(survey: Survey, problem: Problem, asked: Asked, post: Post): Promise<Outcome> {
  const [findingId] = distinct(problem.findings.map(({ id }) => id));
  if (findingId && problem.alerts.length === 0) return changeFinding(survey, findingId, asked, post);
  const ofAlerts = await changeAlerts(survey, problem, asked, post);
  if (!findingId || !ofAlerts.success) return ofAlerts;
  const message =
    "Its alerts are changed, but not Patrol's finding about it. To change that, give its findingId as alert.";
  return { ...ofAlerts, message };
}

async function changeFinding(survey: Survey, id: string, asked: Asked, post: Post): Promise<Outcome> {
  const { state, until, isApplied, failure } = await updateFinding(survey, id, asked, post, () => afterwards(survey));
  const states = { [state]: 1 };
  if (isApplied) return { success: true, states, until };
  return { success: false, ...whyNot(failure, state === "unknown", `${failure ? 0 : 1} of 1`), states };
}

async function changeAlerts(survey: Survey, problem: Problem, asked: Asked, post: Post): Promise<Outcome> {
  const change = asked.change === "snooze" ? "suppress" : asked.change;
  const body = change === "suppress" ? suppressionOf(asked, survey.now) : undefined;
  const changeable = changeableAlerts(problem, change);
  // Suppressing again sets a new end. Undoing what was never done would reopen an alert that someone has seen to.
  const due = changeable.filter(
    ({ state, isAcknowledgedByPulse }) =>
      change === "suppress" || !isDone(change, state) || (change === "unacknowledge" && isAcknowledgedByPulse),
  );
  const { accepted, failure } = await sendInTurn(due, change, body, post);
  if (failure && accepted === 0 && failure.code !== "outcome_unknown") throw failure;

  const stateNow = await readBack(afterwards(survey), due);
  const states = countBy(problem.alerts, stateNow);
  const isUnread = problem.alerts.some((alert) => stateNow(alert) === "unknown");
  const isApplied =
    !isUnread && changeable.map(stateNow).every((state) => state === "resolved" || isDone(change, state));
  // An alert that was suppressed before looks the same whether or not it has got its new end.
  // So does one that only Pulse had acknowledged, whether or not that was undone.
  const willBeUndone = change === "unacknowledge" && due.some(({ isAcknowledgedByPulse }) => isAcknowledgedByPulse);
  const isProven = isApplied && !(failure && (change === "suppress" || willBeUndone));
  const message = willBeUndone ? "Pulse had acknowledged it by itself, for its age, and will do so again." : undefined;
  if (isProven) return { success: true, message, states, until: body?.expiresAt };
  return { success: false, ...whyNot(failure, isUnread, `${accepted} of ${due.length}`), states };
}

function isForAWhile(change: Asked["change"]): boolean {
  return change === "suppress" || change === "snooze" || change === "accept";
}

function suppressionOf({ for: length, reason }: Asked, now: number): { reason: string; expiresAt: string } {
  const duration = parseDuration(length ?? "");
  if (!duration || duration < MINUTE || duration > MAX_SUPPRESSION || !reason?.trim())
    throw invalidArguments('suppress needs a reason, and for: a length from 1m to 30d, such as "4h".');
  // Pulse measures its 30 days by its own clock, which may be a little behind.
  return { reason, expiresAt: isoSeconds(now + Math.min(duration, MAX_SUPPRESSION - MINUTE)) };
}

/** Pulse shows a suppressed alert as that alone, so a change to its acknowledgement could not be read back. */
function changeableAlerts({ alerts }: Problem, change: Asked["change"]): Alert[] {
  if (alerts.length === 0)
    throw new Failure("alert_not_found", "Pulse has no alert for that problem, so there is nothing to change there.");
  if (alerts.length > MAX_ALERTS)
    throw invalidArguments(`That handle stands for over ${MAX_ALERTS} alerts. Change them in Pulse itself.`);
  const changeable = change.endsWith("suppress") ? alerts : alerts.filter(({ state }) => state !== "suppressed");
  if (changeable.length === 0)
    throw new Failure("alert_suppressed", `It is suppressed. To ${change} it, unsuppress it first.`);
  return changeable;
}

function isDone(change: Asked["change"], state: AlertState): boolean {
  const hasState = state === (change.endsWith("suppress") ? "suppressed" : "acknowledged");
  return change.startsWith("un") ? !hasState : hasState;
}

/** Stops at the first failure. */
async function sendInTurn(
  alerts: Alert[],
  change: Asked["change"],
  body: JsonObject | undefined,
  post: Post,
): Promise<{ accepted: number; failure?: Failure }> {
  // An id that no path can hold must fail before anything is sent.
  const pathsOfAlerts = alerts.map(({ id, isAcknowledgedByPulse }) => {
    // Pulse ignores an acknowledgement of what it has acknowledged by itself, so that is undone first.
    const changes = change === "acknowledge" && isAcknowledgedByPulse ? ["unacknowledge", change] : [change];
    return changes.map((each) => fillPath(`${ATTENTION.path}/{id}/${each}`, { id }));
  });
  for (const [accepted, paths] of pathsOfAlerts.entries()) {
    for (const path of paths) {
      const failure = await post(path, body).then(() => undefined, toFailure);
      const hasJustEnded = failure?.code === "attention_item_not_found";
      if (failure && !hasJustEnded) return { accepted, failure };
    }
  }
  return { accepted: alerts.length };
}

/** The writes have left, so reading back goes on even if the call is cancelled: the audit log needs their outcome. */
function afterwards({ options, reads, clock }: Survey): Survey {
  return new Survey(options, reads, limitsOf(clock, undefined, TIME_TO_READ_BACK));
}

function forgetAlerts({ reads }: Survey): void {
  reads.forget(ATTENTION.path);
  reads.forget(ACTIVE_ALERTS.path);
}

async function readBack(survey: Survey, changed: Alert[]): Promise<(alert: Alert) => AlertState> {
  forgetAlerts(survey);
  // Who has acknowledged an alert takes a large read, and is in doubt only where Pulse itself had done so.
  const read = changed.some(({ isAcknowledgedByPulse }) => isAcknowledgedByPulse) ? readAlertsAndStates : readAlerts;
  const after = await read(survey);
  const isInDoubt = survey.gaps.some(({ code }) => code === "failed");
  const states = new Map(
    after?.open.map(({ id, state }) => [id, isInDoubt && state === "acknowledged" ? "unknown" : state] as const),
  );
  return ({ id }) => states.get(id) ?? (after?.whole ? "resolved" : "unknown");
}

function whyNot(failure: Failure | undefined, isUnread: boolean, accepted: string): { error: string; message: string } {
  const [error, why] = isUnread
    ? ["outcome_unknown", "The change could not be read back."]
    : ["not_applied", "Pulse took the change, but does not show it."];
  const message = `${failure?.message ?? why} Pulse accepted ${accepted}; states has what it shows now.`;
  return { error: failure?.code ?? error, message };
}

export const updateAlertTool = defineTool({
  name: "update_alert",
  description:
    "Acknowledge or suppress (silence) a get_attention item's alerts, snooze its finding, accept it as known, or undo.",
  buildsOn: ["get_fleet_context"],
  toolset: "alert",
  risk: "write",
  needsYes: ({ change }) => change === "accept",
  scopes: ["monitoring:read", TO_CHANGE_PULSE],
  listedWith: ["monitoring:read"],
  input: AlertUpdateInput,
  output: AlertUpdate,
  propose: proposeAcceptance,
  withdraw: async ({ handle }) => ({ command: `pulse-mcp accept ${handle} --reason TEXT --for 30d` }),
  async run(args, call, plan) {
    if (args.for !== undefined && !isForAWhile(args.change))
      throw invalidArguments(`for goes only with suppress, snooze or accept: ${args.change} has no end.`);
    const post = (path: string, body: JsonObject | undefined): Promise<unknown> =>
      call.write({ method: "POST", path, body, proof: { fields: { success: [true] } } });
    const body = await call.pulse.fleet.answer(call, (survey): Promise<AlertUpdate> => {
      if (args.change === "accept") return accept(survey, plan, call);
      return args.change === "unaccept" ? unaccept(survey, args.alert, call) : updateAlert(survey, args, post);
    });
    return { body, failed: !body.success };
  },
});
