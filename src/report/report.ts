// The morning check: one judgement of the fleet, for a person to read, and the tools' answers, for a program.

import type { ErrorCode } from "../base/error-codes.ts";
import { type Failure, messageOf, toFailure } from "../base/failure.ts";
import { distinct, unlessEmpty } from "../base/lists.ts";
import { isoSeconds, MINUTE } from "../base/time.ts";
import type { Changes } from "../fleet/answers/changes.ts";
import { rememberChanges } from "../fleet/answers/changes.ts";
import { readNotificationsOff } from "../fleet/answers/notifications.ts";
import { updateGapsOf } from "../fleet/answers/update-gaps.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { type Judgement, judge } from "../fleet/judge/judge.ts";
import { isSetAside } from "../fleet/judge/problem.ts";
import type { Told } from "../fleet/kept/memory-file.ts";
import type { Unchecked } from "../fleet/model/gaps.ts";
import { isShown } from "../fleet/model/privacy.ts";
import { updatesOf } from "../fleet/model/software.ts";
import { type Identity, identityOf } from "../fleet/present/identity.ts";
import { redact } from "../fleet/present/redact.ts";
import { listUnchecked } from "../fleet/present/unchecked.ts";
import { MAX_ALERT_PAGES } from "../fleet/read/alerts.ts";
import { requireInventory } from "../fleet/read/inventory.ts";
import { Survey } from "../fleet/read/survey.ts";
import { readScope } from "../fleet/resolve/scope.ts";
import { ATTENTION } from "../pulse/monitoring/alerts.ts";
import { forecastOf, type StorageForecast, withoutCharts } from "../tools/insights/forecast-storage.ts";
import { type Attention, attentionOf } from "../tools/insights/get-attention.ts";
import { type BackupStatus, backupStatusOf } from "../tools/insights/get-backup-status.ts";
import { type History, readPast } from "../tools/insights/get-history.ts";
import { arrangeContents, arrangeNews, type Contents, type Placed, placed, withNextStep } from "./contents.ts";
import type { News } from "./news.ts";
import { newsSince } from "./news.ts";

/** All the reading ends after this long. It leaves a large fleet time to wait for several minutes' requests. */
const DEADLINE = 5 * MINUTE;
/** Cron starts a few seconds earlier or later each day, and what yesterday's report found is not new in today's. */
const CRON_SLACK = MINUTE;
/** These say that --resource is wrong, and not that Pulse cannot be read. */
const WRONG_NAME: ErrorCode[] = ["resource_not_found", "ambiguous_resource"];

export interface Updates {
  unchecked: Unchecked[] | undefined;
  /** Those whose updates Pulse does not know. Most fleets always have some, so they leave the verdict alone. */
  unknown: Unchecked[] | undefined;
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
  contents?: Contents | undefined;
  notCovered: string[];
  notificationsOff?: string | undefined;
  /** What the user calls this Pulse. */
  name?: string | undefined;
  /** The name of the resource or group that it is limited to. */
  limitedTo?: string | undefined;
  /** Why what is accepted, or what has changed, may be wrong. */
  notices: string[];
  /** Set if only the changes are to be told. */
  brief?: Pick<News, "hasLostSight" | "hasRegainedSight"> | undefined;
}

export interface Request {
  name?: string | undefined;
  /** A resource or a group. */
  resource?: string | undefined;
  /** For --only-changes. It has its last run, if there was one. */
  onlyChanges?: { earlier: Told | undefined } | undefined;
  from: number;
  now: number;
  showLocalOnly: boolean;
  /** Hears how many seconds it will be until Pulse may be asked again. */
  onWait(seconds: number): void;
}

export interface Found {
  json: Report;
  toRead: ReportToRead;
  /** Only for --only-changes. */
  news: News | undefined;
}

interface Judged extends Pick<Report, "problems" | "backups"> {
  judgement: Judgement;
  changes: Changes;
  /** Absent if no resource could be read, since an empty list of stores would read as good news. */
  storage: StorageForecast | undefined;
  notificationsOff: string | undefined;
}

