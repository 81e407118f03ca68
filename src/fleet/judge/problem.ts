import { createHash } from "node:crypto";
import { distinct, lowest, rankIn } from "../../base/lists.ts";
import type { Effect, Symptom, Topic } from "../checks/symptom.ts";
import { isNotable } from "../checks/symptom.ts";
import type { Acceptance } from "../kept/accepted-file.ts";
import { ALERT_STATES, type Alert, type Finding } from "../model/alert.ts";
import { ownsPool } from "../model/disks.ts";
import type { Inventory, Subject } from "../model/inventory.ts";
import { guestKey } from "../model/platform-ids.ts";
import { isShown, type Privacy, strictestOf } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { bySeverity, type Severity } from "../model/severity.ts";
import { isHost, isStore } from "../model/types.ts";
import { lostWith } from "./outages.ts";

/**
 * A problem has the state of its alerts or its finding. With neither it is `no_alert`, unless it is `muted` with its
 * resource, or `silenced` by Pulse's alert settings.
 * Whatever its state was, it is `accepted` once the user has accepted it.
 */
export const STATES = [...ALERT_STATES, "no_alert", "muted", "silenced", "accepted"] as const;
export type State = (typeof STATES)[number];

/** The states of what someone has already seen to, the least thoroughly first. */
const HANDLED: State[] = ["acknowledged", "suppressed", "muted", "silenced"];

/** A symptom that has been given to its problem. */
export interface PlacedSymptom extends Symptom {
  /** The topic of its problem: its own, or that of what explains it. */
  home: Topic;
  /** It is a consequence of another resource's fault, as a guest that is down with its host is. */
  follows: boolean;
  /** It is a minor fault of its own, and is only told along with the problem. */
  isAside?: boolean;
}

/** The symptoms of one fault. */
export interface Problem {
  topic: Topic;
  /** The kind of its symptoms, or Pulse's own kind of its alert. */
  kind: string;
  /** That of its worst symptom. */
  severity: Severity;
  state: State;
  resource: Resource | undefined;
  subject: Subject;
  privacy: Privacy;
  since: number | undefined;
  /** Worst first. */
  symptoms: PlacedSymptom[];
  alerts: Alert[];
  findings: Finding[];
  /** For a host that is down: what ran on it. Naming a local-only resource here would say where that runs. */
  lost?: Resource[] | undefined;
  /** If it stands for several like problems: those problems. */
  members?: Problem[] | undefined;
  /** With the state `accepted`: the entry that accepts it. */
  acceptance?: Acceptance | undefined;
  /** Why it counts although the user has accepted it. */
  cameBack?: (typeof COMEBACKS)[number] | undefined;
}

export const COMEBACKS = ["ended", "worse", "new_fault"] as const;

/** Whether it is left out of the verdict. Suppressing the alert of a consequence does not cover its cause. */
export function isSetAside({ state, topic, symptoms, members }: Problem): boolean {
  if (members) return members.every(isSetAside);
  if (state !== "suppressed") return state === "accepted";
  return symptoms.some((symptom) => (symptom.alert ?? symptom.state) && keyOf(symptom.topic) === keyOf(topic));
}

export function keyOf({ check, about, part = "" }: Topic): string {
  return `${check} ${about} ${part}`;
}

/** A handle is short, the same in every process, and free of the platforms' ids. Users store it, so its recipe stays. */
export function handleOf({ topic, resource }: Pick<Problem, "topic" | "resource">): string {
  // Whoever knows a local-only resource's id could otherwise try each check, and learn which fault a handle is of.
  const salt = resource && !isShown(resource) ? withheldIdOf(resource) : "";
  return `alert-${createHash("sha256")
    .update(`${keyOf(topic)}${salt}`)
    .digest("hex")
    .slice(0, 12)}`;
}

function withheldIdOf({ row: { agent, docker, proxmox }, links }: Resource): string {
  return (
    guestKey(proxmox?.instance, proxmox?.vmid) ?? agent?.agentId ?? docker?.containerId ?? links.platformIds[0] ?? ""
  );
}

