// The one judgement. All that Pulse says becomes symptoms here, and symptoms become problems. The tools, the alert
// events, the views and the report select from the result, and decide nothing themselves.
import { distinct, groupBy } from "../../base/lists.ts";
import { groupBackupProblems } from "../backups/group.ts";
import { isNotable, type Symptom, withCause } from "../checks/symptom.ts";
import type { Alert, Alerts } from "../model/alert.ts";
import type { ReplicationJob } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { hostOfSource } from "../model/sources.ts";
import { quietReadingSymptoms } from "../monitor/quiet-readings.ts";
import { alertSymptoms } from "../problems/alert-symptoms.ts";
import { findingSymptoms } from "../problems/finding-symptoms.ts";
import { mergeWorkloads } from "../problems/merge/index.ts";
import { honourMuting } from "../problems/muting.ts";
import { blameHosts } from "../problems/outages.ts";
import { rowSymptoms } from "../problems/platforms/index.ts";
import { sourceSymptoms } from "../problems/source-symptoms.ts";
import { readAlerts } from "../read/alerts.ts";
import { readFindings } from "../read/findings.ts";
import { type Overview, readMutedIds, readOverview } from "../read/overview.ts";
import { readOwnAlerts } from "../read/own-alerts.ts";
import { readReplication, replicationSymptoms } from "../read/replication.ts";
import { readAlertSettings } from "../read/settings.ts";
import { readSources } from "../read/sources.ts";
import type { Survey } from "../read/survey.ts";
import { type BackupExamination, examineBackups } from "./backups.ts";
import { examineCapacity, type StoreForecast } from "./capacity.ts";
import { type Health, healthOf } from "./health.ts";
import { byUrgency, type Problem, toProblems } from "./problem.ts";
import { noteUnchecked, type Watch } from "./unchecked.ts";

/** The parts of the judgement that cost many requests, and are made only for an answer that has a use for them. */
export interface Extras {
  /** Backups are always judged. With this, their period from this time on is read as well. */
  backupsSince?: number;
  /** Every store is forecast, and not only those that are likeliest to run out. */
  forecasts?: boolean;
  /** False for an answer that says of each store whether its history is too short, and so needs no note of that. */
  notesShortHistories?: boolean;
  /** Nothing is forecast, for an answer that has other uses for its requests. */
  withoutGrowth?: boolean;
}

export interface Judgement {
  scope: Scope;
  /** What needs attention in the scope, worst first. */
  problems: Problem[];
  /** Every symptom in the scope, the minor ones too. */
  symptoms: Symptom[];
  /** The resources that have only minor symptoms, such as being stopped, and so no problem here. */
  quiet: Resource[];
  healthOf(resource: Resource): Health;
  /** The problems that some of the symptoms in the scope make, minor or not. */
  problemsOf(isWanted: (symptom: Symptom) => boolean): Problem[];
  mutedIds: Set<string>;
  /** Those of the whole fleet. Absent if they could not be read. */
  alerts: Alerts | undefined;
  replication: ReplicationJob[];
  backups: BackupExamination | undefined;
  forecasts: StoreForecast[];
}

/** Judges a scope, and notes in the survey what could not be checked. The scope is read along with the rest. */
export async function collect(survey: Survey, scoping: Promise<Scope>, extras: Extras = {}): Promise<Judgement> {
  const [watch, replication, scope] = await Promise.all([readWatch(survey, scoping), readReplication(survey), scoping]);
  const { alerts, settings, mutedIds, overview } = watch;
  const sources = watch.sources.failing;
  const { inventory } = scope;
  const [ofPulseItself, findings, backups, capacity] = await Promise.all([
    scope.resource ? [] : readOwnAlerts(survey),
    readFindings(survey, scope, overview),
    examineBackups(survey, scope, { sources, settings, alerts: alerts?.open, since: extras.backupsSince }),
    extras.withoutGrowth
      ? { symptoms: [], forecasts: [] }
      : examineCapacity(survey, scope, alerts, {
          everyStore: extras.forecasts,
          notesShortHistories: extras.notesShortHistories,
        }),
  ]);
  noteUnchecked(survey, scope, watch);

  const ofAlerts = alertSymptoms(alerts?.open ?? [], inventory);
  const ofRows = inventory.all.flatMap((resource) => rowSymptoms(resource, { inventory, now: survey.now, settings }));
  const ofFleet = [
    ...ofPulseItself,
    ...sourceSymptoms(sources, inventory),
    ...mergeWorkloads([...ofAlerts, ...ofRows], inventory, mutedIds),
    ...replicationSymptoms(replication, inventory),
    ...findingSymptoms(findings, inventory),
    ...(settings ? quietReadingSymptoms(inventory, settings, ofAlerts, mutedIds) : []),
  ];
  // These were examined for this scope alone, which for a PBS includes the guests whose copies it keeps.
  const ofScope = [...(backups?.symptoms ?? []), ...capacity.symptoms];
  const all = honourMuting([...ofFleet, ...ofScope], inventory, mutedIds);
  const symptoms = all.filter((symptom, index) => index >= ofFleet.length || scope.includesRecord(symptom));

  const problems = groupBackupProblems(problemsIn(scope, all, symptoms));
  const withProblem = new Set(problems.flatMap((problem) => problem.symptoms.map(({ resource }) => resource)));
  const byResource = groupBy(all, ({ resource }) => resource?.id);
  return {
    scope,
    problems,
    symptoms,
    quiet: distinct(symptoms.map(({ resource }) => resource)).filter((resource) => !withProblem.has(resource)),
    healthOf: (resource) => healthOf(resource, byResource.get(resource.id) ?? [], inventory, survey.now),
    problemsOf: (isWanted) => toProblems(symptoms.filter(isWanted), inventory).sort(byUrgency),
    mutedIds,
    alerts,
    replication,
    backups,
    forecasts: capacity.forecasts,
  };
}

