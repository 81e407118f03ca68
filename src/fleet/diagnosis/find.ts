// Why a resource is, or was, slow or down. Blaming the innocent is worse than finding nothing, so each line of
// inquiry names a cause only on clear evidence. docs/diagnosis.md has the method, and docs/performance.md its score.

import { distinct } from "../../base/lists.ts";
import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import { judge } from "../judge/judge.ts";
import { isUnlistedGroup } from "../model/groups.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import type { Period } from "../model/series.ts";
import { lengthOf, overlap, overlaps, within } from "../model/series.ts";
import { isHost } from "../model/types.ts";
import { readTimeline } from "../read/changes.ts";
import type { Survey } from "../read/survey.ts";
import type { Moment } from "./cause.ts";
import { type Case, type Cause, type Inquiry, STRENGTH } from "./cause.ts";
import { inquireIntoContention } from "./contention.ts";
import { inquireIntoCopying } from "./copying.ts";
import { happeningsOf, inquireIntoEvents, inquireIntoHostsEvents } from "./events.ts";
import { inquireIntoMemory } from "./memory.ts";
import { hasLoad, Neighbours, runsOnHost } from "./neighbours.ts";
import { inquireIntoOwnCpu } from "./own-limits.ts";
import { emptyHistoryOf, type ResourceHistory, readHistoryOf } from "./read.ts";
import { inquireIntoSlumps } from "./slumps.ts";
import { inquireIntoProblems } from "./standing-problems.ts";

/** A cause that missed the moment that was asked about falls just below the next weaker kind of evidence. */
const MISSING_THE_MOMENT = 1.2;

export interface Diagnosis {
  period: Period;
  /** Best first. */
  causes: Cause[];
  ruledOut: string[];
  unexplained: string | undefined;
}

export async function findCauses(survey: Survey, scope: Scope, moment: Moment | undefined): Promise<Diagnosis> {
  const { inventory } = scope;
  const subject = scope.resource as Resource;
  if (isUnlistedGroup(subject)) return findCausesInGroup(survey, scope, subject, moment);
  const owner = isHost(subject) ? subject : inventory.hostOf(subject);
  const host = owner && isHost(owner) && (runsOnHost(subject) || owner === subject) ? owner : undefined;
  const period = periodAround(moment, survey.now);
  const [judgement, timeline, ofSubject, ofOtherHost] = await Promise.all([
    judge(survey, Promise.resolve(new Scope(inventory, host ?? subject)), { withoutGrowth: true }),
    readTimeline(survey, period.from),
    readHistoryOf(survey, subject),
    host && host !== subject && isShown(host) ? readHistoryOf(survey, host) : undefined,
  ]);
  const ofHost = host === subject ? ofSubject : ofOtherHost;
  const question: Case = { subject: ofSubject, host: ofHost, period, moment, now: survey.now };
  if (host && !ofHost)
    survey.note({
      source: "history",
      code: "withheld",
      resources: [host],
      what: "its host's load",
      why: "Its host is local-only, so its details are withheld.",
    });
  if (hasLoad(subject))
    for (const history of distinct([ofSubject, ofHost])) noteMissingHistory(survey, history, period);

  const happenings = timeline && happeningsOf(distinct([subject, ofHost?.resource]), timeline, inventory, question);
  const restarts =
    happenings?.find(({ resource, change }) => resource === subject && change.what === "restart")?.times ?? [];
  const neighbours = ofHost && new Neighbours(survey, inventory, ofHost.resource);
  const inquiries: Inquiry[] = [
    ...(runsOnHost(subject) ? [inquireIntoOwnCpu(question, neighbours?.weightOf(subject, "cpu"))] : []),
    inquireIntoMemory(question, restarts),
    ...(ofHost && neighbours ? [await inquireIntoContention(survey, question, ofHost, neighbours)] : []),
    inquireIntoCopying(question, judgement),
    await inquireIntoEvents(survey, question, happenings),
    inquireIntoProblems(question, judgement),
  ];
  if (neighbours && runsOnHost(subject))
    inquiries.push(
      await inquireIntoSlumps(
        question,
        neighbours,
        inquiries.flatMap(({ causes }) => causes),
      ),
    );
  return diagnosisOf(inquiries, question);
}

