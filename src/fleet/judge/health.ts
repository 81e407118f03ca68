import { distinct, groupBy, rankIn } from "../../base/lists.ts";
import { checkById } from "../checks/catalogue.ts";
import type { Symptom } from "../checks/symptom.ts";
import { isNotable } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { bySeverity, SEVERITIES, type Severity } from "../model/severity.ts";
import { ageOf, inOneLine } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import { describe } from "./describe.ts";
import { keyOf, narrow, type Problem } from "./problem.ts";

const MAX_WHY = 140;
const MAX_REASONS = 3;

/** `unwell` is all that has a symptom or old readings. `faulty` is the unwell that is more than stopped, stale or short of a backup. */
export const CONDITIONS = ["well", "unwell", "faulty", "stale"] as const;
export type Condition = (typeof CONDITIONS)[number];

/** The judgement on one resource, without what runs on it. */
export interface Health {
  /** That of its worst symptom, if it has any. */
  severity: Severity | undefined;
  /** Why it is unwell, in a few words. */
  why: string | undefined;
  conditions: Condition[];
  /** The lower, the worse. */
  rank: number;
}

/** Makes the function that gives a resource's health. `all` are the problems of the fleet, the minor ones too. */
export function healthFinder(all: Problem[], inventory: Inventory, now: number): (resource: Resource) => Health {
  const pairs = all.flatMap((problem) => {
    const resources = distinct([problem.resource, ...problem.symptoms.map(({ resource }) => resource)]);
    return resources.map(({ id }) => ({ id, problem }));
  });
  const byResource = groupBy(pairs, ({ id }) => id);
  return (resource) => {
    const problems = (byResource.get(resource.id) ?? []).flatMap(({ problem }) => {
      // A workload is as well as its pods and tasks are.
      const isItsLead = problem.topic.workload && problem.resource?.id === resource.id;
      if (isItsLead && problem.symptoms.some(isNotable)) return problem;
      const own = (isAside: boolean): Problem[] =>
        narrow(problem, (each) => each.resource?.id === resource.id && Boolean(each.isAside) === isAside, inventory);
      return [...own(false), ...own(true)];
    });
    return healthOf(resource, problems.sort(bySeverity), now);
  };
}

function healthOf(resource: Resource, problems: Problem[], now: number): Health {
  const [worst] = problems;
  if (!worst) return healthWithoutSymptoms(resource, now);
  const faults = groupBy(
    problems.flatMap(({ symptoms }) => symptoms),
    ({ topic }) => keyOf(topic),
  );
  const isOnlyStopped = (fault: Symptom[]): boolean =>
    resource.status === "offline" && fault.some(({ kind }) => kind === "stopped");
  // A guest that lacks a backup needs attention, but nothing is wrong with how it runs.
  const isOfBackups = (fault: Symptom[]): boolean =>
    fault.every(({ topic }) => checkById(topic.check).kind === "backup");
  const conditions: Condition[] = ["unwell"];
  if (resource.staleSince) conditions.push("stale");
  if ([...faults.values()].some((fault) => !isOnlyStopped(fault) && !isOfBackups(fault))) conditions.push("faulty");
  return { severity: worst.severity, why: whyOf(problems), conditions, rank: rankIn(SEVERITIES, worst.severity) };
}

function healthWithoutSymptoms({ status, staleSince }: Resource, now: number): Health {
  const afterSeverities = SEVERITIES.length;
  if (staleSince) {
    const why = `Only stale: its data is ${ageOf(staleSince, now)} old`;
    return { severity: undefined, why, conditions: ["unwell", "stale"], rank: afterSeverities };
  }
  if (status !== "online") return { severity: undefined, why: undefined, conditions: [], rank: afterSeverities + 1 };
  return { severity: undefined, why: undefined, conditions: ["well"], rank: afterSeverities + 2 };
}

function whyOf(problems: Problem[]): string {
  const lengthOfEach = Math.max(60, MAX_WHY / problems.length);
  const reasons = distinct(problems.map(describe)).map((reason) => shorten(reason, lengthOfEach));
  const more = reasons.splice(MAX_REASONS).length;
  return inOneLine([...reasons, ...(more > 0 ? [`and ${more} more`] : [])]);
}
