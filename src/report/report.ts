// The morning check: one judgement of the fleet, for a person to read, and the tools' answers, for a program.

import { type Failure, messageOf, toFailure } from "../base/failure.ts";
import { isoSeconds, MINUTE } from "../base/time.ts";
import { readNotificationsOff } from "../fleet/answers/notifications.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { type Judgement, judge } from "../fleet/judge/judge.ts";
import type { Unchecked } from "../fleet/model/gaps.ts";
import { isShown } from "../fleet/model/privacy.ts";
import { updatesOf } from "../fleet/present/facts/index.ts";
import { type Identity, identityOf } from "../fleet/present/identity.ts";
import { redact } from "../fleet/present/redact.ts";
import { listUnchecked } from "../fleet/present/unchecked.ts";
import { MAX_ALERT_PAGES } from "../fleet/read/alerts.ts";
import { readInventory, requireInventory } from "../fleet/read/inventory.ts";
import { Survey } from "../fleet/read/survey.ts";
import { readScope } from "../fleet/resolve/scope.ts";
import { ATTENTION } from "../pulse/monitoring/alerts.ts";
import { forecastStorage, type StorageForecast, withoutCharts } from "../tools/insights/forecast-storage.ts";
import { type Attention, attentionOf } from "../tools/insights/get-attention.ts";
import { type BackupStatus, getBackupStatus } from "../tools/insights/get-backup-status.ts";
import { getHistory, type History } from "../tools/insights/get-history.ts";
import { type Briefing, briefingOf, type Placed, placed } from "./briefing.ts";

/** All the reading ends after this long. It leaves a large fleet time to wait for several minutes' requests. */
const DEADLINE = 5 * MINUTE;

export interface Updates {
  unchecked: Unchecked[] | undefined;
  /** How many resources are local-only, so that their updates are not shown. */
  withheld: number;
  resources: Placed<Identity & { updates: string }>[];
}

/** An answer that could not be had at all is absent, and named in `unchecked`. */
export interface Report {
  /** `incomplete` means that nothing is critical among what could be checked. */
  status: "critical" | "incomplete" | "warning" | "ok";
  asOf: string;
  since: string;
  unchecked: Unchecked[];
  problems?: Attention | undefined;
  backups?: BackupStatus | undefined;
  storage?: StorageForecast | undefined;
  updates?: Updates | undefined;
  changes?: History | undefined;
}

/** What the text and the page are made of. */
export interface ReportToRead extends Omit<Report, "problems"> {
  /** Absent if nothing could be judged. */
  briefing?: Briefing | undefined;
  notCovered: string[];
  notificationsOff?: string | undefined;
}

export interface Request {
  from: number;
  now: number;
  showLocalOnly: boolean;
  /** Hears how many seconds it will be until Pulse may be asked again. */
  onWait(seconds: number): void;
}

interface Judged {
  judgement: Judgement;
  attention: Attention;
  notificationsOff: string | undefined;
}

