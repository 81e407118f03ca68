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

export function isDown(member: Resource, { symptoms }: Judgement): boolean {
  const { status, row } = member;
  if (status === "offline" || row.docker?.managerReachability === "unreachable") return true;
  if (isKubernetesNode(member)) return !row.kubernetes?.ready;
  // A check that is attached to a host may be of one of its services, so its failure does not show the host to be down.
  const showsIt = (symptom: Symptom): boolean =>
    row.availability ? symptom.check === "source.failing" : hasEffect(symptom, "down");
  return symptoms.some((symptom) => symptom.resource?.id === member.id && showsIt(symptom));
}

export function clusterBlockers(cluster: Cluster, { judgement }: Downtime): Blocker[] {
  const down = cluster.peers.filter((peer) => isDown(peer, judgement));
  const message = `Already down or not reporting, in the same ${cluster.platform.name} cluster.`;
  return [
    ...down.map((resource): Blocker => ({ kind: "peer_down", resource, message })),
    ...majorityBlockers(cluster, down),
  ];
}

function majorityBlockers({ platform: { voters }, leaving, peers }: Cluster, down: Resource[]): Blocker[] {
  if (!voters) return [];
  const [leavingVoters, otherVoters] = [leaving.filter(voters.include), peers.filter(voters.include)];
  const total = leavingVoters.length + otherVoters.length;
  const staying = otherVoters.filter((voter) => !down.includes(voter)).length;
  const isWholeCluster = peers.length === 0;
  if (staying > total / 2 || isWholeCluster) return [];
  const message = `${staying} of ${total} ${voters.called} would stay up, which is no majority. ${voters.otherwise}`;
  return leavingVoters.map((resource) => ({ kind: "quorum", resource, message }));
}
