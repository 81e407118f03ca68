import * as z from "zod";
import { Failure, invalidArguments, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { countBy } from "../../base/lists.ts";
import { DAY, isoSeconds, MINUTE, parseDuration, SECOND } from "../../base/time.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { ATTENTION } from "../../pulse/monitoring/alerts.ts";
import { limitsOf } from "../deadline.ts";
import { ALERT_STATES, type Alert, type AlertState, readAlerts } from "../problems/alerts.ts";
import { handleOf } from "../problems/causes.ts";
import { outagesOfAlerts, problemsOfAlerts } from "../problems/collect.ts";
import type { Problem } from "../problems/problem.ts";
import { about } from "../redact.ts";
import { tidy } from "../resolve/names.ts";
import { Identity } from "../resources/identity.ts";
import { readInventory } from "../resources/read.ts";
import { Survey } from "../survey.ts";
import { text } from "./fields.ts";
import { toItem } from "./item.ts";

const MAX_SUPPRESSION = 30 * DAY;
const MAX_ALERTS = 100;
const TIME_TO_READ_BACK = 15 * SECOND;

const change = z.enum(["acknowledge", "unacknowledge", "suppress", "unsuppress"]);

export const AlertUpdateInput = z.object({
  alert: z.string().describe("The item's alert handle."),
  change,
  for: text.describe("To suppress: such as 4h, up to 30d."),
  reason: z.string().max(500).optional().describe("Needed to suppress."),
});
type Asked = z.output<typeof AlertUpdateInput>;

export const AlertUpdate = z.object({
  success: z.boolean().describe("true only if Pulse showed the change afterwards."),
  error: text.describe("With message, only in a failed result."),
  message: text,
  alert: text,
  change,
  resource: Identity,
  about: text.describe("The problem's message."),
  states: z.partialRecord(z.enum(ALERT_STATES), z.number()).describe("Its alerts, by the state that Pulse shows now."),
  until: text.describe("When the suppression ends."),
});
export type AlertUpdate = z.output<typeof AlertUpdate>;

/** Sends one write, once. */
type Post = (path: string, body: JsonObject | undefined) => Promise<unknown>;

/** Changes every alert that a handle stands for, and says what Pulse shows afterwards. */
export async function updateAlert(survey: Survey, asked: Asked, post: Post): Promise<AlertUpdate> {
  const { change } = asked;
  const body = bodyOf(asked, survey.now);
  const problem = await problemOfHandle(survey, tidy(asked.alert).toLowerCase());
  const changeable = changeableAlerts(problem, change);
  // Suppressing again sets a new end. Undoing what was never done would reopen an alert that someone has seen to.
  const due = changeable.filter(({ state }) => change === "suppress" || !isDone(change, state));
  const { accepted, failure } = await sendInTurn(due, change, body, post);
  if (failure && accepted === 0 && failure.code !== "outcome_unknown") throw failure;

  const stateNow = await readBack(survey);
  const states = countBy(problem.alerts, stateNow);
  const isUnread = problem.alerts.some((alert) => stateNow(alert) === "unknown");
  const isApplied =
    !isUnread && changeable.map(stateNow).every((state) => state === "resolved" || isDone(change, state));
  // An alert that was suppressed before looks the same whether or not it has got its new end.
  const isProven = isApplied && !(failure && change === "suppress");

  const outcome = isProven
    ? { success: true, change, states, until: body?.expiresAt }
    : { success: false, ...whyNot(failure, isUnread, `${accepted} of ${due.length}`), change, states };
  const { resource, alert, message } = toItem(problem, survey.now);
  return { ...about(problem, () => outcome), ...outcome, alert, resource, about: message };
}

function bodyOf(
  { change, for: length, reason }: Asked,
  now: number,
): { reason: string; expiresAt: string } | undefined {
  if (change !== "suppress") {
    if (length !== undefined) throw invalidArguments(`for goes only with suppress: ${change} has no end.`);
    return undefined;
  }
  const duration = parseDuration(length ?? "");
  if (!duration || duration < MINUTE || duration > MAX_SUPPRESSION || !reason?.trim())
    throw invalidArguments('suppress needs a reason, and for: a length from 1m to 30d, such as "4h".');
  // Pulse measures its 30 days by its own clock, which may be a little behind.
  return { reason, expiresAt: isoSeconds(now + Math.min(duration, MAX_SUPPRESSION - MINUTE)) };
}

async function problemOfHandle(survey: Survey, handle: string): Promise<Problem> {
  // A write rests on the alerts as they are now, not on what an earlier call has read.
  survey.reads.forget(ATTENTION.path);
  const [alerts, inventory] = await Promise.all([readAlerts(survey), readInventory(survey)]);
  const open = alerts?.open ?? [];
  // What went down with its host has the host's handle, but in an event or a question about it, its own.
  const problems = [...outagesOfAlerts(open, inventory), ...problemsOfAlerts(open, inventory)];
  const problem = problems.find(({ cause }) => handleOf(cause) === handle);

  // A pool's alerts are spread over stores, of which a cut inventory may lack some.
  const isComplete = problem && alerts?.whole && (inventory.whole || problem.kind !== "zfs");
  const [unread] = survey.unchecked() ?? [];
  if (unread && !isComplete) {
    const message = `Nothing was changed, because not all ${unread.what} could be read. ${unread.why}`;
    throw new Failure("alerts_unavailable", message);
  }
  if (!problem) {
    const message = "No open alert has that handle; it may have ended. Take the `alert` of an item of get_attention.";
    throw new Failure("alert_not_found", message);
  }
  if (problem.alerts.length > MAX_ALERTS)
    throw invalidArguments(`That handle stands for over ${MAX_ALERTS} alerts. Change them in Pulse itself.`);
  return problem;
}

/** Pulse shows a suppressed alert as that alone, so a change to its acknowledgement could not be read back. */
function changeableAlerts({ alerts }: Problem, change: Asked["change"]): Alert[] {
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
  const paths = alerts.map(({ id }) => fillPath(`${ATTENTION.path}/{id}/${change}`, { id }));
  for (const [accepted, path] of paths.entries()) {
    const failure = await post(path, body).then(() => undefined, toFailure);
    const hasJustEnded = failure?.code === "attention_item_not_found";
    if (failure && !hasJustEnded) return { accepted, failure };
  }
  return { accepted: paths.length };
}

/** The writes have left, so this goes on even if the call is cancelled: the audit log needs their outcome. */
async function readBack({ options, reads, clock }: Survey): Promise<(alert: Alert) => AlertState> {
  reads.forget(ATTENTION.path);
  const after = await readAlerts(new Survey(options, reads, limitsOf(clock, undefined, TIME_TO_READ_BACK)));
  const states = new Map(after?.open.map(({ id, state }) => [id, state]));
  return ({ id }) => states.get(id) ?? (after?.whole ? "resolved" : "unknown");
}

function whyNot(failure: Failure | undefined, isUnread: boolean, accepted: string): { error: string; message: string } {
  const [error, why] = isUnread
    ? ["outcome_unknown", "The alerts could not be read back."]
    : ["not_applied", "Pulse took the change, but does not show it."];
  const message = `${failure?.message ?? why} Pulse accepted ${accepted}; states has what it shows now.`;
  return { error: failure?.code ?? error, message };
}
