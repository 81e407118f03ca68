// Whether Pulse tells anyone. It stamps an alert as notified when it hands it to its notifier, even if that has no
// destination or the mail server refuses, so that stamp alone proves nothing.
import { DELIVERY } from "../../pulse/monitoring/alerts.ts";
import { APPRISE, DELIVERY_LOG, NOTIFICATION_HEALTH } from "../../pulse/monitoring/settings.ts";
import type { Problem } from "../judge/problem.ts";
import { isShown } from "../model/privacy.ts";
import { stamp } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import { readAlertSettings, readIfAllowed } from "../read/settings.ts";
import type { Survey } from "../read/survey.ts";

const WHAT = "whether anyone was notified";
const MAX_DELIVERIES = 200;

/** A sentence for an answer, if Pulse is known to notify nobody. */
export async function readNotificationsOff(survey: Survey): Promise<string | undefined> {
  const { activationState = "active" } = (await readAlertSettings(survey)) ?? {};
  if (activationState !== "active") return "Pulse's notifications are off, so it tells nobody of an alert.";
  if (await hasNoDestination(survey))
    return "Pulse's notifications have no destination, so it tells nobody of an alert.";
  return undefined;
}

/** Whether anyone was told of a problem's worst alert. It begins with "yes" only if Pulse has logged a delivery. */
export async function readNotified(survey: Survey, problem: Problem): Promise<string | undefined> {
  const alert = problem.alerts[0];
  if (!alert || !isShown(problem)) return undefined;
  const diagnosis = await survey.read(WHAT, DELIVERY, { alertIdentifier: alert.id });
  if (!diagnosis) return undefined;
  const { lastNotified, status, reason = status } = diagnosis;
  if (!lastNotified) return `no: ${status === "would_send" ? "not yet" : inWords(reason)}`;

  const log = await readIfAllowed(survey, WHAT, DELIVERY_LOG, { limit: MAX_DELIVERIES });
  // An alert keeps its id when it fires again, so an attempt from before it began was for an earlier time.
  const attempts = (log?.entries ?? []).filter(
    ({ alertIds, timestamp = 0 }) => alertIds.includes(alert.id) && timestamp >= (alert.since ?? 0),
  );
  const delivered = attempts.find(({ success }) => success);
  if (delivered) return `yes, last at ${stamp(delivered.timestamp)}`;
  if (attempts[0]) return `no: delivery failed (${inWords(attempts[0].failureClass ?? "no reason given")})`;
  if (await hasNoDestination(survey)) return "no: notifications have no destination";
  return `unknown: Pulse queued it at ${stamp(lastNotified)}, and shows no delivery`;
}

async function hasNoDestination(survey: Survey): Promise<boolean> {
  const what = "whether notifications have a destination";
  const health = await readIfAllowed(survey, what, NOTIFICATION_HEALTH);
  if (!health || health.email.enabled || health.webhooks?.enabled) return false;
  return !(await readIfAllowed(survey, what, APPRISE))?.enabled;
}

function inWords(code: string): string {
  return shorten(code, 60).replaceAll("_", " ");
}
