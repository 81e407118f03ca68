// A problem in one line.

import { distinct, groupBy, rankIn } from "../../base/lists.ts";
import { checkById } from "../checks/catalogue.ts";
import { isNotable, type Symptom, sentenceOf } from "../checks/symptom.ts";
import type { Resource } from "../model/resource.ts";
import { bySeverity } from "../model/severity.ts";
import { abridge, inOneLine, namesOf, timeInWords } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import type { PlacedSymptom, Problem } from "./problem.ts";
import { daysLeftOf } from "./problem.ts";

const MAX_SENTENCES = 3;
/** Of a group of like problems: the length of the one message, and how many members are named after it. */
const MAX_EXAMPLE = 140;
const MAX_MEMBERS = 6;

export function describe(problem: Problem): string {
  if (problem.members) return describeAlike(problem.members);
  const { symptoms } = problem;
  const own = symptoms.filter(({ follows, finding, isAside }) => !follows && !finding && !isAside);
  // A finding that has joined a problem is still told, since Patrol may have seen something else.
  const ofPatrol = symptoms.filter(({ finding, follows }) => finding && !follows).map(sentenceOf);
  const asides = distinct(symptoms.filter(({ isAside }) => isAside).map(sentenceOf));
  const silencer = problem.state === "silenced" ? symptoms.find((each) => each.silencer)?.silencer : undefined;
  const rest = [...ofPatrol, ...asides, ...(silencer ? [`silenced, since ${silencer}`] : [])];
  return inOneLine([...describeOwn(own, problem), ...describeConsequences(problem), ...rest]);
}

function describeAlike(members: Problem[]): string {
  const messages = members.map((member) =>
    describe({ ...member, symptoms: member.symptoms.filter(({ isAside }) => !isAside) }),
  );
  const example = shorten(messages[0] ?? "", MAX_EXAMPLE);
  const resources = distinct(members.map(({ resource }) => resource));
  const [first, ...others] = resources;
  if (!first || others.length === 0) return inOneLine(abridge(distinct(messages), MAX_SENTENCES) ?? []);
  // Each node of a cluster has a store of the same name, and each Docker host may have its "db".
  const byName = groupBy(resources, ({ name }) => name);
  const nameOf = ({ name, host }: Resource): string => (host && byName.get(name)?.[1] ? `${name} on ${host}` : name);
  if (distinct(messages).length === 1) {
    const named = resources.map((resource) => ({ name: nameOf(resource) }));
    return inOneLine([example, `on each of: ${namesOf(named, MAX_MEMBERS)}`]);
  }
  const withDate = (resource: Resource): { name: string } => {
    const member = members.find((each) => each.resource === resource);
    const days = member && daysLeftOf(member);
    return { name: days ? `${nameOf(resource)} ${timeInWords(days)}` : nameOf(resource) };
  };
  return inOneLine([`${nameOf(first)}: ${example}`, `likewise: ${namesOf(others.map(withDate), MAX_MEMBERS - 1)}`]);
}

/** `symptoms` are worst first. */
function describeOwn(symptoms: PlacedSymptom[], { resource, topic }: Problem): string[] {
  // When Pulse cannot collect from a source, that explains all the rest.
  const source = symptoms.find(({ check }) => check === "source.failing");
  if (source) return [sentenceOf(source)];

  const alerts = symptoms.filter(({ alert }) => alert);
  // What only repeats another resource's problem must not crowd out this one's own.
  const hasOwn = symptoms.some(isNotable);
  const others = symptoms.filter((each) => !each.alert && !(hasOwn && (each.echo || isOnItsWayUp(each))));
  // A headline sums up what may be dozens of alerts. The last clause of the worst has the detail, such as a count.
  const detail = alerts[0]?.gist.split("; ").at(-1);

  const isSpread = topic.workload !== undefined && others.some((symptom) => symptom.resource !== resource);
  const summary =
    isSpread && resource ? summariseWorkload(resource, others, alerts[0]?.resource === resource) : undefined;
  if (summary) return distinct([summary, detail]);

  const headline = others.find((symptom) => symptom.headline && symptom.resource === resource);
  if (headline) {
    const worse = others.find((symptom) => bySeverity(symptom, headline) < 0);
    // A container's own row tells of its crash in full, and its alerts only repeat that.
    const ofOtherFaults = others.filter(({ check }) => check === "container.unhealthy");
    const rest = headline.kind === "crash" ? ofOtherFaults.map(sentenceOf) : [detail];
    return distinct([sentenceOf(headline), worse && sentenceOf(worse), ...rest]);
  }

  // An alert's own words are enough for its fault, unless the resource's row shows that things are worse than it says.
  const isToldBy = (symptom: Symptom, alert: Symptom): boolean =>
    [alert.check, alert.topic.check].includes(symptom.check) && (symptom.minor || bySeverity(alert, symptom) <= 0);
  const untold = others.filter((symptom) => symptom.addsToAlert || !alerts.some((alert) => isToldBy(symptom, alert)));
  const told = [...untold.filter(isNotable), ...alerts, ...untold.filter((symptom) => !isNotable(symptom))];
  return abridge(distinct(told.map(sentenceOf)), MAX_SENTENCES) ?? [];
}