/** `placed` all have the same home. */
export function toProblem(placed: [PlacedSymptom, ...PlacedSymptom[]], inventory: Inventory): Problem {
  // Without the fault that they follow from, consequences are told for themselves.
  const isOnlyConsequences = placed.every(({ follows }) => follows);
  const symptoms = placed.map((each) => (isOnlyConsequences ? { ...each, follows: false } : each)).sort(bySeverity);
  const own = symptoms.filter(({ follows, isAside }) => !follows && !isAside);
  const topic = placed[0].home;
  const resource = resourceToName(own.length > 0 ? own : symptoms);
  const subject = own.find((symptom) => symptom.subject)?.subject ?? { id: undefined };
  // A source that Pulse cannot collect from may only be refusing its token, and names what has old readings itself.
  const isOutage =
    topic.check === "host.down" && resource?.id === topic.about && !own.some(({ check }) => check === "source.failing");
  const resources = distinct([resource, ...symptoms.map((symptom) => symptom.resource)]);
  return {
    topic,
    kind: topic.check === "zfs.pool" && topic.part ? "zfs" : (kindOf(own, resource) ?? placed[0].kind),
    severity: symptoms[0]?.severity ?? placed[0].severity,
    state: stateOf(symptoms),
    resource,
    subject,
    privacy: resource ? strictestOf(resources) : privacyWithoutResource(subject, symptoms, inventory),
    since: lowest(symptoms.map(({ since }) => since)),
    symptoms,
    alerts: distinct(symptoms.map(({ alert }) => alert)),
    findings: distinct(symptoms.map(({ finding }) => finding)),
    lost: isOutage ? lostWith(resource, inventory).filter(isShown) : undefined,
  };
}

/** The same problem with only some of its symptoms, for an answer that has a use for no others. */
export function narrow(
  problem: Problem,
  isWanted: (symptom: PlacedSymptom) => boolean,
  inventory: Inventory,
): Problem[] {
  const [first, ...rest] = problem.symptoms.filter(isWanted);
  if (!first) return [];
  const { acceptance, cameBack } = problem;
  const narrowed = toProblem([first, ...rest], inventory);
  return [{ ...narrowed, state: acceptance ? "accepted" : narrowed.state, acceptance, cameBack }];
}

/** Sorts the worst first. Among equals, what nobody has seen to comes before what someone has, and then by stake. */
export function byUrgency(a: Problem, b: Problem): number {
  const lastIf = (test: (problem: Problem) => boolean): number => Number(test(a)) - Number(test(b));
  return (
    lastIf(isSetAside) ||
    lastIf(isOnlySilenced) ||
    bySeverity(a, b) ||
    lastIf(({ state }) => HANDLED.includes(state)) ||
    stakeRank(a) - stakeRank(b) ||
    breadthOf(b) - breadthOf(a) ||
    // Problems are found in the order of the catalogue, which would hint at the check of a local-only one.
    withheldHandleOf(b).localeCompare(withheldHandleOf(a)) ||
    bySoonest(a, b)
  );
}

export function bySoonest(a: Problem, b: Problem): number {
  return (daysLeftOf(a) ?? Number.MAX_VALUE) - (daysLeftOf(b) ?? Number.MAX_VALUE);
}

/** Absent for a local-only problem, whose place in the list must not give its date away. */
export function daysLeftOf(problem: Problem): number | undefined {
  return isShown(problem) ? lowest(problem.symptoms.map(({ daysLeft }) => daysLeft)) : undefined;
}

/** The effects by how much is at stake, the most first. */
const STAKES: Effect[] = ["down", "data at risk", "fills up", "failing", "no good copy", "slow"];