/** For an answer that tells of no problems, but must still say where Pulse is blind. */
export async function collectUnchecked(survey: Survey, scope: Scope): Promise<void> {
  noteUnchecked(survey, scope, await readWatch(survey, Promise.resolve(scope)));
}

async function readWatch(survey: Survey, scoping: Promise<Scope>): Promise<Watch & { overview: Overview }> {
  const [alerts, settings, sources, overview, { inventory }] = await Promise.all([
    readAlerts(survey),
    readAlertSettings(survey),
    readSources(survey),
    readOverview(survey),
    scoping,
  ]);
  const mutedIds = await readMutedIds(survey, overview, inventory);
  const failing = sources.failing.map((source) => {
    return { ...source, isExpected: mutedIds.has(hostOfSource(source, inventory)?.id ?? "") };
  });
  return { alerts, settings, sources: { ...sources, failing }, overview, mutedIds };
}

/** The problems that some open alerts belong to, from those alerts and the resources' rows alone. */
export function problemsOfAlerts(
  alerts: Alert[],
  inventory: Inventory,
  now: number,
  mutedIds = new Set<string>(),
): Problem[] {
  const ofAlerts = alertSymptoms(alerts, inventory);
  const resources = distinct(ofAlerts.map(({ resource }) => resource));
  const ofRows = resources.flatMap((resource) => rowSymptoms(resource, { inventory, now }));
  const merged = mergeWorkloads([...ofAlerts, ...ofRows], inventory, mutedIds);
  return toProblems(honourMuting(merged, inventory, mutedIds), inventory).filter(
    (problem) => problem.alerts.length > 0,
  );
}

/** The same with what went down with a host put down to that host, as an answer about the whole fleet has it. */
export function outagesOfAlerts(alerts: Alert[], inventory: Inventory): Problem[] {
  const merged = mergeWorkloads(alertSymptoms(alerts, inventory), inventory);
  return toProblems(blameHosts(merged, new Scope(inventory)), inventory);
}

/** The problems that some alerts were. What the resources' rows say now has no bearing on the past. */
export function pastProblemsOfAlerts(alerts: Alert[], inventory: Inventory): Problem[] {
  return toProblems(mergeWorkloads(alertSymptoms(alerts, inventory), inventory), inventory);
}

/** Symptoms that need no attention, such as a guest being stopped, in the form of problems, for a list of their own. */
export function lesserProblems(symptoms: Symptom[], inventory: Inventory): Problem[] {
  return toProblems(symptoms, inventory);
}

/** A problem counts if any of its symptoms is in the scope, and is then told whole, as with a pool on three stores. */
function problemsIn(scope: Scope, all: Symptom[], inScope: Symptom[]): Problem[] {
  const causes = new Set(inScope.map(({ cause }) => cause));
  const relevant = all.filter(({ cause }) => causes.has(cause));
  const problems = toProblems(joinMinorSymptoms(blameHosts(relevant, scope)), scope.inventory);
  const isAskedAbout = ({ resource }: Symptom): boolean => resource !== undefined && resource.id === scope.resource?.id;
  return problems
    .filter(({ symptoms }) => symptoms.some((symptom) => isNotable(symptom) || isAskedAbout(symptom)))
    .sort(byUrgency);
}

/** A minor symptom is no item by itself. Where its resource has a real problem, it is told along with that. */
function joinMinorSymptoms(symptoms: Symptom[]): Symptom[] {
  const notable = symptoms.filter(isNotable);
  const notableCauses = new Set(notable.map(({ cause }) => cause));
  const ownNotable = notable.filter(({ downWith, finding }) => !downWith && !finding);
  const byResource = groupBy(ownNotable, ({ resource }) => resource?.id);
  return symptoms.map((symptom) => {
    const { minor, echo, cause, resource } = symptom;
    if (!minor || echo || !resource || notableCauses.has(cause)) return symptom;
    const [companion] = byResource.get(resource.id) ?? [];
    return companion ? withCause(symptom, companion.cause) : symptom;
  });
}
