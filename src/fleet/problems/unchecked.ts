// A route that fails is noted where it is read. This notes what is unchecked although Pulse did answer.
import { MINUTE } from "../../base/time.ts";
import { ageOf } from "../figures.ts";
import { isShown, shorten } from "../redact.ts";
import type { Scope } from "../resolve/scope.ts";
import type { Resource } from "../resources/resource.ts";
import { comesFrom, type FailingSource } from "../resources/sources.ts";
import type { Survey } from "../survey.ts";
import type { Alerts } from "./alerts.ts";
import { silentHostOf } from "./outages.ts";

/** Pulse evaluates its alerts on every poll. This leaves room for a clock that is a few minutes off. */
const OLDEST_EVALUATION = 15 * MINUTE;

export function noteUnchecked(
  survey: Survey,
  scope: Scope,
  alerts: Alerts | undefined,
  sources: FailingSource[],
): void {
  const { inventory, resource } = scope;
  if (alerts) noteAlerts(survey, alerts);
  const resources = scope.resources;
  const relevant = sources.filter((source) => !resource || resources.some((each) => comesFrom(each, source)));
  for (const source of relevant) noteSource(survey, source);
  if (resource && !relevant.some((source) => comesFrom(resource, source))) noteSilence(survey, resource, scope);
  if (inventory.whole && inventory.all.length === 0)
    survey.note("resources", "Pulse lists none: it has just started, or monitors nothing.");
}

export function noteSource(survey: Survey, { name, state }: FailingSource): void {
  survey.note(shorten(name, 60), `Pulse cannot collect from it (${state}), so its data is old or missing.`);
}

function noteAlerts(survey: Survey, { evaluatedAt = survey.now, coverage = "current" }: Alerts): void {
  if (survey.now - evaluatedAt > OLDEST_EVALUATION)
    survey.note("alerts", `Pulse last evaluated them ${ageOf(evaluatedAt, survey.now)} ago.`);
  if (coverage !== "current") survey.note("alerts", `Pulse's coverage of the fleet is ${coverage}.`);
}

/** Finding no problem is no all-clear where Pulse has not heard from a resource, or from its host. */
function noteSilence(survey: Survey, resource: Resource, { inventory }: Scope): void {
  const host = silentHostOf(resource, inventory);
  const age = ageOf(resource.staleSince ?? host?.staleSince, survey.now);
  if (!age) return;
  const ofHost = host ? ` Its host ${host.name} is ${host.status === "offline" ? "offline" : "silent too"}.` : "";
  survey.note(
    "its present state",
    isShown(resource) ? `Its readings are ${age} old.${ofHost}` : "Its readings are old.",
  );
}
