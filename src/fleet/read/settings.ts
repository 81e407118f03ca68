import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import type { Route } from "../../pulse/monitoring/lenient.ts";
import { ALERT_SETTINGS } from "../../pulse/monitoring/settings.ts";
import type { AlertSettings } from "../model/alert-settings.ts";
import { sourceOfRoute } from "./route-sources.ts";
import type { Survey } from "./survey.ts";

export function readAlertSettings(survey: Survey): Promise<AlertSettings | undefined> {
  return survey.read("whether alerts are switched on", ALERT_SETTINGS);
}

/**
 * Reads a route that needs the scope settings:read. Most tokens lack that scope, and an older Pulse may lack the
 * route. Trying again would help with neither, so both give `undefined` and leave nothing unchecked.
 */
export async function readIfAllowed<Value>(
  survey: Survey,
  what: string,
  route: Route<Value>,
  query: JsonObject = {},
): Promise<Value | undefined> {
  if (!allowsScope(survey.options.live.token.scopes, "settings:read")) return undefined;
  return readUnlessAbsent(survey, what, route, query);
}

/** Reads a route that this Pulse may lack, or may keep from this token. */
export async function readUnlessAbsent<Value>(
  survey: Survey,
  what: string,
  route: Route<Value>,
  query: JsonObject = {},
): Promise<Value | undefined> {
  const reading = survey.get(route, query);
  const failure = await reading.then(() => undefined, toFailure);
  const isStandingLimit = failure?.info.status === 403 || failure?.code === "route_unavailable";
  return isStandingLimit ? undefined : survey.attempt({ source: sourceOfRoute(route.path), what }, reading);
}