/** A part that fails is named, and the other goes on. Both forms are redacted, each for its own reader. */
export async function makeReport(fleet: Fleet, request: Request): Promise<Found> {
  const { from, now, name, resource, onlyChanges, showLocalOnly, onWait } = request;
  const ofPresent = fleet.survey({ timeLimit: DEADLINE, keepReads: true, waitForAllowance: onWait });
  // The past keeps its own notes, and shares the reads and the deadline.
  const ofPast = new Survey(ofPresent.options, ofPresent.reads, ofPresent.limits);
  const hang = await hangOf(ofPresent);
  const failures: Unchecked[] = [];
  const attempt = <Part>(what: string, read: () => Promise<Part>): Promise<Part | undefined> =>
    (hang ? Promise.reject(hang) : read()).catch((error) => {
      if (WRONG_NAME.includes(toFailure(error).code)) throw error;
      failures.push({ what, why: messageOf(error) });
      return undefined;
    });
  // A failed read is not kept. The two run together, so that they share that too, and wait for it only once.
  const [judged, past] = await Promise.all([
    attempt("problems, backups, storage, updates", () => judgeScope(ofPresent, request)),
    attempt("changes", () => readPast(ofPast, { since: isoSeconds(from), resourceId: resource })),
  ]);

  const { judgement, problems, backups, storage, notificationsOff } = judged ?? {};
  const gaps = [...ofPresent.gaps, ...ofPast.gaps];
  const unchecked = listUnchecked([...failures, ...gaps]);
  const news = onlyChanges && newsSince(onlyChanges.earlier, { judged, gaps, failures, now });
  const brief = news?.extent === "changes" ? news : undefined;
  const changedSince = isoSeconds(onlyChanges?.earlier?.at ?? from);
  const head = { status: statusOf(judgement, unchecked), asOf: isoSeconds(now), since: isoSeconds(from), unchecked };
  const updatesFor = (withLocalOnly: boolean): Updates | undefined =>
    judgement && hasResources(judgement) ? pendingUpdates(ofPresent, judgement, withLocalOnly) : undefined;
  const json: Report = { ...head, problems, backups, storage, updates: updatesFor(false), changes: past?.history };
  const updates = updatesFor(showLocalOnly);
  const toRead: ReportToRead = {
    ...head,
    backups,
    storage,
    updates: judgement && updates && withPlaces(updates, judgement),
    changes: past?.history,
    contents: judged && {
      ...arrangeContents(judged.judgement, past, ofPresent.now),
      news: arrangeNews(judged.judgement, judged.changes, changedSince, ofPresent.now),
    },
    notCovered: problems?.notCovered ?? [],
    notificationsOff,
    name,
    limitedTo: judgement ? judgement.scope.resource?.name : resource,
    notices: distinct([judgement?.accepted.mistake, judged?.changes.notice]),
    brief: brief && { hasLostSight: brief.hasLostSight, hasRegainedSight: brief.hasRegainedSight },
  };
  // No model reads the text and the page, so they show paths.
  const toPerson = { ...ofPresent.disclosure, isPerson: true, paths: true, localOnly: showLocalOnly };
  return { json: redact(json, ofPresent.disclosure), toRead: redact(toRead, toPerson), news };
}

/** The report of a check that could not begin. The page may be published, so `why` loses its addresses and paths. */
export function unmadeReport(why: string, now: number): ReportToRead {
  const asOf = isoSeconds(now);
  const unchecked = redact([{ what: "everything", why }], { addresses: false, paths: false, localOnly: false });
  return { status: "incomplete", asOf, since: asOf, unchecked, notCovered: [], notices: [] };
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
async function judgeScope(survey: Survey, { from, now, resource, onlyChanges }: Request): Promise<Judged> {
  const judgement = await judge(survey, readScope(survey, resource), { backupsSince: from });
  const period = { from: from + CRON_SLACK, now, afterLook: onlyChanges?.earlier?.look, patience: DEADLINE };
  const changes = await rememberChanges(survey, judgement, period);
  const notificationsOff = await readNotificationsOff(survey);
  return {
    judgement,
    problems: await attentionOf(survey, judgement, changes, { toRow: withNextStep, mostEnded: Infinity }),
    changes,
    backups: backupStatusOf(survey, judgement, from),
    storage: hasResources(judgement) ? withoutCharts(forecastOf(survey, judgement)) : undefined,
    notificationsOff,
  };
}

function hasResources({ scope: { inventory } }: Judgement): boolean {
  return inventory.whole || inventory.all.length > 0;
}

function statusOf(judgement: Judgement | undefined, unchecked: Unchecked[]): Report["status"] {
  const problems = judgement?.problems.filter((problem) => !isSetAside(problem)) ?? [];
  if (problems.some(({ severity }) => severity === "critical")) return "critical";
  if (!judgement || unchecked.length > 0) return "incomplete";
  const { remarks, backups, forecasts } = judgement;
  const setAside = judgement.problems.filter(isSetAside).flatMap(({ symptoms }) => symptoms);
  const storesSetAside = new Set(setAside.map(({ forecast }) => forecast?.store));
  const hasWarning =
    problems.length > 0 ||
    remarks.length > 0 ||
    backups?.hasStoppedRecording ||
    forecasts.some(({ isFilling, store }) => isFilling && !storesSetAside.has(store));
  return hasWarning ? "warning" : "ok";
}

/** To list a local-only resource here at all would say that it has updates. */
function pendingUpdates(survey: Survey, { scope }: Judgement, withLocalOnly: boolean): Updates {
  const all = scope.resources;
  const shown = withLocalOnly ? all : all.filter(isShown);
  return {
    unchecked: unlessEmpty(listUnchecked(survey.gaps.filter(({ source }) => source === "resources"))),
    unknown: unlessEmpty(listUnchecked(updateGapsOf(shown, survey.now))),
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
