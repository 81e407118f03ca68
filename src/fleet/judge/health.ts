import { distinct, rankIn } from "../../base/lists.ts";
import type { Symptom } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { bySeverity, SEVERITIES, type Severity } from "../model/severity.ts";
import { ageOf, inOneLine } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import { describe } from "./describe.ts";
import { type Problem, toProblems } from "./problem.ts";

const MAX_WHY = 140;
const MAX_REASONS = 3;

/** `unwell` is all that has a symptom or old readings. `faulty` is the unwell that is more than stopped, stale or short of a backup. */
export type Condition = "well" | "unwell" | "faulty" | "stale";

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

/** `symptoms` are all those of `resource` itself. */
export function healthOf(resource: Resource, symptoms: Symptom[], inventory: Inventory, now: number): Health {
  const problems = toProblems(symptoms, inventory).sort(bySeverity);
  const [worst] = problems;
  if (!worst) return healthWithoutSymptoms(resource, now);
  const isOnlyStopped = (problem: Problem): boolean =>
    resource.status === "offline" && problem.symptoms.some(({ kind }) => kind === "stopped");
  // A guest that lacks a backup needs attention, but nothing is wrong with how it runs.
  const isOfBackups = (problem: Problem): boolean => problem.symptoms.every(({ kind }) => kind === "backup");
  const conditions: Condition[] = ["unwell"];
  if (resource.staleSince) conditions.push("stale");
  if (problems.some((problem) => !isOnlyStopped(problem) && !isOfBackups(problem))) conditions.push("faulty");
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
