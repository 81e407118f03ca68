import { Failure, invalidArguments, toFailure } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import { countBy } from "../base/lists.ts";
import { DAY, isoSeconds, MINUTE, parseDuration } from "../base/time.ts";
import { fillPath } from "../pulse/http/route.ts";
import { ATTENTION } from "../pulse/monitoring/alerts.ts";
import { type Alert, handleOf, readAlerts } from "./alerts.ts";
import { alertConcerns, type Trouble, toTroubles } from "./concerns.ts";
import { toItem } from "./items.ts";
import { tidy } from "./names.ts";
import { blameHosts } from "./outages.ts";
import type { Survey } from "./survey.ts";

export const CHANGES = ["acknowledge", "unacknowledge", "suppress", "unsuppress"] as const;
const MAX_SUPPRESSION = 30 * DAY;
const MAX_ALERTS = 100;

export interface AlertChange {
  alert: string;
  change: (typeof CHANGES)[number];
  for?: string | undefined;
  reason?: string | undefined;
}

/** Sends one write, once. */
type Post = (path: string, body: JsonObject | undefined) => Promise<unknown>;

/** Changes every alert that a handle stands for, and says what Pulse shows afterwards. */
export async function changeAlert(
  survey: Survey,
  asked: AlertChange,
  post: Post,
): Promise<{ success: boolean } & JsonObject> {
  const { change } = asked;
  const body = bodyOf(asked, survey.clock.now());
  const trouble = await troubleOf(survey, tidy(asked.alert).toLowerCase());
  const state = change.endsWith("suppress") ? "suppressed" : "acknowledged";
  const isDone = (alert: Alert): boolean => (alert.state === state) !== change.startsWith("un");
  // Pulse shows a suppressed alert as that alone, so a change to its acknowledgement could not be read back.
  const reachable = trouble.alerts.filter((alert) => state === "suppressed" || alert.state !== "suppressed");
  if (reachable.length === 0)
    throw new Failure("alert_suppressed", `It is suppressed. To ${change} it, unsuppress it first.`);
  // Suppressing again sets a new end. Undoing what was not done would reopen an alert that someone has seen to.
  const due = reachable.filter((alert) => change === "suppress" || !isDone(alert));
  const paths = due.map(({ id }) => fillPath(`${ATTENTION.path}/{id}/${change}`, { id }));
  let sent = 0;
  let failure: Failure | undefined;
  for (const path of paths) {
    failure = await post(path, body).then(() => undefined, toFailure);
    // That one has just ended.
    if (failure?.code === "attention_item_not_found") failure = undefined;
    if (failure) break;
    sent++;
  }
  if (failure && sent === 0 && failure.code !== "outcome_unknown") throw failure;

  const after = await readAlerts(survey.monitor.survey(undefined));
  const now = new Map(after?.alerts.map((alert) => [alert.id, alert]));
  const states = countBy(trouble.alerts, ({ id }) => now.get(id)?.state ?? (after?.whole ? "resolved" : "unknown"));
  const isShown = !states.unknown && reachable.every(({ id }) => !now.has(id) || isDone(now.get(id) as Alert));
  const { resource, alert, message } = toItem(trouble, survey.show);
  const result = { alert, change, resource, about: message, states };
  if (isShown && !(failure && change === "suppress")) return { success: true, ...result, until: body?.expiresAt };
  const why =
    (failure && survey.show.text(failure.message)) ??
    (states.unknown ? "The alerts could not be read back." : "Pulse took the change, but does not show it.");
  const error = failure?.code ?? (states.unknown ? "outcome_unknown" : "not_applied");
  return {
    success: false,
    error,
    message: `${why} Pulse accepted ${sent} of ${due.length}; states has what it shows now.`,
    ...result,
  };
}

function bodyOf({ change, for: length, reason }: AlertChange, now: number): JsonObject | undefined {
  if (change !== "suppress") {
    if (length !== undefined) throw invalidArguments(`for goes only with suppress: ${change} has no end.`);
    return undefined;
  }
  const duration = parseDuration(length ?? "");
  if (!duration || duration < MINUTE || duration > MAX_SUPPRESSION || !reason?.trim())
    throw invalidArguments('suppress needs a reason, and for: a length from 1m to 30d, such as "4h".');
  // Pulse measures its 30 days by its own clock.
  return { reason, expiresAt: isoSeconds(now + Math.min(duration, MAX_SUPPRESSION - MINUTE)) };
}

async function troubleOf(survey: Survey, handle: string): Promise<Trouble> {
  const [read, inventory] = await Promise.all([readAlerts(survey), survey.inventory()]);
  const concerns = alertConcerns(read?.alerts ?? [], inventory);
  // What went down with its host has that host's handle, and in an event or a question about it, its own.
  const troubles = [blameHosts(concerns, inventory), concerns].flatMap((each) => toTroubles(each, inventory));
  const trouble = troubles.find(({ cause }) => handleOf(cause) === handle);
  const [gap] = survey.unchecked() ?? [];
  // A pool's alerts are spread over stores, of which a cut inventory may lack some.
  if (gap && !(trouble && read?.whole && (inventory.whole || trouble.kind !== "zfs")))
    throw new Failure(
      "alerts_unavailable",
      `Nothing was changed, because not all ${gap.what} could be read. ${gap.why}`,
    );
  if (!trouble)
    throw new Failure(
      "alert_not_found",
      "No open alert has that handle; it may have ended. Take the `alert` of an item of get_attention.",
    );
  if (trouble.alerts.length > MAX_ALERTS)
    throw invalidArguments(`That handle stands for over ${MAX_ALERTS} alerts. Change them in Pulse itself.`);
  return trouble;
}
