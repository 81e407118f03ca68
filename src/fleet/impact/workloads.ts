// The reasons to wait that come from what runs on a machine: its guests, pods and containers.

import { distinct, groupBy } from "../../base/lists.ts";
import { composeProjectOf } from "../model/groups.ts";
import type { Inventory } from "../model/inventory.ts";
import { clusterKeyOf, namespaceKeyOf, neighboursOf } from "../model/kubernetes-objects.ts";
import { taskLockOf } from "../model/locks.ts";
import { isShown } from "../model/privacy.ts";
import { replicasOf } from "../model/replicas.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest } from "../model/types.ts";
import { deploymentNameOf, type Owner, ownersOf } from "../model/workloads.ts";
import type { Blocker, Downtime } from "./blocker.ts";
import { type Cluster, swarmNodeIdOf, takesWork } from "./clusters.ts";
import { isRunning } from "./reach.ts";

export function workloadBlockers(downtime: Downtime, clusters: Cluster[]): Blocker[] {
  const pods = downtime.affected.filter((each) => each.type === "pod" && isRunning(each));
  return [
    ...lockBlockers(downtime),
    ...nestingBlockers(downtime),
    ...swarmServiceBlockers(downtime),
    ...podBlockers(pods, downtime.inventory),
    ...budgetBlockers(pods, downtime.inventory),
    ...clusters.flatMap((cluster) => kubernetesNodeBlockers(cluster, pods, downtime)),
  ];
}

/** A running backup is a blocker of its own. */
function lockBlockers({ affected, survey }: Downtime): Blocker[] {
  if (affected.some((each) => isShown(each) && each.row.proxmox))
    survey.noteNotCovered("Tasks such as migrations: Pulse sees few guests' locks, and before 6.5 none.");
  return affected.flatMap((resource): Blocker[] => {
    const lock = taskLockOf(resource.row);
    if (!lock) return [];
    return [{ kind: "locked", resource, message: `Locked (${lock}): a task is running, or has left its lock behind.` }];
  });
}

/** Someone who thinks of one guest may not know that it is a Docker host or a Kubernetes node too. */
function nestingBlockers({ affected, stops, matchedByName, inventory }: Downtime): Blocker[] {
  const containers = stops.filter(({ type }) => type === "app-container" || type === "pod");
  const message = "A guest that runs containers or pods of its own, which stop if it does.";
  const machineIds = new Set(containers.flatMap((container) => inventory.ownersAbove(container)).map(({ id }) => id));
  return [...affected.filter(isGuest), ...matchedByName]
    .filter((machine) => machineIds.has(machine.id))
    .map((resource) => ({ kind: "hosts_others", resource, message }));
}

/** A manager lists the tasks of every node, and a node's own agent lists their containers. Either may be missing. */
function swarmServiceBlockers({ affected, inventory }: Downtime): Blocker[] {
  const nodeIds = distinct(affected.map(swarmNodeIdOf));
  const serviceOf = (replica: Resource): Resource | undefined => ownersOf(replica, inventory)[0]?.resource;
  const isTaskHere = ({ type, row: { docker } }: Resource): boolean =>
    type === "docker-task" && nodeIds.includes(docker?.nodeId ?? "") && /^running$/i.test(docker?.currentState ?? "");
  const isContainerHere = (each: Resource): boolean => each.type === "app-container" && isRunning(each);
  const tasks = groupBy(inventory.all.filter(isTaskHere), serviceOf);
  const containers = groupBy(affected.filter(isContainerHere), serviceOf);
  const message = "Every running task of this Swarm service is here.";
  return distinct([...tasks.keys(), ...containers.keys()])
    .filter((service) => {
      const here = Math.max(tasks.get(service)?.length ?? 0, containers.get(service)?.length ?? 0);
      return here >= (replicasOf(service.row)?.ready ?? 0);
    })
    .map((resource) => ({ kind: "only_replica", resource, message }));
}

/** A pod's outermost owner. A ReplicaSet that Pulse does not list goes by the name of its Deployment. */
function workloadOfPod(pod: Resource, inventory: Inventory): Owner | undefined {
  const owner = ownersOf(pod, inventory).at(-1);
  if (owner?.type !== "k8s-replicaset" || owner.resource) return owner;
  return { type: "k8s-deployment", name: deploymentNameOf(owner.name), resource: undefined };
}

function isReady(pod: Resource): boolean {
  return isRunning(pod) && !!pod.row.kubernetes?.podContainers.every(({ ready }) => ready);
}