/** A task that is only starting, with no error, explains nothing. */
function isOnItsWayUp({ minor, check, details }: Symptom): boolean {
  return check === "swarm.task" && minor === true && details === undefined;
}

function describeConsequences({ symptoms, topic, lost = [] }: Problem): string[] {
  const byResource = groupBy(
    symptoms.filter(({ follows }) => follows),
    ({ resource }) => resource,
  );
  if (byResource.size + lost.length === 0) return [];
  const { affects } = checkById(topic.check);
  if (affects) return [`${affects}: ${namesOf(distinct([...byResource.keys(), ...lost]))}`];
  const sentences = [...byResource].map(([resource, [worst]]) => `${resource?.name}: ${sentenceOf(worst)}`);
  return abridge(sentences, MAX_SENTENCES) ?? [];
}

/** What each type is called in a sentence. Those that tell most about the cause come first. */
const NOUNS = new Map([
  ["pod", "pod"],
  ["docker-task", "task"],
  ["app-container", "container"],
  ["k8s-job", "Job"],
  ["k8s-event", "event"],
  ["k8s-persistent-volume-claim", "claim"],
  ["k8s-service", "Service"],
  ["k8s-pod-disruption-budget", "budget"],
  ["k8s-replicaset", "ReplicaSet"],
]);

/** The one sentence that stands for the symptoms of a workload and of all that belongs to it. */
function summariseWorkload(lead: Resource, symptoms: Symptom[], isToldByAlert: boolean): string {
  const own = symptoms.filter(({ resource }) => resource === lead);
  const isRepeat = ({ resource }: Symptom): boolean =>
    resource?.type === "k8s-endpoint-slice" || (resource?.type === "k8s-replicaset" && own.length > 0);
  const types = [...NOUNS.keys()];
  const ofParts = symptoms
    .filter((symptom) => symptom.resource !== lead && !isRepeat(symptom))
    .sort((a, b) => rankIn(types, a.resource?.type) - rankIn(types, b.resource?.type));

  const alike = groupBy(ofParts, ({ resource, gist }) => `${resource?.type} ${gist}`);
  return distinct([
    ...symptoms.map(({ preface }) => preface),
    ...(isToldByAlert ? [] : own.map(withoutPreface)),
    ...(abridge([...alike.values()].map(describeParts), MAX_SENTENCES) ?? []),
  ]).join("; ");
}

function describeParts(alike: [Symptom, ...Symptom[]]): string {
  const [first] = alike;
  const { resource } = first;
  // An event's message names what it is about, and its own name says nothing.
  if (!resource || resource.type === "k8s-event") return withoutPreface(first);
  const noun = NOUNS.get(resource.type) ?? resource.type;
  const count = distinct(alike.map((symptom) => symptom.resource)).length;
  return `${count === 1 ? noun : `${count} ${noun}s, such as`} ${resource.name}: ${withoutPreface(first)}`;
}

function withoutPreface({ gist, details }: Symptom): string {
  return sentenceOf({ gist, details });
}
