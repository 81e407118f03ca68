import { DELIVERY } from "../../pulse/monitoring/alerts.ts";
import { stamp } from "../figures.ts";
import { isShown, shorten } from "../redact.ts";
import type { Survey } from "../survey.ts";
import type { Problem } from "./problem.ts";

/** Whether anyone was told of a problem's worst alert. Pulse says when it last sent something, and what it would do now. */
export async function readNotified(survey: Survey, problem: Problem): Promise<string | undefined> {
  const id = problem.alerts[0]?.id;
  if (!id || !isShown(problem)) return undefined;
  const delivery = await survey.read("whether anyone was notified", DELIVERY, { alertIdentifier: id });
  if (!delivery) return undefined;
  if (delivery.lastNotified) return `yes, last at ${stamp(delivery.lastNotified)}`;
  const reason = delivery.status === "would_send" ? "not yet" : (delivery.reason ?? delivery.status);
  return `no: ${shorten(reason, 60).replaceAll("_", " ")}`;
}
