// Why a resource is, or was, slow or down. Blaming the innocent is worse than finding nothing, so a cause is named
// only on clear evidence, and ruled out only by data that covers the period. docs/performance.md has the scores.

import { distinct } from "../../base/lists.ts";
import { DAY, HOUR, isoSeconds, MINUTE } from "../../base/time.ts";
import { type Judgement, judge } from "../judge/judge.ts";
import { isUnlistedGroup } from "../model/groups.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { lengthOf, overlap, overlaps, type Period } from "../model/series.ts";
import { isHost } from "../model/types.ts";
import type { When } from "../model/when.ts";
import type { Survey } from "../read/survey.ts";
import { readWeek } from "../read/week.ts";
import { type Cause, type Findings, type Question, STRENGTH } from "./cause.ts";
import { findContention } from "./contention.ts";
import { findCopying } from "./copying.ts";
import { findOwnCpuLimit } from "./cpu.ts";
import { findEvents, findEventsOfHosts, findHappenings, readChanges, readPastOf } from "./events.ts";
import { type Load, readLoad, readWholeLoad, unmeasured } from "./load.ts";
import { findLackOfMemory } from "./memory.ts";
import { hasLoad, Neighbours, runsOnHost } from "./neighbours.ts";
import { findLoadAverage, findSwapping } from "./pressure.ts";
import { findSlumps } from "./slumps.ts";
import { findStandingProblems } from "./standing-problems.ts";

/** A cause that missed the time that was asked about falls below the weaker kinds of evidence that met it. */
const MISSING_THE_TIME = 1.3;

export interface Diagnosis {
  period: Period;
  /** Best first. */
  causes: Cause[];
  ruledOut: string[];
  remarks: string[];
  notCovered: string[];
}

type Asked = Omit<Question, "subject" | "host">;

export async function findCauses(survey: Survey, scope: Scope, when: When, now: number): Promise<Diagnosis> {
  const moment = lengthOf(when) === 0 ? when.from : undefined;
  const period = moment === undefined ? { from: when.from, to: when.to } : periodAround(when, now);
  const includesDaily = when.to === now && lengthOf(when) >= DAY;
  const asked = { survey, period, moment, includesDaily, now };
  const subject = scope.resource as Resource;
  const findings = await (isUnlistedGroup(subject) ? examineGroup : examineResource)(asked, scope, subject);
  const sentences = (field: Exclude<keyof Findings, "causes">): string[] =>
    findings.flatMap((each) => each[field] ?? []).filter((sentence) => typeof sentence === "string");
  return {
    period,
    causes: withRepeatsLast(ranked(withoutEffects(findings.flatMap(({ causes }) => causes)), asked)),
    ruledOut: sentences("ruledOut"),
    remarks: sentences("remarks"),
    notCovered: sentences("notCovered"),
  };
}

/** The longer ago a moment is said to be, the less exactly it is meant. Beyond a day, Pulse has only hours. */
function periodAround({ from: time, isRough }: When, now: number): Period {
  const age = now - time;
  const margin = Math.min(2 * HOUR, Math.max(age > DAY ? HOUR : 20 * MINUTE, isRough ? age / 8 : 0));
  return { from: time - margin, to: Math.min(now, time + margin) };
}

async function examineResource(asked: Asked, { inventory }: Scope, resource: Resource): Promise<Findings[]> {
  const { survey, period, now } = asked;
  const owner = isHost(resource) ? resource : inventory.hostOf(resource);
  const machine = owner && isHost(owner) && hasLoad(resource) ? owner : undefined;
  const past = readPastOf(asked, resource, inventory);
  const [judgement, { timeline, predecessors }, week, subject, otherHost] = await Promise.all([
    judge(survey, Promise.resolve(new Scope(inventory, machine ?? resource)), { ignores: ["history"] }),
    past,
    hasLoad(resource) ? readWeek(survey, resource) : undefined,
    hasLoad(resource) ? readWholeLoad(survey, resource, period, past) : noLoad(resource),
    machine && machine !== resource && isShown(machine) ? readLoad(survey, machine, period) : undefined,
  ]);
  const host = machine === resource ? subject : otherHost;
  const question: Question = { ...asked, subject, host };
  if (machine && !host) {
    const why = "Its host is local-only, so its details are withheld.";
    survey.note({ source: "history", code: "withheld", resources: [machine], what: "its host's load", why });
  }
  const loads = hasLoad(resource) ? distinct([subject, host]) : [];
  for (const load of loads) noteMissingReadings(question, load);

  const happenings = findHappenings(distinct([resource, host?.resource]), timeline, inventory, question);
  const restarts = happenings.find((each) => each.resource === resource && each.change.what === "restart")?.times ?? [];
  const neighbours = host && new Neighbours(survey, inventory, host.resource);
  const findings: Findings[] = [];
  if (runsOnHost(resource)) findings.push(findOwnCpuLimit(question, neighbours?.weight(resource, "cpu")));
  if (hasLoad(resource))
    findings.push(findLackOfMemory(question, restarts, typeof week === "object" ? week.memory : []));
  if (host && neighbours)
    for (const gauge of ["cpu", "memory"] as const)
      findings.push(await findContention(question, host, neighbours, gauge));
  const present = loads
    .map((load) => load.resource)
    .filter((each) => period.to === now && !each.staleSince && each.status !== "offline");
  findings.push(
    ...present.flatMap((each) => [findLoadAverage(each), findSwapping(each)]),
    findCopying(question, judgement),
    await findEvents(question, happenings, predecessors),
    findPresentFaults(question, judgement),
  );
  if (neighbours && runsOnHost(resource))
    findings.push(
      await findSlumps(
        question,
        neighbours,
        findings.flatMap(({ causes }) => causes),
      ),
    );
  return findings;
}