/** A check that fails is named, and the others go on. Both forms are redacted, each for its own reader. */
export async function makeReport(fleet: Fleet, request: Request): Promise<{ json: Report; toRead: ReportToRead }> {
  const since = isoSeconds(request.from);
  const whole = fleet.survey({ timeLimit: DEADLINE, keepReads: true, waitForAllowance: request.onWait });
  // No model reads the text and the page, so they show paths.
  const toPerson = { ...whole.disclosure, isPerson: true, paths: true, localOnly: request.showLocalOnly };
  const hang = await hangOf(whole);
  const failures: Unchecked[] = [];
  const surveys: Survey[] = [];
  const newSurvey = (): Survey => {
    surveys.push(new Survey(whole.options, whole.reads, whole.limits));
    return surveys.at(-1) as Survey;
  };
  /** Each check keeps its own notes, and shares the reads and the deadline of the whole. */
  const check = <Answer>(what: string, ask: (survey: Survey) => Promise<Answer>): Promise<Answer | undefined> =>
    (hang ? Promise.reject(hang) : ask(newSurvey())).catch(
      (error) => void failures.push({ what, why: messageOf(error) }),
    );
  // A failed read is not kept. The checks run together, so that they share that too, and wait for it only once.
  const [judged, backups, storage, updates, updatesToRead, changes] = await Promise.all([
    check("problems", (survey) => judgeFleet(survey, request.from)),
    check("backups", (survey) => getBackupStatus(survey, { since })),
    check("storage", forecastStorage),
    check("updates", (survey) => pendingUpdates(survey, whole.disclosure.localOnly)),
    check("updates", (survey) => pendingUpdates(survey, toPerson.localOnly)),
    check("changes", (survey) => getHistory(survey, { since })),
  ]);

  const problems = judged?.attention;
  const unchecked = listUnchecked([...failures, ...surveys.flatMap(({ gaps }) => gaps)]);
  const head = { status: statusOf(judged?.judgement, unchecked), asOf: isoSeconds(request.now), since, unchecked };
  const parts = { backups, storage: storage && withoutCharts(storage), updates, changes };
  const toRead: ReportToRead = {
    ...head,
    ...parts,
    updates: updatesToRead && judged ? withPlaces(updatesToRead, judged.judgement) : updatesToRead,
    briefing: judged && briefingOf(judged.judgement, { storage, changes }, whole.now),
    notCovered: problems?.notCovered ?? [],
    notificationsOff: judged?.notificationsOff,
  };
  return { json: redact({ ...head, problems, ...parts }, whole.disclosure), toRead: redact(toRead, toPerson) };
}

/** The report of a check that could not begin. The page may be published, so `why` loses its addresses and paths. */
export function unmadeReport(why: string, now: number): ReportToRead {
  const asOf = isoSeconds(now);
  const unchecked = redact([{ what: "everything", why }], { addresses: false, paths: false, localOnly: false });
  return { status: "incomplete", asOf, since: asOf, unchecked, notCovered: [] };
}

/** If neither the resources nor the alerts come in time, Pulse hangs, and each later read would only wait again. */
async function hangOf(survey: Survey): Promise<Failure | undefined> {
  try {
    await Promise.any([requireInventory(survey), survey.getPages(ATTENTION, { filter: "all" }, MAX_ALERT_PAGES)]);
    return undefined;
  } catch (error) {
    const failures = (error as AggregateError).errors.map(toFailure);
    return failures.every(({ code }) => code === "timeout") ? failures[0] : undefined;
  }
}

/** The judgement with all its parts, so that no store and no backup of the period is left out of it. */
async function judgeFleet(survey: Survey, from: number): Promise<Judged> {
  const judgement = await judge(survey, readScope(survey, undefined), { backupsSince: from, forecasts: true });
  const notificationsOff = await readNotificationsOff(survey);
  return { judgement, attention: await attentionOf(survey, judgement), notificationsOff };
}

function statusOf(judgement: Judgement | undefined, unchecked: Unchecked[]): Report["status"] {
  if (judgement?.problems.some(({ severity }) => severity === "critical")) return "critical";
  if (!judgement || unchecked.length > 0) return "incomplete";
  const { problems, remarks, backups, forecasts } = judgement;
  const hasWarning =
    problems.length > 0 ||
    remarks.length > 0 ||
    backups?.hasStoppedRecording ||
    forecasts.some(({ isFilling }) => isFilling);
  return hasWarning ? "warning" : "ok";
}

/** To list a local-only resource here at all would say that it has updates. */
async function pendingUpdates(survey: Survey, withLocalOnly: boolean): Promise<Updates> {
  const { all } = await readInventory(survey);
  const shown = withLocalOnly ? all : all.filter(isShown);
  return {
    unchecked: survey.unchecked(),
    withheld: all.length - shown.length,
    resources: shown.flatMap((resource) => {
      const updates = updatesOf(resource);
      return updates ? [{ ...identityOf(resource, survey.now), updates }] : [];
    }),
  };
}

function withPlaces(updates: Updates, judgement: Judgement): Updates {
  return { ...updates, resources: updates.resources.map((row) => placed(row, row, judgement)) };
}
