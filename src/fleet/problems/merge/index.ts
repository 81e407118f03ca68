// One cause is one item. A pod that crashes also shows in its ReplicaSet, its Deployment, its Service and its events.
// Each of those keeps its symptom, so that a question about it is answered, and all of them are given one cause.
import { distinct, groupBy } from "../../../base/lists.ts";
import { isNotable, type Kind, type Symptom, withCause } from "../../checks/symptom.ts";
import type { Inventory } from "../../model/inventory.ts";
import { isShown } from "../../model/privacy.ts";
import type { Resource } from "../../model/resource.ts";
import { bySeverity } from "../../model/severity.ts";
import { workloadOf } from "../../model/workloads.ts";
import { downNodeOf } from "../down-nodes.ts";
import { honourMuting } from "../muting.ts";
import { silentHostOf } from "../outages.ts";
import { isOfContainerState, mergeContainers } from "./containers.ts";
import { type Group, groupOf, groupsThatExplain } from "./groups.ts";
import { summaryOf } from "./summary.ts";

const KINDS_OF_WORKLOADS: Kind[] = ["replicas", "pod", "job", "volume", "endpoints", "limit", "event"];

interface Member {
  symptom: Symptom;
  resource: Resource;
  group: Group;
}

/** Merges the symptoms of each container and of each workload. All others pass as they are. */
export function mergeWorkloads(unmerged: Symptom[], inventory: Inventory, mutedIds = new Set<string>()): Symptom[] {
  const symptoms = mergeContainers(unmerged);
  const replacements = new Map<Symptom, Symptom[]>();
  for (const members of groupsIn(symptoms, inventory)) {
    const merged = mergeGroup(members, inventory, mutedIds);
    if (!merged) continue;
    for (const { symptom } of members) replacements.set(symptom, []);
    replacements.set(members[0].symptom, merged);
  }
  return symptoms.flatMap((symptom) => replacements.get(symptom) ?? symptom);
}

function groupsIn(symptoms: Symptom[], inventory: Inventory): [Member, ...Member[]][] {
  const members = symptoms.flatMap((symptom): Member[] => {
    const { resource } = symptom;
    if (!resource || !isOfWorkload(symptom, resource, inventory)) return [];
    return [{ symptom, resource, group: groupOf(resource, inventory) }];
  });
  const troubled = new Set(members.filter(({ symptom }) => isNotable(symptom)).map(({ group }) => group.cause));
  const placed = members.map((member) => {
    const { resource, group } = member;
    const explanation = groupsThatExplain(resource, inventory).find(({ cause }) => troubled.has(cause));
    return { ...member, group: withPrivacyOf(resource, explanation ?? group) };
  });
  return [...groupBy(placed, ({ group }) => group.cause).values()];
}

function isOfWorkload(symptom: Symptom, resource: Resource, inventory: Inventory): boolean {
  const { kind, alert } = symptom;
  if (resource.type === "app-container")
    return isOfContainerState(symptom) && workloadOf(resource, inventory) !== undefined;
  if (alert) return alert.kind === "docker-service-health" && resource.type === "docker-service";
  // The pods of a host that has gone silent are told with that host.
  if (kind === "pod" && silentHostOf(resource, inventory)) return false;
  return KINDS_OF_WORKLOADS.includes(kind);
}

/** A summary must not show a local-only resource's details under a resource that is shown. */
function withPrivacyOf(resource: Resource, group: Group): Group {
  const isLeadShown = group.lead === undefined || isShown(group.lead);
  if (isShown(resource) === isLeadShown) return group;
  return { cause: `${group.cause} ${resource.privacy}`, lead: undefined };
}

/** The symptoms of a group under its cause, or nothing where they are better left as they are. */
function mergeGroup(
  members: [Member, ...Member[]],
  inventory: Inventory,
  mutedIds: Set<string>,
): Symptom[] | undefined {
  const lead = leadOf(members);
  const resources = distinct(members.map(({ resource }) => resource));
  // The summary takes its severity from the members, so muting has to come first.
  const mutedHere = mutedIds.has(lead.id) ? mutedAlongWithLead(resources, mutedIds) : mutedIds;
  const unmuted = members.map(({ symptom }) => symptom);
  const symptoms = honourMuting(unmuted, inventory, mutedHere).sort(bySeverity);
  const notable = symptoms.filter(isNotable);
  const [worst] = notable;
  if (!worst) return undefined;
  // Where only pods on a node that is down are amiss, they are told with that node.
  if (notable.every((symptom) => downNodeOf(symptom, inventory))) return undefined;

  // An alert always gets its workload's cause, so that its handle does not depend on what else is wrong just now.
  // An event is always told with its object, since nobody asks about an event by name.
  if (resources.length === 1 && !symptoms.some(({ alert, kind }) => alert || kind === "event")) return undefined;

  const { cause } = members[0].group;
  const merged = symptoms.map((symptom) => (symptom.cause === cause ? symptom : withCause(symptom, cause)));
  const message = summaryOf(lead, symptoms);
  const isOnlyTheLead = resources.every((resource) => resource === lead);
  if (isOnlyTheLead || !message) return merged;
  // A problem is named for the resource of the first of its worst symptoms, and is told by its headline.
  const kind = symptoms.find(({ resource }) => resource === lead)?.kind ?? worst.kind;
  const summary: Symptom = { kind, cause, severity: worst.severity, message, resource: lead, headline: true };
  if (notable.every(({ silencedBy }) => silencedBy === "user")) summary.silencedBy = "user";
  return [summary, ...merged];
}

/** Muting a workload covers what follows from its state. A claim holds data that outlives it, and is not covered. */
function mutedAlongWithLead(resources: Resource[], mutedIds: Set<string>): Set<string> {
  const covered = resources.filter(({ type }) => type !== "k8s-persistent-volume-claim");
  return new Set([...mutedIds, ...covered.map(({ id }) => id)]);
}

/** Pods of one unlisted Deployment may name different ReplicaSets, of which any will do. */
function leadOf(members: [Member, ...Member[]]): Resource {
  const leads = distinct(members.map(({ group }) => group.lead));
  const withSymptom = leads.find((lead) => members.some(({ resource }) => resource === lead && lead.type !== "pod"));
  return withSymptom ?? leads[0] ?? members[0].resource;
}
