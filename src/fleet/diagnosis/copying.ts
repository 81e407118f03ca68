// Backups and replications read whole disks, which slows the guest that is copied, and often the others on its node.

import { distinct, groupBy, lowest } from "../../base/lists.ts";
import { DAY, MINUTE } from "../../base/time.ts";
import type { Judgement } from "../judge/judge.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { instant, lengthOf, overlap, overlaps, type Period } from "../model/series.ts";
import { span } from "../present/figures.ts";
import { type Cause, type Findings, figure, type Question, recurrences, STRENGTH } from "./cause.ts";
import { isBeyondWeek, SLUMP, trafficKept, UNHURT } from "./load.ts";

/** Every guest has a short backup each night. Only a longer one is worth naming, unless it ran at the time asked about. */
const LONG = 15 * MINUTE;
const LONG_AT_MOMENT = 5 * MINUTE;
/** A job backs up its guests one after another, with no more than this between two. */
const PAUSE_IN_JOB = 2 * MINUTE;
/** Another guest's backup counts only if the host shows it, by this many points of CPU or by twice the I/O. */
const HOST_CPU_RISE = 4;

interface Copying extends Period {
  kind: "backup" | "replication";
  /** What is copied. For a job of many short backups, it is the host. */
  resource: Resource;
}

/** `judgement` is of the host, so it has the backups of all its guests. */
export function findCopying(question: Question, judgement: Judgement): Findings {
  const { host, period, includesDaily, now } = question;
  const backups = backupsOf(judgement, Math.min(period.from, now - 7 * DAY), now);
  const all = [...backups, ...replicationsOf(judgement, now), ...(host ? jobsOf(backups, host.resource) : [])];
  const longOnes = all.filter((each) => lengthOf(each) >= shortestToName(question));
  const long = longOnes.filter(({ resource }) => isShown(resource));

  const causes = [...groupBy(long, ({ kind, resource }) => `${kind} ${resource.id}`).values()].flatMap((same) => {
    const newestFirst = same.toSorted((a, b) => b.from - a.from);
    const inPeriod = newestFirst.filter((each) => overlaps(each, period));
    // One that runs on most nights counts even if it did not run in the last one.
    const candidates =
      inPeriod.length > 0 || !includesDaily ? inPeriod : newestFirst.filter((each) => recurrences(each, same));
    const copying = candidates.find((each) => recurrences(each, same)) ?? candidates[0];
    return (copying && toCause(question, copying, recurrences(copying, same))) ?? [];
  });
  const inPeriod = longOnes.filter((each) => overlaps(each, period));
  const withheld = inPeriod.map(({ resource }) => resource).filter((resource) => !isShown(resource));
  if (withheld.length > 0) {
    const [what, why] = ["some backups or replications on its host", "Those of a local-only guest are withheld."];
    question.survey.note({ source: "backups", code: "withheld", resources: withheld, what, why });
  }
  return causes.length + withheld.length === 0 ? ruleOut(question, judgement, inPeriod) : { causes };
}

function shortestToName({ moment }: Question): number {
  return moment === undefined ? LONG : LONG_AT_MOMENT;
}

/** `inPeriod` are the long ones that ran in the period, none of which is a cause. */
function ruleOut(question: Question, judgement: Judgement, inPeriod: Copying[]): Findings {
  const { survey, subject, host, period, now } = question;
  const causes: Cause[] = [];
  const where = host ? ` on ${host.resource.name}` : "";
  const isOnProxmox = subject.resource.links.proxmox.instance !== undefined;
  if (!isOnProxmox || judgement.backups?.read.lists !== true) return { causes };
  if (inPeriod.length > 0) return { causes, ruledOut: [`The backups${where} did not show in its load.`] };

  // Pulse has only the latest tasks of each node. They are taken to cover the last day, or else back to the oldest.
  const tasks = judgement.backups.backups.filter(({ kind }) => kind === "task");
  const knownSince = Math.min(now - DAY, lowest(tasks.map(({ startedAt }) => startedAt)) ?? -Infinity);
  if (period.from < knownSince) {
    const why = "Pulse's list of backup tasks does not reach back to the period.";
    survey.note({ source: "backups", code: "missing", what: `the backups${where}`, why });
    return { causes };
  }
  const replications = replicationsOf(judgement, now);
  const areReplicationsKnown =
    !survey.whyUnread("replication") && replications.every(({ from }) => from <= period.from);
  return {
    causes,
    ruledOut: [
      `No backup ${areReplicationsKnown ? "or replication " : ""}of over ${span(shortestToName(question))} ran${where}.`,
    ],
    notCovered: [!areReplicationsKnown && "Each replication's runs before its last."],
  };
}