/** The lower, the more is at stake. What touches many resources, as a host's fault does, comes before one guest's. */
function stakeRank(problem: Problem): number {
  // The place of a local-only problem in the list must not say what kind of fault it is.
  if (!isShown(problem)) return STAKES.length;
  const { resource, symptoms, members } = problem;
  const effects = symptoms.filter(({ follows, isAside }) => !follows && !isAside).flatMap(({ effects }) => effects);
  const rank = lowest(effects.map((effect) => STAKES.indexOf(effect))) ?? STAKES.length;
  const isReliedOn = resource
    ? isHost(resource) || isStore(resource) || resource.type === "k8s-cluster"
    : problem.kind === "source";
  if (rank >= STAKES.indexOf("slow") || !(isReliedOn || members)) return STAKES.length + rank;
  // However many containers are down, a host that is down comes first.
  return members && problem.topic.check !== "host.down" ? Math.max(rank, STAKES.indexOf("failing")) : rank;
}

function withheldHandleOf(problem: Problem): string {
  return isShown(problem) ? "" : handleOf(problem);
}

function breadthOf(problem: Problem): number {
  return isShown(problem) ? distinct(problem.symptoms.map(({ resource }) => resource)).length : 1;
}

function resourceToName(symptoms: PlacedSymptom[]): Resource | undefined {
  const resources = distinct(symptoms.map(({ resource }) => resource));
  // A pod that alone has a symptom is named itself. Nobody asks about an event by name, so its object is named.
  const isSpread = resources.length > 1 || symptoms.some(({ alert, kind }) => alert || kind === "event");
  // Pods of one unlisted Deployment may name different ReplicaSets, of which any will do.
  const leads = isSpread ? distinct(symptoms.map(({ home }) => home.workload?.lead)) : [];
  const lead = leads.find((each) => each.type !== "pod" && resources.includes(each)) ?? leads[0];
  // Of the stores that share a pool, the one that is that pool is the one to name.
  const ofTopic = resources.find(({ id }) => id === symptoms[0]?.home.about);
  return lead ?? resources.find(({ row }) => ownsPool(row)) ?? ofTopic ?? resources[0];
}

/** The words of an alert or a finding are Pulse's, and may say anything about their subject. */
function privacyWithoutResource(subject: Subject, symptoms: Symptom[], inventory: Inventory): Privacy {
  const quotesPulse = symptoms.some(({ alert, finding }) => alert ?? finding);
  return quotesPulse ? inventory.privacyOfSubject(subject) : inventory.privacyOfUnlisted(subject.name);
}

function kindOf(own: PlacedSymptom[], named: Resource | undefined): string | undefined {
  const ofRows = own.filter(({ finding }) => !finding);
  return (
    ofRows.find(({ alert }) => alert)?.alert?.kind ??
    (ofRows.find(({ resource }) => resource === named) ?? ofRows[0])?.kind
  );
}

/** A problem with several alerts has the state of the least handled, so it is acknowledged only when all of them are. */
function stateOf(symptoms: Symptom[]): State {
  const ofAlerts = distinct(symptoms.map(({ alert, state }) => alert?.state ?? state));
  // Most tokens that can change an alert cannot change a finding, so a finding counts only where there is no alert.
  const ofFindings = symptoms.flatMap(({ finding }): State[] =>
    finding ? [finding.acknowledged ? "acknowledged" : "open"] : [],
  );
  const states: State[] = ofAlerts.length > 0 ? ofAlerts : ofFindings;
  const unhandled = states.find((state) => !HANDLED.includes(state));
  const [leastHandled] = states.sort((a, b) => rankIn(HANDLED, a) - rankIn(HANDLED, b));
  return unhandled ?? leastHandled ?? stateWithoutAlert(symptoms);
}

function stateWithoutAlert(symptoms: Symptom[]): State {
  const deciding = symptoms.some(isNotable) ? symptoms.filter(isNotable) : symptoms;
  if (!deciding.every(({ silencedBy }) => silencedBy)) return "no_alert";
  return deciding.some(({ silencedBy }) => silencedBy === "settings") ? "silenced" : "muted";
}

function isOnlySilenced({ state }: Problem): boolean {
  return state === "silenced";
}