/** Pulse has no history and no actions for a group that it does not list. So only its members can show a cause. */
async function examineGroup(asked: Asked, scope: Scope, group: Resource): Promise<Findings[]> {
  const [judgement, timeline] = await Promise.all([
    judge(asked.survey, Promise.resolve(scope), { ignores: ["history"] }),
    readChanges(asked),
  ]);
  const question: Question = { ...asked, subject: noLoad(group), host: undefined };
  return [findEventsOfHosts(question, scope, timeline), findPresentFaults(question, judgement)];
}

function noLoad(resource: Resource): Load {
  return { resource, cpu: [], memory: [], disk: [], traffic: [] };
}

/** That nothing is wrong now rules nothing out for a period that is over. */
function findPresentFaults(question: Question, judgement: Judgement): Findings {
  const findings = findStandingProblems(question, judgement);
  if (question.period.to === question.now) return findings;
  return { causes: findings.causes, notCovered: ["Faults that have since ended: get_history has their alerts."] };
}

/** Without this, a host that hung would look like one whose readings were normal. */
function noteMissingReadings({ survey, period }: Question, load: Load): void {
  const { resource } = load;
  const hasMemory = load.memory.length > 0 || resource.usage.memory !== undefined;
  const ofCpu = unmeasured(load.cpu, period);
  const gaps = ofCpu.length > 0 || !hasMemory ? ofCpu : unmeasured(load.memory, period);
  const [longest] = gaps.sort((a, b) => lengthOf(b) - lengthOf(a));
  if (!longest) return;
  const others = gaps.length > 1 ? `, and in ${gaps.length - 1} shorter gaps` : "";
  const why = `Pulse has no readings from ${isoSeconds(longest.from)} to ${isoSeconds(longest.to)}${others}.`;
  const what = `the ${ofCpu.length > 0 ? "load" : "memory"} of ${resource.name}`;
  survey.note({ source: "history", code: "missing", resources: [resource], what, why });
}

/** Leaves out what is only the effect of another cause, and lets that cause take its place. */
function withoutEffects(causes: Cause[]): Cause[] {
  return causes
    .filter((effect) => !causes.some((cause) => explains(cause, effect)))
    .map((cause) => {
      const effects = causes.filter((effect) => explains(cause, effect));
      return { ...cause, strength: Math.max(cause.strength, ...effects.map(({ strength }) => strength)) };
    });
}

function explains(cause: Cause, effect: Cause): boolean {
  const isOfSame = cause.resource.id === effect.resource.id;
  if (cause.kind === "out_of_memory") return isOfSame && (effect.kind === "restart" || effect.kind === "own_problem");
  const isTogether =
    cause.period && effect.period && overlap(cause.period, effect.period) > lengthOf(effect.period) / 2;
  if (!isTogether) return false;
  if (cause.kind === "backup" || cause.kind === "replication")
    return effect.kind === "host_load" || (isOfSame && ["neighbour", "own_limit"].includes(effect.kind));
  // A guest that uses up its host is at its own limit too. Only the first of those has the host's figure as well.
  const usedUpHost = (each: Cause): boolean => (each.figures?.length ?? 0) > 1;
  return (
    isOfSame && cause.gauge === effect.gauge && effect.kind === "own_limit" && usedUpHost(cause) && !usedUpHost(effect)
  );
}

/** What is unusual counts for more than what is long: nobody asks about the load that a machine has every day. */
function ranked(causes: Cause[], asked: Asked): Cause[] {
  const { moment } = asked;
  const time = moment === undefined ? asked.period : { from: moment - 5 * MINUTE, to: moment + 5 * MINUTE };
  const score = ({ strength, period }: Cause): number =>
    period && !overlaps(period, time) && strength < STRENGTH.down ? strength - MISSING_THE_TIME : strength;
  const totalLength = ({ period, recurs }: Cause): number => (period ? lengthOf(period) * (recurs?.length ?? 1) : 0);
  return causes.sort(
    (a, b) => score(b) - score(a) || (b.rarity ?? 0) - (a.rarity ?? 0) || totalLength(b) - totalLength(a),
  );
}

/** One guest that runs out ten times a day would otherwise crowd out every other cause. */
function withRepeatsLast(bestFirst: Cause[]): Cause[] {
  const isRepeat = (cause: Cause, index: number): boolean =>
    cause.gauge !== undefined &&
    bestFirst
      .slice(0, index)
      .some(
        ({ kind, resource, gauge }) =>
          kind === cause.kind && resource.id === cause.resource.id && gauge === cause.gauge,
      );
  return [...bestFirst.filter((cause, index) => !isRepeat(cause, index)), ...bestFirst.filter(isRepeat)];
}
