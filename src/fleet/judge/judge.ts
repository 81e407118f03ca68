// The one judgement. All that Pulse says becomes symptoms here, and symptoms become problems. The tools, the alert
// events, the views and the report select from the result, and decide nothing themselves.

import { distinct } from "../../base/lists.ts";
import type { StoreForecast } from "../analysis/forecast/capacity.ts";
import { checkById, runChecks } from "../checks/catalogue.ts";
import type { Need, Reads } from "../checks/check.ts";
import { isNotable, type Symptom } from "../checks/symptom.ts";
import type { Alert, Alerts } from "../model/alert.ts";
import type { MutedIds } from "../model/alert-settings.ts";
import type { ReplicationJob } from "../model/backup.ts";
import { hostWhoseRaidLost, poolsThatLost } from "../model/disks.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { Silencers } from "../model/silencers.ts";
import { hostOfSource } from "../model/sources.ts";
import { isGuest } from "../model/types.ts";
import { readAlerts, readAlertsAndStates } from "../read/alerts.ts";
import { readFindings } from "../read/findings.ts";
import { type Overview, readMutedIds, readOverview } from "../read/overview.ts";
import { readOwnAlerts } from "../read/own-alerts.ts";
import { readReplication } from "../read/replication.ts";
import { readAlertSettings } from "../read/settings.ts";
import { readSources } from "../read/sources.ts";
import { Survey } from "../read/survey.ts";
import type { Acceptances } from "./accepted.ts";
import { honourAcceptances, readAccepted } from "./accepted.ts";

import { noteUnreadReplication } from "./backup-gaps.ts";
import { type BackupExamination, examineBackups } from "./backups.ts";

import { readCapacity } from "./capacity.ts";
import { correlate } from "./correlate.ts";
import { type Health, healthFinder } from "./health.ts";
import type { PlacedSymptom } from "./problem.ts";
import { byUrgency, narrow, type Problem } from "./problem.ts";
import { noteUnchecked, type Watch } from "./unchecked.ts";

/** Beyond this many resources, the charts may use up the minute's requests, so the backups are read first. */
const LARGE_SCOPE = 2000;

type Ignorable = Extract<Need, "backups" | "findings" | "history" | "ownAlerts" | "replication">;

/** What an answer has a use for. By default that is every check, for every resource in its scope. */
export interface Focus {
  /** These are not read, so the checks that need them do not run. */
  ignores?: Ignorable[];
  /** The answer tells only how these resources are. What the judgement says of any other may be incomplete. */
  only?: Resource[] | undefined;
  /** The backups of the period from this time on are read as well. */
  backupsSince?: number;
}

export interface Judgement {
  scope: Scope;
  /** What needs attention in the scope, worst first. */
  problems: Problem[];
  /** The faults that need no attention, such as being stopped, of the resources that have no problem. */
  minor: Problem[];
  /** What is no problem now, but belongs in an account of backups: past failures, doubts and deleted guests. */
  remarks: Problem[];
  /** Every symptom in the scope, the minor ones too. */
  symptoms: PlacedSymptom[];
  healthOf(resource: Resource): Health;
  /** The problems that some of the symptoms in the scope make, minor or not. */
  problemsOf(isWanted: (symptom: PlacedSymptom) => boolean): Problem[];
  mutedIds: MutedIds;
  accepted: Acceptances;
  /** Those of the whole fleet. Absent if they could not be read. */
  alerts: Alerts | undefined;
  replication: ReplicationJob[];
  backups: BackupExamination | undefined;
  /** Fullest first. For the whole fleet, a guest's disks are here only if they are filling. */
  forecasts: (StoreForecast & { isFilling: boolean })[];
}

/** Judges a scope, and notes in the survey what could not be checked. The scope is read along with the rest. */
export async function judge(survey: Survey, scoping: Promise<Scope>, focus: Focus = {}): Promise<Judgement> {
  const { ignores = [], only, backupsSince } = focus;
  const reading = <Value>(need: Ignorable, read: (scope: Scope) => Promise<Value> | undefined) =>
    ignores.includes(need) ? undefined : scoping.then(read);
  // Each read waits only for what it needs.
  const watching = readWatch(survey, scoping);
  const examining = reading("backups", async (scope) => {
    const { sources, silencers } = await watching;
    return examineBackups(survey, scope, { failing: sources.failing, silencers, since: backupsSince, only });
  });
  const [scope, watch, replication, findings, ownAlerts, backups, history] = await Promise.all([
    scoping,
    watching,
    ignores.includes("replication") || only?.some(isGuest) === false ? undefined : readReplication(survey),
    reading("findings", async (scope) => readFindings(survey, scope, (await watching).overview)),
    reading("ownAlerts", (scope) => (scope.resource ? undefined : readOwnAlerts(survey))),
    examining,
    reading("history", async (scope) => {
      if ((only ?? scope.resources).length > LARGE_SCOPE) await examining;
      return readCapacity(survey, scope, only);
    }),
  ]);
  const { alerts, settings, silencers, mutedIds } = watch;
  const sources = watch.sources.failing;
  const { inventory } = scope;
  noteUnchecked(survey, scope, watch);
  noteUnreadReplication(survey, scope, replication ?? []);

  const reads: Reads = {
    ...{ inventory, now: survey.now, mutedIds, settings, silencers },
    ...{ alerts: alerts?.open, ownAlerts, findings, sources, replication, backups: backups?.faults, history },
  };
  const found = runChecks(reads, inventory.all);
  const accepted = readAccepted(survey);
  const correlated = correlate(
    found.filter((symptom) => !isRemark(symptom)),
    reads,
  );
  const all = honourAcceptances(correlated, accepted.entries, inventory, survey.now);
  const filling = new Set(found.map(({ forecast }) => forecast));
  return {
    scope,
    ...select(all, scope),
    remarks: found.filter(isRemark).flatMap((remark) => correlate([remark], reads)),
    healthOf: healthFinder(all, inventory, survey.now),
    mutedIds,
    accepted,
    alerts,
    replication: replication ?? [],
    backups,
    forecasts: (history?.forecasts ?? [])
      .map((forecast) => ({ ...forecast, isFilling: filling.has(forecast) }))
      .filter(({ store, isFilling }) => isFilling || scope.resource !== undefined || !isGuest(store.resource)),
  };
}

