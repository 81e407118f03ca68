// A route that fails is noted where it is read. This notes what is unchecked although Pulse did answer.

import { lowest } from "../../base/lists.ts";
import { HOUR, MINUTE, SECOND } from "../../base/time.ts";
import type { Alerts } from "../model/alert.ts";
import type { AlertSettings, MutedIds } from "../model/alert-settings.ts";
import { FAMILIES, isDockerContainer } from "../model/alert-settings.ts";
import type { Limit, Source } from "../model/gaps.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { PREDATES_ACTION, predates } from "../model/recent-actions.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import { comesFrom, type FailingSource } from "../model/sources.ts";
import { isHost } from "../model/types.ts";
import { ageOf } from "../present/figures.ts";
import { combine, freeText, shorten } from "../present/redact.ts";
import type { Sources } from "../read/sources.ts";
import type { Survey } from "../read/survey.ts";
import { noteBlindSpots } from "./blind-spots.ts";
import { silentHostOf } from "./outages.ts";
import { isExcused } from "./silence.ts";
import { noteUnlistedObjects } from "./unlisted-objects.ts";

/** Pulse evaluates its alerts on every poll. This leaves room for a clock that is a few minutes off. */
const OLDEST_EVALUATION = 15 * MINUTE;
/** Pulse calls a reading stale after a minute or two, even of something that it polls less often, as it does disks. */
const USUAL_SILENCE = 5 * MINUTE;
const USUAL_SILENCE_OF_DISK = HOUR;

/** What Pulse says about its own watch over the fleet. */
export interface Watch {
  alerts: Alerts | undefined;
  settings: AlertSettings | undefined;
  sources: Sources;
  mutedIds: MutedIds;
}

export function noteUnchecked(survey: Survey, scope: Scope, watch: Watch): void {
  const { inventory } = scope;
  const { alerts, settings, sources, mutedIds } = watch;
  const resources = scope.resources;
  if (inventory.whole && inventory.all.length === 0)
    survey.note({
      source: "resources",
      code: "missing",
      what: "resources",
      why: "Pulse lists none: it has just started, or monitors nothing.",
    });
  noteOutdated(survey, scope);
  noteUnlistedObjects(survey, inventory, resources);
  if (alerts) noteAlerts(survey, alerts);
  if (settings) noteSwitchedOff(survey, settings, resources);

  const failing = sources.failing.filter(
    (source) => !scope.resource || resources.some((each) => comesFrom(each, source)),
  );
  for (const source of failing) {
    const itsResources = inventory.all.filter((each) => comesFrom(each, source));
    noteSource(survey, source, "resources", itsResources);
  }
  const reliedOn = [...resources, ...scope.dependencies];
  noteBlindSpots(survey, reliedOn, inventory);
  const unexplained = reliedOn.filter((resource) => !failing.some((source) => comesFrom(resource, source)));
  noteSilence(survey, scope, unexplained, mutedIds);
  if (!scope.resource && !sources.hasConnections)
    survey.noteNotCovered("Connections that never worked: Pulse lists them only for a token with settings:read.", {
      source: "sources",
    });
}

/** Something that is meant to be away leaves nothing to check again, so it is only a standing limit. */
export function noteSource(survey: Survey, failing: FailingSource, source: Source, resources: Resource[]): void {
  const what = freeText(shorten(failing.name, 60));
  const why = `Pulse cannot collect from it (${failing.state}), so its data is old or missing.`;
  if (failing.isExpected) noteMeantToBeAway(survey, what, { source, resources });
  else survey.note({ source, code: "missing", resources, what, why });
}

function noteMeantToBeAway(survey: Survey, names: string, about: Omit<Limit, "sentence">): void {
  const sentence = combine([names], ([who]) => `${who}: muted or expected to be offline, and not reporting.`);
  survey.noteNotCovered(sentence, about);
}

function noteAlerts(survey: Survey, { evaluatedAt = survey.now, coverage = "current" }: Alerts): void {
  if (survey.now - evaluatedAt > OLDEST_EVALUATION)
    survey.note({
      source: "alerts",
      code: "stale",
      what: "alerts",
      why: `Pulse last evaluated them ${ageOf(evaluatedAt, survey.now)} ago.`,
    });
  if (coverage !== "current")
    survey.note({
      source: "alerts",
      code: "stale",
      what: "alerts",
      why: `Pulse's coverage of the fleet is ${coverage}.`,
    });
}

