// The only maker of problems. Symptoms with the same topic are one problem, and a symptom joins what explains it.
import { groupBy } from "../../base/lists.ts";
import { checkById } from "../checks/catalogue.ts";
import type { Reads } from "../checks/check.ts";
import { ANY_PART, isNotable, type Symptom, type Topic, topicOf } from "../checks/symptom.ts";
import { isShown } from "../model/privacy.ts";
import { hostToBlame } from "./outages.ts";
import { keyOf, type PlacedSymptom, type Problem, toProblem } from "./problem.ts";
import { honourSilence, silenceOf } from "./silence.ts";

/** No real chain of explanations is this long, so the limit only guards against a loop. */
const MAX_DEPTH = 6;

/**
 * Gives every problem, the minor ones too. `blamesHosts` is false where the present state of the hosts has no bearing,
 * as on past alerts, or where each resource is told of by itself, as in events.
 */
export function correlate(found: Symptom[], reads: Reads, blamesHosts = true): Problem[] {
  const symptoms = found.map(keepPrivateApart);
  const explanationOf = explainer(symptoms, reads, blamesHosts);
  const placed = honourSilence(
    symptoms.map((symptom) => place(symptom, explanationOf)),
    reads,
  );
  const byHome = groupBy(withCompanions(placed), ({ home }) => keyOf(home));
  return [...byHome.values()].map((same) => toProblem(same, reads.inventory));
}

/** A workload's summary must not show a local-only resource's details under a resource that is shown. */
function keepPrivateApart(symptom: Symptom): Symptom {
  const { resource, topic } = symptom;
  if (!resource || !topic.workload) return symptom;
  const { lead } = topic.workload;
  const isLeadShown = lead === undefined || isShown(lead);
  if (isShown(resource) === isLeadShown) return symptom;
  return { ...symptom, topic: { ...topic, part: resource.privacy, workload: { lead: undefined } } };
}

type Explainer = (symptom: Symptom) => Symptom | undefined;

/** Makes the function that finds the symptom which explains another. Only one that needs attention can. */
function explainer(symptoms: Symptom[], reads: Reads, blamesHosts: boolean): Explainer {
  const notable = symptoms.filter(isNotable);
  const byTopic = groupBy(notable, ({ topic }) => keyOf(topic));
  const byAnyPart = groupBy(notable, ({ topic }) => keyOf({ ...topic, part: ANY_PART }));
  const symptomsOf = (topic: Topic): Symptom[] =>
    (topic.part === ANY_PART ? byAnyPart : byTopic).get(keyOf(topic)) ?? [];
  const faultOf = ({ topic, resource }: Symptom): string => `${keyOf(topic)} ${resource?.id}`;
  const foundByChecks = groupBy(
    notable.filter(({ alert }) => !alert),
    faultOf,
  );
  // A backup that the user ignores is no part of its job's failure.
  const usualOf = (symptom: Symptom): Topic[] =>
    symptom.kind === "backup" && silenceOf(symptom, reads)
      ? symptom.explainedBy.filter(({ about }) => about === symptom.topic.about)
      : symptom.explainedBy;
  return (symptom) => {
    const host = blamesHosts ? hostToBlame(symptom, reads.inventory) : undefined;
    // An alert knows less than the check that found the same fault, and goes wherever that one's symptom goes.
    const sameFault = (symptom.alert && foundByChecks.get(faultOf(symptom))) ?? [];
    return [...(host ? [topicOf("host.down", host)] : []), ...[symptom, ...sameFault].flatMap(usualOf)]
      .flatMap(symptomsOf)
      .find((other) => keyOf(other.topic) !== keyOf(symptom.topic) && mayJoin(symptom, other));
  };
}

/** Naming a local-only resource in another's problem would say where it runs, and what is wrong with it. */
function mayJoin({ resource }: Symptom, { resource: other }: Symptom): boolean {
  return resource === other || (resource !== undefined && other !== undefined && isShown(resource) && isShown(other));
}

function place(symptom: Symptom, explanationOf: Explainer): PlacedSymptom {
  let root = symptom;
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const next = explanationOf(root);
    if (!next) break;
    root = next;
  }
  const home = root.topic;
  const isOfAnother = root.resource !== symptom.resource && !home.workload;
  // Stores that are one space have the same fault, and none of them follows from another.
  const follows = isOfAnother && (home.check !== symptom.topic.check || home.check === "host.down");
  return { ...symptom, home, follows };
}

/**
 * A finding joins the problem of its resource that is of its category. A minor symptom is no item by itself, so where
 * its resource has a real problem, it is told along with that.
 */
function withCompanions(symptoms: PlacedSymptom[]): PlacedSymptom[] {
  const notable = symptoms.filter((symptom) => isNotable(symptom) && !symptom.finding);
  const notableHomes = new Set(notable.map(({ home }) => keyOf(home)));
  const byResource = groupBy(notable, ({ resource }) => resource?.id);
  return symptoms.map((symptom) => {
    const { resource, finding, minor, echo, home } = symptom;
    const others = (resource && byResource.get(resource.id)) ?? [];
    if (finding) {
      const same = others.find(({ topic }) => checkById(topic.check).findings?.includes(finding.category ?? ""));
      return same ? { ...symptom, home: same.home, follows: same.follows } : symptom;
    }
    const companion = minor && !echo && !notableHomes.has(keyOf(home)) && others.find(({ follows }) => !follows);
    return companion ? { ...symptom, home: companion.home, isAside: true } : symptom;
  });
}
