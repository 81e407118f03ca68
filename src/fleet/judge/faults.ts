// A problem may be several faults that have joined, and which of them have joined changes from one look to the next.
// So what is accepted and what is remembered are the faults.
import { groupBy, highest } from "../../base/lists.ts";
import { isNotable, type Topic } from "../checks/symptom.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { bySeverity, type Severity } from "../model/severity.ts";
import { handleOf, keyOf, type PlacedSymptom, type Problem } from "./problem.ts";

/** How bad a fault is. */
export interface Level {
  severity: Severity;
  /** Absent if it has none. For a local-only resource it is a seal of the count. */
  errors?: number | string | undefined;
}

/** The symptoms of a problem that have the same topic of their own. */
export interface Fault extends Level {
  /** The one that it would have as a problem by itself. */
  handle: string;
  topic: Topic;
  /** Pods and tasks come and go, so for theirs this is the workload. */
  resource: Resource | undefined;
  symptoms: PlacedSymptom[];
}

/** The fault that the problem is named for comes first. Minor faults that are only told along with it are left out. */
export function faultsOf(problem: Problem): [Fault, ...Fault[]] {
  const { topic, symptoms } = problem;
  const notable = symptoms.filter(isNotable);
  const byTopic = groupBy(notable.length > 0 ? notable : symptoms, (symptom) => keyOf(symptom.topic));
  const own = byTopic.get(keyOf(topic)) ?? symptoms;
  byTopic.delete(keyOf(topic));
  const joined = [...byTopic.values()].map((same) => toFault(same[0], same, problem));
  return [toFault(problem, own, problem), ...joined];
}

/** `symptoms` are worst first. */
function toFault(named: Pick<Problem, "topic" | "resource">, symptoms: PlacedSymptom[], problem: Problem): Fault {
  const { topic } = named;
  const resource = topic.workload?.lead ?? named.resource;
  const errors = highest(symptoms.map(({ errors }) => errors || undefined));
  return {
    handle: handleOf(named),
    topic,
    resource,
    symptoms,
    severity: symptoms[0]?.severity ?? problem.severity,
    // Even the lack of a count would say something about what kind of fault it is.
    errors: isShown(problem) ? errors : seal(`${keyOf(topic)} ${errors ?? 0}`, resource),
  };
}

/** Stands for a detail of a local-only resource in a file. It can be recognised, but not read. */
export function seal(detail: string, resource: Resource | undefined): string {
  return handleOf({ topic: { check: "seal", about: resource?.id ?? "", part: detail }, resource }).replace(
    "alert",
    "sealed",
  );
}

/** A count of errors only rises, so one whose seal differs is higher. */
export function isWorse(present: Level, before: Level): boolean {
  if (bySeverity(present, before) < 0) return true;
  if (typeof present.errors !== "string") return (present.errors ?? 0) > (Number(before.errors) || 0);
  return typeof before.errors === "string" && present.errors !== before.errors;
}
