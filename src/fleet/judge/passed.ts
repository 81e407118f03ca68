// Not finding a fault again shows that it has ended only if the checks that found it have run. What that takes is
// written down with the fault, as the names of some conditions.

import { distinct } from "../../base/lists.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { CHECKS, checkById } from "../checks/catalogue.ts";
import type { Check, Need } from "../checks/check.ts";
import { hasEffect, type Symptom } from "../checks/symptom.ts";
import type { Source } from "../model/gaps.ts";
import type { Resource } from "../model/resource.ts";
import type { Survey } from "../read/survey.ts";
import { isBlindTo } from "./blind-spots.ts";
import type { Fault } from "./faults.ts";

const SOURCES: Record<Need, Source> = {
  alerts: "alerts",
  ownAlerts: "own-alerts",
  findings: "findings",
  settings: "settings",
  sources: "sources",
  backups: "backups",
  replication: "replication",
  history: "history",
};

/** A token with this scope sees more of that source, so one without it may only be missing the fault. */
const WIDER_SCOPES: Partial<Record<Source, string>> = { sources: "settings:read", findings: "ai:execute" };

/** The standing limits of these are about faults that are never found, and not about those that were. */
const ONLY_GAPS_COUNT: Source[] = ["alerts", "sources"];

/** Unlike `history`, this holds where a history was read, and is too short for a forecast. */
const NO_GAP_IN_HISTORY = "no-gap-in-history";

interface Circumstances {
  host: Resource | undefined;
  /** The resource has a fault which keeps it from running, whatever its status. */
  isDown: boolean;
}

type Condition = (survey: Survey, resource: Resource | undefined, circumstances: Circumstances) => boolean;

/** By the check of a topic. A resource can stay listed and lose a reading, and these checks then find nothing. */
const READINGS: Record<string, string> = {
  "space.low": "disk reading",
  "memory.low": "memory reading",
};

export const CONDITIONS = new Map<string, Condition>([
  ...[...Object.values(SOURCES), "resources" as const].map((source): [string, Condition] => [source, wasRead(source)]),
  ...Object.values(WIDER_SCOPES).map((scope): [string, Condition] => [scope, (survey) => hasScope(survey, scope)]),
  ...CHECKS.map((check): [string, Condition] => [check.id, canJudge(check)]),
  ["disk reading", (_, resource) => resource?.usage.disk !== undefined || Boolean(resource?.filesystems.length)],
  ["memory reading", (_, resource) => resource?.usage.memory !== undefined],
  [NO_GAP_IN_HISTORY, (survey, resource) => !hasGap(survey, "history", resource)],
  ["running", (_, resource, { isDown }) => resource?.status !== "offline" && !isDown],
]);

export const SCOPE_CONDITIONS = Object.values(WIDER_SCOPES);

function wasRead(source: Source): Condition {
  return (survey, resource) =>
    resource && !ONLY_GAPS_COUNT.includes(source)
      ? !survey.isUnchecked(source, resource)
      : !hasGap(survey, source, resource);
}

function hasGap(survey: Survey, source: Source, resource: Resource | undefined): boolean {
  const gaps = survey.gaps.filter((gap) => gap.source === source);
  return gaps.some(({ resources }) => !resource || !resources || resources.some(({ id }) => id === resource.id));
}

function canJudge({ id, on }: Check): Condition {
  return ({ now }, resource, { host }) => {
    // What an agent does not read of a container is said on its host's row.
    const rows = distinct([resource, resource?.type === "app-container" ? host : undefined]);
    // A check that searches the whole fleet has no `on`, and can be as blind to a resource as any other.
    const applies = resource !== undefined && (on?.(resource) ?? true);
    return applies && !rows.some((each) => isBlindTo(id, each, now));
  };
}

function hasScope(survey: Survey, scope: string): boolean {
  return allowsScope(survey.options.live.token.scopes, scope);
}

export function conditionsOf(fault: Fault, survey: Survey, host: Resource | undefined): string[] {
  const { symptoms, resource } = fault;
  // A store that has just been emptied has no forecast, and does not need one to show that it is no longer full.
  // But one whose history was not read may be filling as fast as before.
  const all = distinct(symptoms.flatMap(sourcesOf));
  const sources = all.length > 1 ? all.map((source) => (source === "history" ? NO_GAP_IN_HISTORY : source)) : all;
  const scopes = distinct(all.map((source) => WIDER_SCOPES[source])).filter((scope) => hasScope(survey, scope));
  if (!resource) return [...sources, ...scopes];
  // What has stopped has no readings, and a row that has lost a part gives that part's check nothing to judge.
  const ofReadings = keepsDown(fault) ? [] : symptoms.filter(isOfReadings);
  const checks = distinct(ofReadings.flatMap(({ check, topic }) => [check, READINGS[topic.check]])).filter((id) =>
    CONDITIONS.get(id)?.(survey, resource, { host, isDown: false }),
  );
  const running = ofReadings.length > 0 && resource.status !== "offline" ? ["running"] : [];
  return distinct(["resources", ...sources, ...scopes, ...checks, ...running]);
}

export function keepsDown({ topic, symptoms }: Fault): boolean {
  return (
    symptoms.some((symptom) => hasEffect(symptom, "down")) || checkById(topic.check).effects?.includes("down") === true
  );
}

function sourcesOf({ check, alert }: Symptom): Source[] {
  // An alert is reported as the check that lists its kind, but it is Pulse that judges it.
  if (alert) return ["alerts"];
  const { needs = [] } = checkById(check);
  return needs.length > 0 ? needs.map((need) => SOURCES[need]) : ["resources"];
}

function isOfReadings({ topic }: Symptom): boolean {
  return !["backup", "replication", "finding"].includes(checkById(topic.check).kind);
}
