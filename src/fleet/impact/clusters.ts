// The clusters that would lose a member, and whether they can spare it.

import { distinct } from "../../base/lists.ts";
import type { Symptom } from "../checks/symptom.ts";
import { hasEffect } from "../checks/symptom.ts";
import type { Judgement } from "../judge/judge.ts";
import type { Inventory } from "../model/inventory.ts";
import { clusterKeyOf } from "../model/kubernetes-objects.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import type { Blocker, Downtime } from "./blocker.ts";

export interface Cluster {
  platform: Platform;
  /** The members that would go down. */
  leaving: Resource[];
  /** All its other members, whether or not they are up. */
  peers: Resource[];
}

interface Platform {
  name: "Proxmox" | "VMware" | "Kubernetes" | "Swarm";
  /** The same for all members of one cluster, and absent for any other resource. */
  keyOf(resource: Resource): string | undefined;
  /** For a platform that needs a majority of some members: which those are, and what happens without it. */
  voters?: { called: string; include(member: Resource): boolean; otherwise: string };
}

const PLATFORMS: Platform[] = [
  {
    name: "Proxmox",
    keyOf: ({ type, row: { proxmox } }) => (isHost({ type }) && proxmox?.clusterName ? proxmox.instance : undefined),
    voters: {
      called: "nodes",
      include: () => true,
      otherwise: "Without a QDevice, which Pulse cannot see, the cluster loses quorum.",
    },
  },
  {
    name: "VMware",
    keyOf({ type, row: { vmware } }) {
      const cluster = vmware?.clusterId ?? vmware?.clusterName;
      return isHost({ type }) && cluster ? `${vmware?.connectionName}/${cluster}` : undefined;
    },
  },
  {
    name: "Kubernetes",
    keyOf: (resource) => (isKubernetesNode(resource) ? clusterKeyOf(resource) : undefined),
    voters: {
      called: "control-plane nodes",
      include: ({ row }) => !!row.kubernetes?.roles.some((role) => /^(control-plane|master|etcd)$/.test(role ?? "")),
      otherwise: "The API stops, unless etcd and another API server run elsewhere.",
    },
  },
  {
    name: "Swarm",
    keyOf: (resource) => (swarmNodeIdOf(resource) ? (resource.row.docker?.swarm?.clusterId ?? "swarm") : undefined),
    voters: {
      called: "Swarm managers",
      include: ({ type, row: { docker } }) =>
        (type === "docker-swarm-node" ? docker?.nodeRole : docker?.swarm?.nodeRole) === "manager",
      otherwise: "The swarm cannot reschedule tasks or be managed.",
    },
  },
];

export function isClusterNode(resource: Resource): boolean {
  return PLATFORMS.some((platform) => platform.keyOf(resource) !== undefined);
}

export function isKubernetesNode({ type, row }: Resource): boolean {
  return type !== "pod" && row.kubernetes?.nodeUid !== undefined;
}

/** A Swarm node has a row from its manager and, if it runs an agent, another as a Docker host. */
export function swarmNodeIdOf({ type, row: { docker } }: Resource): string | undefined {
  if (type === "docker-swarm-node") return docker?.nodeId;
  const isEngine = !type.startsWith("docker-") || type === "docker-host";
  return isEngine && type !== "app-container" && docker?.swarm?.localState === "active"
    ? docker.swarm.nodeId
    : undefined;
}

export function clustersOf(affected: Resource[], inventory: Inventory): Cluster[] {
  const machineOf = (member: Resource): string => swarmNodeIdOf(member) ?? member.id;
  return PLATFORMS.flatMap((platform) =>
    distinct(affected.map(platform.keyOf)).map((key) => {
      const isMember = (resource: Resource): boolean => platform.keyOf(resource) === key;
      const leaving = affected.filter(isMember);
      // Of a Swarm node's two rows, the manager's knows whether the swarm can reach it, so that one is kept.
      const members = inventory.all.filter(isMember).sort((a, b) => Number(isHost(b)) - Number(isHost(a)));
      const byMachine = new Map(members.map((member) => [machineOf(member), member]));
      for (const member of leaving) byMachine.delete(machineOf(member));
      return { platform, leaving, peers: [...byMachine.values()] };
    }),
  );
}

/** Why a member cannot be counted on. One that is in maintenance may go down at any moment, so it counts as gone. */
export type Absence = "down" | "in maintenance";

export function absenceOf(member: Resource, { judgement, operatorWords }: Downtime): Absence | undefined {
  if (member.row.proxmox?.haMaintenance || operatorWords.get(member.id)?.maintenanceWindowActive)
    return "in maintenance";
  return isDown(member, judgement) ? "down" : undefined;
}

/** Whether guests or pods can be moved to it. */
export function takesWork(member: Resource, downtime: Downtime): boolean {
  const isRetired = downtime.operatorWords.get(member.id)?.lifecycleState === "retired";
  return !absenceOf(member, downtime) && !isRetired && !member.row.kubernetes?.unschedulable;
}

function isDown(member: Resource, { symptoms }: Judgement): boolean {
  const { status, row } = member;
  if (status === "offline" || row.docker?.managerReachability === "unreachable") return true;
  if (isKubernetesNode(member)) return !row.kubernetes?.ready;
  // A check that is attached to a host may be of one of its services, so its failure does not show the host to be down.
  const showsIt = (symptom: Symptom): boolean =>
    row.availability ? symptom.check === "source.failing" : hasEffect(symptom, "down");
  return symptoms.some((symptom) => symptom.resource?.id === member.id && showsIt(symptom));
}

export function clusterBlockers(cluster: Cluster, downtime: Downtime): Blocker[] {
  const where = `in the same ${cluster.platform.name} cluster`;
  const ofPeers = cluster.peers.flatMap((resource): Blocker[] => {
    const absence = absenceOf(resource, downtime);
    if (!absence) return [];
    if (absence === "down")
      return [{ kind: "peer_down", resource, message: `Already down or not reporting, ${where}.` }];
    const message = `In maintenance, ${where}. It counts as down and takes no guests until that ends.`;
    return [{ kind: "peer_in_maintenance", resource, message }];
  });
  const absent = ofPeers.map(({ resource }) => resource);
  return [...ofPeers, ...majorityBlockers(cluster, absent)];
}

function majorityBlockers({ platform: { voters }, leaving, peers }: Cluster, absent: Resource[]): Blocker[] {
  if (!voters) return [];
  const [leavingVoters, otherVoters] = [leaving.filter(voters.include), peers.filter(voters.include)];
  const total = leavingVoters.length + otherVoters.length;
  const staying = otherVoters.filter((voter) => !absent.includes(voter)).length;
  const isWholeCluster = peers.length === 0;
  if (staying > total / 2 || isWholeCluster) return [];
  const message = `${total - staying} of ${total} ${voters.called} would be down, which leaves no majority. ${voters.otherwise}`;
  return leavingVoters.map((resource) => ({ kind: "quorum", resource, message }));
}