function isRemark({ check }: Symptom): boolean {
  return checkById(check).remark === true;
}

/** A problem counts if any of its symptoms is in the scope, and is then told whole, as with a pool on three stores. */
function select(all: Problem[], scope: Scope): Pick<Judgement, "problems" | "minor" | "symptoms" | "problemsOf"> {
  // Backups were examined for this scope alone, which for a PBS includes the guests whose copies it keeps.
  const isInScope = (symptom: PlacedSymptom): boolean =>
    symptom.kind === "backup" || scope.includesRecord(symptom) || scope.includes(symptom.home.workload?.lead);
  const symptoms = new Set(all.flatMap((problem) => problem.symptoms.filter(isInScope)));
  const inScope = all.filter((problem) => problem.symptoms.some((symptom) => symptoms.has(symptom)));
  const problemsOf: Judgement["problemsOf"] = (isWanted) =>
    inScope
      .flatMap((problem) => narrow(problem, (symptom) => symptoms.has(symptom) && isWanted(symptom), scope.inventory))
      .sort(byUrgency);

  const isAskedAbout = ({ resource }: Symptom): boolean => resource !== undefined && resource.id === scope.resource?.id;
  const problems = inScope.filter((problem) => problem.symptoms.some((each) => isNotable(each) || isAskedAbout(each)));
  const withProblem = new Set(problems.flatMap((problem) => problem.symptoms.map(({ resource }) => resource)));
  const minor = problemsOf(({ resource }) => resource !== undefined && !withProblem.has(resource));
  return { problems: problems.sort(byUrgency), minor, symptoms: [...symptoms], problemsOf };
}

/** For an answer that needs its scope before it can call `judge`. What every judgement reads is read meanwhile. */
export function readAhead(survey: Survey): void {
  // These notes are dropped, and `judge` makes its own when it takes the reads over.
  const ahead = new Survey(survey.options, survey.reads, survey.limits);
  void Promise.allSettled([readAlerts, readAlertSettings, readSources, readOverview].map((read) => read(ahead)));
}

/** For an answer that tells of no problems, but must still say where Pulse is blind. */
export async function collectUnchecked(survey: Survey, scope: Scope): Promise<void> {
  noteUnchecked(survey, scope, await readWatch(survey, Promise.resolve(scope)));
}

async function readWatch(
  survey: Survey,
  scoping: Promise<Scope>,
): Promise<Watch & Pick<Reads, "silencers"> & { overview: Overview }> {
  const [alerts, settings, sources, overview, { inventory }] = await Promise.all([
    readAlertsAndStates(survey),
    readAlertSettings(survey),
    readSources(survey),
    readOverview(survey),
    scoping,
  ]);
  const mutedIds = await readMutedIds(survey, overview, inventory);
  const failing = sources.failing.map((source) => {
    return { ...source, isExpected: mutedIds.has(hostOfSource(source, inventory)?.id ?? "") };
  });
  const silencers = settings && new Silencers(settings, inventory);
  return { alerts, settings, silencers, sources: { ...sources, failing }, overview, mutedIds };
}

/** The failure that explains an alert about old backups gives that alert its handle. Without such an alert, nothing is read. */
export async function readBackupsBehind(
  survey: Survey,
  alerts: Alert[],
  inventory: Inventory,
): Promise<Reads["backups"]> {
  const ofBackups = alerts.filter(({ kind }) => checkById("backup.stale").alerts?.includes(kind));
  const only = distinct(ofBackups.map(({ subject }) => inventory.ownerOf(subject)));
  if (only.length === 0) return undefined;
  const inquiry = { failing: [], silencers: undefined, since: undefined, only };
  return (await examineBackups(survey, new Scope(inventory), inquiry))?.faults;
}

/** The problems that some open alerts belong to, from those alerts, their resources' rows and whatever else was read. */
export function problemsOfAlerts(
  alerts: Alert[],
  inventory: Inventory,
  now: number,
  alsoRead: Pick<Reads, "mutedIds" | "backups"> = {},
): Problem[] {
  const reads = { inventory, now, alerts, ...alsoRead };
  const owners = distinct(alerts.map(({ subject }) => inventory.ownerOf(subject)));
  // A failed disk has the handle of the pool or the array that has lost it.
  const disks = inventory.ofType("physical_disk").filter(({ status }) => status !== "online");
  const arrays = disks.flatMap((disk) => [...poolsThatLost(disk, inventory), hostWhoseRaidLost(disk, inventory)]);
  const resources = distinct([...owners, ...arrays]);
  const symptoms = runChecks(reads, resources).filter((symptom) => !isRemark(symptom));
  return correlate(symptoms, reads, false).filter((problem) => problem.alerts.length > 0);
}

/** The problems that some alerts were. What the resources' rows say now has no bearing on the past. */
export function pastProblemsOfAlerts(alerts: Alert[], inventory: Inventory): Problem[] {
  const reads = { inventory, now: 0, alerts };
  return correlate(runChecks(reads, []), reads, false);
}