function podBlockers(pods: Resource[], inventory: Inventory): Blocker[] {
  const keyOf = (pod: Resource): string => {
    const workload = workloadOfPod(pod, inventory);
    return workload ? `${namespaceKeyOf(pod)} ${workload.type} ${workload.name}` : pod.id;
  };
  const readyPods = groupBy(pods.length > 0 ? inventory.ofType("pod").filter(isReady) : [], keyOf);
  return [...groupBy(pods, keyOf)].flatMap(([key, here]): Blocker[] => {
    const [pod] = here;
    const workload = workloadOfPod(pod, inventory);
    // A static pod and a DaemonSet's pod serve only their own node.
    if (pod.row.kubernetes?.ownerKind === "Node" || workload?.type === "k8s-daemonset") return [];
    if (!workload) return [{ kind: "only_replica", resource: pod, message: "A pod that nothing would recreate." }];
    const subject = { resource: workload.resource ?? pod, name: workload.name };
    if (["k8s-job", "k8s-cronjob"].includes(workload.type))
      return [{ kind: "job_running", ...subject, message: "A pod of this Job is running, and would be cut short." }];

    const listed = readyPods.get(key) ?? [];
    const ready = Math.max(listed.length, (workload.resource && replicasOf(workload.resource.row)?.ready) ?? 0);
    if (ready > here.filter(isReady).length) return [];
    return [{ kind: "only_replica", ...subject, message: "This workload has no ready replica anywhere else." }];
  });
}

/** Pulse does not give a budget's selector, so a budget is matched to the workload that it is named after. */
function budgetBlockers(pods: Resource[], inventory: Inventory): Blocker[] {
  return [...groupBy(pods, namespaceKeyOf).values()].flatMap((here) => {
    const [first] = here;
    return neighboursOf(first, "k8s-pod-disruption-budget", inventory).flatMap((budget): Blocker[] => {
      const { expectedPods = 0, disruptionsAllowed = 0 } = budget.row.kubernetes ?? {};
      if (expectedPods === 0) return [];
      const guardedName = budget.name.replace(/^pdb-|-(pdb|budget|disruption-budget)$/, "");
      const isGuarded = (pod: Resource): boolean => workloadOfPod(pod, inventory)?.name === guardedName;
      const isMatched = neighboursOf(first, "pod", inventory).some(isGuarded);
      const count = isMatched ? here.filter(isGuarded).length : Math.min(here.length, expectedPods);
      if (count <= disruptionsAllowed) return [];
      const covers = isMatched ? "covers" : "may cover";
      const message = `This budget ${covers} ${count} of the pods here, and allows ${disruptionsAllowed} to be disrupted.`;
      return [{ kind: "disruption_budget", resource: budget, message }];
    });
  });
}

function kubernetesNodeBlockers(cluster: Cluster, pods: Resource[], downtime: Downtime): Blocker[] {
  const { inventory, survey, noteBlindSpot } = downtime;
  const [node] = cluster.leaving;
  if (cluster.platform.name !== "Kubernetes" || !node) return [];
  survey.noteNotCovered("Pulse has no pod requests, affinities or budget selectors, so pods are not placed.");
  const listsHealthyPods = inventory.all.some(
    (each) =>
      each.type === "pod" &&
      clusterKeyOf(each) === clusterKeyOf(node) &&
      isReady(each) &&
      !each.row.kubernetes?.restarts,
  );
  if (!listsHealthyPods) noteBlindSpot("Healthy pods: Pulse's agent lists them only with --kube-include-all-pods.");
  if (cluster.peers.some((peer) => takesWork(peer, downtime)) || (listsHealthyPods && pods.length === 0)) return [];
  return [{ kind: "no_room", resource: node, message: "No other Kubernetes node is ready and schedulable." }];
}

/** The running containers that go on without those that stop, but may need them: of one Compose project, or sharing a network stack. */
export function dependentContainers({ affected, inventory }: Downtime): Resource[] {
  const stopping = new Set(affected.filter(({ type }) => type === "app-container"));
  if (stopping.size === 0) return [];
  const projectOf = (container: Resource): string | undefined => {
    const project = composeProjectOf(container);
    return project && `${container.links.parentId}/${project}`;
  };
  const projects = new Set(distinct([...stopping].map(projectOf)));
  const networkModes = new Set([...stopping].map(({ row }) => `container:${row.docker?.containerId}`));
  const dependsOnThem = (container: Resource): boolean =>
    projects.has(projectOf(container) ?? "") || networkModes.has(container.row.docker?.networkMode ?? "");
  return inventory.all.filter(
    (each) =>
      each.type === "app-container" && isShown(each) && !stopping.has(each) && isRunning(each) && dependsOnThem(each),
  );
}
