// The problems that the judgement has already found, as far as they can make a resource slow or take it down.

import { distinct } from "../../base/lists.ts";
import { hasEffect, type Symptom } from "../checks/symptom.ts";
import { describe } from "../judge/describe.ts";
import type { Judgement } from "../judge/judge.ts";
import type { Problem } from "../judge/problem.ts";
import { dependenciesOf } from "../model/dependencies.ts";
import { saysFailed } from "../model/disks.ts";
import { EXHAUSTED } from "../model/limits.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest, isStore } from "../model/types.ts";
import { shorten } from "../present/redact.ts";
import { type Cause, type Findings, type Question, STRENGTH } from "./cause.ts";
import { hasLoad } from "./neighbours.ts";

export function findStandingProblems(question: Question, judgement: Judgement): Findings {
  const { resource: subject } = question.subject;
  const { inventory } = judgement.scope;
  const host = inventory.hostOf(subject);
  // Pulse does not know which store has a VM's disks, so every store and disk of its host may bear on it.
  const isStorage = (each: Resource): boolean => isStore(each) || each.type === "physical_disk";
  // A cluster or a service has no load of its own. It is as well as its members are, but for its guests: a VM that
  // is down does nothing to the cluster that it is in. A tag, though, is often nothing but guests.
  const isVital = (member: Resource): boolean => subject.type === "tag" || !isGuest(member);
  const parts = judgement.scope.resources.filter(hasLoad(subject) ? isStorage : isVital);
  const surroundings = new Set(distinct([host, ...parts, ...dependenciesOf(subject, inventory)]).map(({ id }) => id));

  const isOwn = ({ resource }: Symptom): boolean => resource?.id === subject.id;
  const isAround = (symptom: Symptom): boolean => !symptom.minor && surroundings.has(symptom.resource?.id ?? "");
  const causes = judgement
    .problemsOf((symptom) => (isOwn(symptom) || isAround(symptom)) && effectOf(symptom) > 0)
    .flatMap((problem): Cause[] => {
      const { resource, since, symptoms } = problem;
      if (!resource || !isShown(problem) || (since ?? 0) > question.period.to) return [];
      const effect = Math.max(...symptoms.map(effectOf));
      const isOfSubject = symptoms.some(isOwn) && resource.id === subject.id;
      const isCutOff = resource.id === host?.id && effect === STRENGTH.down;
      const ownStrength = isOfSubject ? effect : STRENGTH.nearby;
      return [
        {
          kind: isOfSubject ? "own_problem" : "host_problem",
          resource,
          period: since === undefined ? undefined : { from: since, to: question.now },
          strength: isCutOff ? STRENGTH.cutOff : ownStrength,
          message: messageOf(problem, isOfSubject || isCutOff),
        },
      ];
    });
  const wasChecked = judgement.alerts !== undefined && causes.length === 0;
  return {
    causes,
    ruledOut: [wasChecked && "Pulse reports no fault, such as a crash or a failing disk, that would slow or stop it."],
  };
}

function messageOf(problem: Problem, isDirect: boolean): string {
  const words = shorten(describe(problem), 160);
  return isDirect ? words : `The period coincides with a problem of ${problem.resource?.name}: ${words}`;
}

/** How strongly a symptom bears on running well. One about backups, updates or wear does not at all. */
function effectOf(symptom: Symptom): number {
  const { resource, severity } = symptom;
  if (hasEffect(symptom, "down", "failing")) return STRENGTH.down;
  // A disk or a store slows nothing until it is all but full.
  const isFull = hasEffect(symptom, "fills up") && (resource?.usage.disk ?? 0) >= EXHAUSTED;
  const hasFailed = severity === "critical" && saysFailed(resource?.row.physicalDisk?.health);
  return hasEffect(symptom, "slow") || isFull || hasFailed ? STRENGTH.burdened : 0;
}