function toCause(
  { subject, host, moment, now }: Question,
  copying: Copying,
  recurs: Period[] | undefined,
): Cause | undefined {
  const { kind, resource, from, to } = copying;
  const period = { from, to };
  const isOwn = resource.id === subject.resource.id;
  const hostName = host?.resource.name;
  // A whole day's mean would not show it.
  const load = isBeyondWeek(period, now) ? undefined : host;
  const cpu = load && figure(`CPU of ${hostName}`, load.cpu, period);
  const disk = load && figure(`disk I/O of ${hostName}`, load.disk, period, "bytes/s");
  const showsOnHost = (cpu && cpu.during - cpu.usual >= HOST_CPU_RISE) || (disk && disk.during > 2 * disk.usual);
  if (!isOwn && cpu && !showsOnHost) return undefined;
  const isJob = resource === host?.resource;
  const isBystander = !isOwn && subject !== host;
  const wasAtMoment = moment !== undefined && overlaps(period, instant(moment));
  const traffic = trafficKept(subject, period) ?? 1;
  // Nearly every node has such a job, so it is named for a guest only if that slumped, or was asked about just then.
  const isRoutine = isJob && isBystander && traffic > SLUMP;
  if (isRoutine && !wasAtMoment) return undefined;

  const length = `${Math.round(lengthOf(period) / MINUTE)} minutes`;
  const what = isJob ? `the backups of the guests on ${hostName}` : `the ${kind} of ${resource.name}`;
  const isOwnGuest = isOwn && subject !== host;
  const isTelling = isOwnGuest || (!isRoutine && (recurs !== undefined || wasAtMoment));
  const where = subject === host ? "" : " on the same host";
  const caveat = isBystander && traffic > UNHURT ? " Its own traffic shows no clear fall." : "";
  return {
    kind,
    resource,
    period,
    recurs,
    strength: isTelling ? STRENGTH.burdened : STRENGTH.nearby,
    message: isOwnGuest
      ? `The period coincides with its own ${kind}, which read its disks for ${length}.`
      : `The period coincides with ${what}, for ${length}${where}.${caveat}`,
    figures: [isOwnGuest ? figure("its disk I/O", subject.disk, period, "bytes/s") : disk, cpu],
  };
}

function backupsOf({ backups }: Judgement, since: number, now: number): Copying[] {
  const tasks = (backups?.backups ?? []).flatMap(({ kind, resource, startedAt, endedAt }): Copying[] =>
    kind === "task" && resource && startedAt && endedAt && endedAt > since
      ? [{ kind: "backup", resource, from: startedAt, to: endedAt }]
      : [],
  );
  const running = (backups?.running ?? []).flatMap(({ resource, startedAt, isJob }): Copying[] =>
    resource && startedAt && !isJob ? [{ kind: "backup", resource, from: startedAt, to: now }] : [],
  );
  return [...tasks, ...running];
}

/** Pulse knows only the last run of each replication. */
function replicationsOf({ replication, scope }: Judgement, now: number): Copying[] {
  return replication.flatMap(({ guestKey, lastSync, lastDuration = 0 }): Copying[] => {
    const resource = scope.inventory.get(guestKey);
    if (!resource || !scope.includes(resource) || lastSync === undefined) return [];
    // Proxmox stamps a sync with the time at which it began.
    return [{ kind: "replication", resource, from: lastSync, to: Math.min(now, lastSync + lastDuration) }];
  });
}

/** Many short backups in a row load a host as one long one does. A job that is mostly one guest's is told as that. */
function jobsOf(backups: Copying[], host: Resource): Copying[] {
  const runs: Copying[][] = [];
  for (const backup of backups.toSorted((a, b) => a.from - b.from)) {
    const run = runs.at(-1);
    if (run?.some((other) => overlap(other, backup) >= -PAUSE_IN_JOB)) run.push(backup);
    else runs.push([backup]);
  }
  return runs.flatMap((run): Copying[] => {
    const period = { from: Math.min(...run.map(({ from }) => from)), to: Math.max(...run.map(({ to }) => to)) };
    const isMostlyOne = run.some((backup) => lengthOf(backup) > lengthOf(period) / 2);
    const isOfSeveral = distinct(run.map(({ resource }) => resource)).length > 1;
    return isOfSeveral && !isMostlyOne ? [{ kind: "backup", resource: host, ...period }] : [];
  });
}