/** Finding no problem is no all-clear where Pulse has not heard from a resource, or from its host. */
function noteSilence(survey: Survey, scope: Scope, resources: Resource[], mutedIds: MutedIds): void {
  const { inventory, resource: asked } = scope;
  const silent = resources.filter((resource) => silentSince(resource, inventory, survey.now) !== undefined);
  const excused = new Set(silent.filter((resource) => isExcused(resource, inventory, mutedIds)));
  if (excused.size > 0)
    noteMeantToBeAway(survey, survey.namesOf([...excused], 3), { source: "resources", resources: [...excused] });
  const unexcused = silent.filter((resource) => !excused.has(resource));
  if (unexcused.length === 0) return;

  const times = unexcused.filter(isShown).map((resource) => silentSince(resource, inventory, survey.now));
  const age = ageOf(lowest(times), survey.now);
  if (asked && unexcused.includes(asked)) {
    const host = silentHostOf(asked, inventory);
    const ofHost = host ? ` Its host ${host.name} is ${host.status === "offline" ? "offline" : "silent too"}.` : "";
    survey.note({
      source: "resources",
      code: "stale",
      resources: unexcused,
      what: "its present state",
      why: isShown(asked) ? `Its readings are ${age} old.${ofHost}` : "Its readings are old.",
    });
    return;
  }
  const hostsFirst = unexcused.sort((a, b) => Number(isHost(b)) - Number(isHost(a)));
  survey.note({
    source: "resources",
    code: "stale",
    resources: unexcused,
    what: survey.namesOf(hostsFirst),
    why: `Pulse has had no new readings${age ? ` for up to ${age}` : ""}.`,
  });
}

function silentSince(resource: Resource, inventory: Inventory, now: number): number | undefined {
  const { staleSince } = resource;
  const silentHost = isHost(resource) ? resource : silentHostOf(resource, inventory);
  if (silentHost?.staleSince) return staleSince ?? silentHost.staleSince;
  return staleSince !== undefined && now - staleSince > usualSilenceOf(resource) ? staleSince : undefined;
}

function usualSilenceOf({ type, row }: Resource): number {
  if (type === "physical_disk") return USUAL_SILENCE_OF_DISK;
  const secondsBetweenRuns = type === "network-endpoint" ? (row.availability?.pollIntervalSeconds ?? 0) : 0;
  return USUAL_SILENCE + secondsBetweenRuns * SECOND;
}

/** Notes each resource in the scope whose row is older than an action of this process. */
export function noteOutdated(survey: Survey, scope: Scope): void {
  for (const run of survey.reads.actions.all) {
    const resource = scope.inventory.get(run.resourceId);
    if (resource && scope.includes(resource) && predates(resource, run))
      survey.note({
        source: "resources",
        code: "stale",
        resources: [resource],
        what: shorten(survey.namesOf([resource]), 60),
        why: PREDATES_ACTION,
      });
  }
}

// Where alerts are switched off Pulse evaluates nothing, and still says that its coverage is current.

const SWITCHED_OFF = "They are switched off in Pulse's alert settings.";

/** What the user switched off is unchecked. What is off by Pulse's own default is only a standing limit. */
export function noteSwitchedOff(survey: Survey, settings: AlertSettings, resources: Resource[]): void {
  if (!settings.enabled) {
    survey.note({ source: "alerts", code: "switched-off", what: "all alerts", why: SWITCHED_OFF });
    return;
  }
  for (const { name, has, off, offlineOff } of FAMILIES) {
    const isOff = settings[off] || (offlineOff && settings[offlineOff]);
    if (isOff && resources.some(has))
      survey.note({
        source: "alerts",
        code: "switched-off",
        resources: resources.filter(has),
        what: `${settings[off] ? "alerts" : "offline alerts"} of ${name}`,
        why: SWITCHED_OFF,
      });
  }
  const ofMutedHosts = resources.filter(
    (each) => isDockerContainer(each) && settings.dockerMutedContainerHosts[each.row.docker?.hostSourceId ?? ""],
  );
  if (ofMutedHosts.length > 0)
    survey.note({
      source: "alerts",
      code: "switched-off",
      resources: ofMutedHosts,
      what: "alerts of the containers on some Docker hosts",
      why: SWITCHED_OFF,
    });
  const { cpu, memory, disk } = settings.dockerDefaults ?? {};
  const hasDockerThresholds = [cpu, memory, disk].some((threshold) => threshold?.trigger);
  if (!hasDockerThresholds && resources.some(isDockerContainer))
    survey.noteNotCovered("Docker containers' CPU, memory and disk alerts: off by default in Pulse.", {
      source: "alerts",
      resources: resources.filter(isDockerContainer),
    });
}