/** Pulse has no history and no actions for a group that it does not list. So only its members can show a cause. */
async function findCausesInGroup(
  survey: Survey,
  scope: Scope,
  group: Resource,
  moment: Moment | undefined,
): Promise<Diagnosis> {
  const period = periodAround(moment, survey.now);
  const [judgement, timeline] = await Promise.all([
    judge(survey, Promise.resolve(scope), { withoutGrowth: true }),
    readTimeline(survey, period.from),
  ]);
  const question: Case = { subject: emptyHistoryOf(group), host: undefined, period, moment, now: survey.now };
  const inquiries = [inquireIntoHostsEvents(question, scope, timeline), inquireIntoProblems(question, judgement)];
  return diagnosisOf(inquiries, question);
}

function diagnosisOf(inquiries: Inquiry[], { period, moment }: Case): Diagnosis {
  return {
    period,
    causes: ranked(withoutEffects(inquiries.flatMap(({ causes }) => causes)), moment),
    ruledOut: inquiries.flatMap(({ ruledOut = [] }) => ruledOut).filter((line) => typeof line === "string"),
    unexplained: inquiries.find(({ unexplained }) => unexplained)?.unexplained,
  };
}

/** The longer ago a moment is said to be, the less exactly it is meant. Beyond a day, Pulse has only hours. */
function periodAround(moment: Moment | undefined, now: number): Period {
  if (!moment) return { from: now - DAY, to: now };
  const age = now - moment.time;
  const margin = Math.min(2 * HOUR, Math.max(age > DAY ? HOUR : 20 * MINUTE, moment.isRough ? age / 8 : 0));
  return { from: moment.time - margin, to: Math.min(now, moment.time + margin) };
}

/** Without this, a resource that Pulse has no readings of would look like one whose readings were normal. */
function noteMissingHistory(survey: Survey, { resource, tracks }: ResourceHistory, period: Period): void {
  const covered = within(tracks.cpu, period).reduce((total, span) => total + overlap(span, period), 0);
  if (covered >= lengthOf(period) / 2) return;
  const why = `Pulse has ${covered > 0 ? "readings for less than half" : "no readings"} of the period.`;
  survey.note({ source: "history", code: "missing", resources: [resource], what: `the load of ${resource.name}`, why });
}

/** Leaves out what is only the effect of another cause, and lets that cause take its place. */
function withoutEffects(causes: Cause[]): Cause[] {
  const together = (a: Cause, b: Cause): boolean =>
    a.period !== undefined && b.period !== undefined && overlap(a.period, b.period) > lengthOf(b.period) / 2;
  const explains = (cause: Cause, effect: Cause): boolean => {
    const isOfSame = cause.resource.id === effect.resource.id;
    if (cause.kind === "out_of_memory") return isOfSame && (effect.kind === "restart" || effect.kind === "own_problem");
    if (cause.kind === "backup" || cause.kind === "replication")
      return (
        together(cause, effect) &&
        (effect.kind === "host_load" || (isOfSame && ["neighbour", "own_limit"].includes(effect.kind)))
      );
    // A starved guest's CPU can read as full, and a guest that saturates its host is at its own limit too.
    const usedUpHost = (each: Cause): boolean => (each.figures?.length ?? 0) > 1;
    return (
      effect.kind === "own_limit" && !usedUpHost(effect) && usedUpHost(cause) && isOfSame && together(cause, effect)
    );
  };
  return causes
    .filter((effect) => !causes.some((cause) => explains(cause, effect)))
    .map((cause) => {
      const effects = causes.filter((effect) => explains(cause, effect));
      return { ...cause, strength: Math.max(cause.strength, ...effects.map(({ strength }) => strength)) };
    });
}

function ranked(causes: Cause[], moment: Moment | undefined): Cause[] {
  const scoreOf = ({ strength, period }: Cause): number => {
    const missesMoment =
      moment && period && !overlaps(period, { from: moment.time - 5 * MINUTE, to: moment.time + 5 * MINUTE });
    return missesMoment && strength < STRENGTH.down ? strength - MISSING_THE_MOMENT : strength;
  };
  const totalLengthOf = ({ period, recurs }: Cause): number => (period ? lengthOf(period) * (recurs?.length ?? 1) : 0);
  return causes.sort((a, b) => scoreOf(b) - scoreOf(a) || totalLengthOf(b) - totalLengthOf(a));
}
