// The one sentence that stands for the symptoms of a workload and of all that belongs to it.
import { distinct, groupBy, rankIn } from "../../../base/lists.ts";
import type { Symptom } from "../../checks/symptom.ts";
import type { Resource } from "../../model/resource.ts";
import { gistOf, OUT_OF_MEMORY } from "../platforms/workload-symptom.ts";

const MAX_REASONS = 3;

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

/** `symptoms` are worst first. An alert's words are left out, since `describe` adds those of the worst. */
export function summaryOf(lead: Resource, symptoms: Symptom[]): string {
  const ofRows = symptoms.filter(({ alert }) => !alert);
  const own = ofRows.filter(({ resource }) => resource === lead);
  const isRepeat = ({ resource }: Symptom): boolean =>
    resource?.type === "k8s-endpoint-slice" || (resource?.type === "k8s-replicaset" && own.length > 0);
  const ofParts = ofRows.filter((symptom) => symptom.resource !== lead && !isRepeat(symptom) && givesReason(symptom));
  const types = [...NOUNS.keys()];
  ofParts.sort((a, b) => rankIn(types, a.resource?.type) - rankIn(types, b.resource?.type));

  const alike = [...groupBy(ofParts, ({ resource, message }) => `${resource?.type} ${gistOf(message)}`).values()];
  const isToldByAlert = symptoms.find(({ alert }) => alert)?.resource === lead;
  const ofLead = isToldByAlert ? [] : own.map(({ message }) => message);
  const sentences = [...ofLead, ...alike.slice(0, MAX_REASONS).map(sentenceOf)];
  if (alike.length > MAX_REASONS) sentences.push(`and ${alike.length - MAX_REASONS} more`);
  const isOutOfMemory = ofRows.some(({ message }) => message.startsWith(OUT_OF_MEMORY));
  const rest = sentences.map((sentence) => sentence.replace(`${OUT_OF_MEMORY}. `, ""));
  return distinct([isOutOfMemory ? OUT_OF_MEMORY : undefined, ...rest]).join("; ");
}

/** A task that is only on its way up, with no error, explains nothing. */
function givesReason({ minor, resource }: Symptom): boolean {
  return !minor || resource?.type !== "docker-task" || resource.row.docker?.error !== undefined;
}

function sentenceOf(alike: [Symptom, ...Symptom[]]): string {
  const [{ resource, message }] = alike;
  // An event's message names what it is about, and its own name says nothing.
  if (!resource || resource.type === "k8s-event") return message;
  const noun = NOUNS.get(resource.type) ?? resource.type;
  const count = distinct(alike.map((symptom) => symptom.resource)).length;
  return count === 1
    ? `${noun} ${resource.name}: ${message}`
    : `${count} ${noun}s, such as ${resource.name}: ${message}`;
}
