// A pod that crashes also shows in its ReplicaSet, its Deployment, its Service and its events. Each of those keeps its
// symptom, so that a question about it is answered, and all of them are one problem.
import type { Inventory } from "../../model/inventory.ts";
import { involvedIn, serviceOfSlice, workloadNamedIn, workloadsBehind } from "../../model/kubernetes-links.ts";
import { clusterKeyOf, namespaceKeyOf, neighboursOf, typeOfKind } from "../../model/kubernetes-objects.ts";
import type { Resource } from "../../model/resource.ts";
import { deploymentNameOf, ownersOf, seriesOfJob, workloadOf } from "../../model/workloads.ts";
import type { Topic } from "../symptom.ts";

/** The check that the trouble of each type of object is reported as. Any other owner of pods is a workload. */
const CHECK_OF_TYPE = new Map([
  ["pod", "kubernetes.pod"],
  ["k8s-job", "kubernetes.job"],
  ["k8s-deployment", "kubernetes.workload"],
  ["k8s-replicaset", "kubernetes.workload"],
  ["k8s-statefulset", "kubernetes.workload"],
  ["k8s-daemonset", "kubernetes.workload"],
  ["k8s-service", "kubernetes.service"],
  ["k8s-ingress", "kubernetes.ingress"],
  ["k8s-persistent-volume", "kubernetes.volume"],
  ["k8s-persistent-volume-claim", "kubernetes.claim"],
  ["k8s-resource-quota", "kubernetes.quota"],
  ["k8s-pod-disruption-budget", "kubernetes.budget"],
  ["k8s-horizontal-pod-autoscaler", "kubernetes.autoscaler"],
]);

/** How the checks of Kubernetes objects join. */
export const JOINS_ITS_WORKLOAD = {
  topic: topicOfObject,
  explainedBy: (resource: Resource, inventory: Inventory): Topic[] =>
    mayExplain(resource, inventory).map((each) => topicOfOwner(each, inventory)),
};

/** A pod that its node evicted, refused or shut down. Kubernetes keeps it, though its workload has replaced it. */
export function isLeftOver({ row }: Resource): boolean {
  const { podPhase, podReason = "" } = row.kubernetes ?? {};
  return podPhase === "Failed" && /^(Evicted|Preempting|Shutdown|Terminated|Node|OutOf|UnexpectedAdm)/.test(podReason);
}

function topicOfObject(resource: Resource, inventory: Inventory): Topic {
  const { type, name, row, links } = resource;
  if (type === "k8s-event") return topicOfEvent(resource, inventory);
  if (type === "k8s-endpoint-slice")
    return named(resource, "k8s-service", row.kubernetes?.serviceName ?? name, serviceOfSlice(resource, inventory));
  if (isLeftOver(resource))
    return {
      check: "kubernetes.evicted",
      about: clusterKeyOf(resource),
      workload: { lead: inventory.get(links.parentId) },
    };
  return topicOfOwner(resource, inventory);
}

function topicOfOwner(resource: Resource, inventory: Inventory): Topic {
  const owner = ownersOf(resource, inventory).at(-1);
  const lead = workloadOf(resource, inventory) ?? resource;
  if (!owner) return named(resource, resource.type, resource.name, lead);
  // Pulse lists a Deployment only while it is unwell, and the fault must keep its handle when it begins to.
  const isOfUnlistedDeployment = owner.type === "k8s-replicaset" && !owner.resource;
  const [type, name] = isOfUnlistedDeployment
    ? ["k8s-deployment", deploymentNameOf(owner.name)]
    : [owner.type, owner.name];
  return named(resource, type, name, lead, "kubernetes.workload");
}

function topicOfEvent(event: Resource, inventory: Inventory): Topic {
  const { involvedKind = "", involvedName = event.name } = event.row.kubernetes ?? {};
  // By default Pulse lists no pod that is ready, and it never lists one that is gone.
  const ofUnlistedPod = involvedKind === "Pod" ? workloadNamedIn(involvedName, event, inventory) : undefined;
  const involved = involvedIn(event, inventory) ?? ofUnlistedPod;
  return involved
    ? topicOfObject(involved, inventory)
    : named(event, typeOfKind(involvedKind), involvedName, undefined);
}

/** It is made from names, so that it is the same whether or not Pulse lists the object. */
function named(
  neighbour: Resource,
  type: string,
  name: string,
  lead: Resource | undefined,
  otherwise = "kubernetes.event",
): Topic {
  // A CronJob and its runs are one thing.
  const key = type === "k8s-job" || type === "k8s-cronjob" ? `k8s-job ${seriesOfJob(name)}` : `${type} ${name}`;
  const check = CHECK_OF_TYPE.get(type === "k8s-cronjob" ? "k8s-job" : type) ?? otherwise;
  return { check, about: `${namespaceKeyOf(neighbour)} ${key}`, workload: { lead } };
}

/** The pods and workloads whose problem, if they have one, would explain that of this resource. */
function mayExplain(resource: Resource, inventory: Inventory): Resource[] {
  const through = (other: Resource | undefined): Resource[] => (other ? mayExplain(other, inventory) : []);
  switch (resource.type) {
    case "pod":
      return [resource];
    case "k8s-service":
      return workloadsBehind(resource, inventory);
    case "k8s-endpoint-slice":
      return through(serviceOfSlice(resource, inventory));
    case "k8s-event":
      return through(involvedIn(resource, inventory));
    case "k8s-pod-disruption-budget": {
      // Pulse does not give a budget's selector.
      const workload = workloadNamedIn(resource.name, resource, inventory);
      return workload ? [workload] : [];
    }
    case "k8s-persistent-volume-claim":
      // A StatefulSet names the claim of its pod "db-0" in the form "data-db-0".
      return neighboursOf(resource, "pod", inventory).filter(({ name }) => resource.name.endsWith(`-${name}`));
    default:
      return [];
  }
}
