// The order in which to take down the nodes of a cluster, one at a time.
import { distinct, groupBy } from "../../base/lists.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Survey } from "../read/survey.ts";
import { assessEach, type Impact, VERDICTS, type Verdict } from "./assess.ts";
import { type Blocker, type BlockerKind, byUrgency } from "./blocker.ts";
import { isClusterNode } from "./clusters.ts";

const CLUSTER_TYPES = ["proxmox-cluster", "vmware-cluster", "vcenter", "k8s-cluster"];
/** These are about the cluster, whichever node is next. */
const PEER_KINDS: BlockerKind[] = ["peer_down", "peer_in_maintenance"];

export interface Plan {
  verdict: Verdict;
  /** What holds up the whole cluster, and is therefore left out of each node's own blockers. */
  blockers: Blocker[];
  /** The first node first. */
  steps: Impact[];
  /** The nodes whose running guests would not all fit on the others. */
  withoutRoom: Resource[];
  /** Absent if no node lacks room, but that could not be worked out for all of them. */
  hasRoomToLoseAnyNode: boolean | undefined;
}

export function isCluster({ type }: Resource): boolean {
  return CLUSTER_TYPES.includes(type);
}

export async function planReboots(survey: Survey, cluster: Resource, inventory: Inventory): Promise<Plan> {
  const nodes = inventory.all.filter((each) => isClusterNode(each) && inventory.isChild(each, cluster));
  const shown = nodes.filter(isShown);
  const hasAllNodes = shown.length > 0 && shown.length === nodes.length && inventory.whole;
  if (nodes.length === 0) survey.noteNotCovered("Pulse lists no node of this cluster.");
  if (shown.length < nodes.length) survey.noteNotCovered("order leaves out the nodes that are local-only.");

  const impacts = await assessEach(survey, cluster, shown, inventory);
  const isAllChecked = hasAllNodes && survey.unchecked() === undefined;
  const verdicts = [...impacts.map(({ verdict }) => verdict), isAllChecked ? "no_blocker_seen" : "unknown"];
  const shared = sharedBlockers(impacts);
  const withoutRoom = impacts.filter(({ guestsFit }) => guestsFit === false).map(({ target }) => target);
  const allFit = hasAllNodes && impacts.every(({ guestsFit }) => guestsFit);
  return {
    verdict: VERDICTS.find((verdict) => verdicts.includes(verdict)) ?? "unknown",
    blockers: [...shared.values()].sort(byUrgency),
    steps: impacts
      .map((impact) => ({ ...impact, blockers: impact.blockers.filter((blocker) => !shared.has(keyOf(blocker))) }))
      .sort(easiestFirst),
    withoutRoom,
    hasRoomToLoseAnyNode: withoutRoom.length > 0 ? false : allFit || undefined,
  };
}

function keyOf({ kind, resource, name, message }: Blocker): string {
  return [kind, resource.id, name, message].join(" ");
}

/** Those of the cluster itself, and those that every node has, such as a degraded Ceph. */
function sharedBlockers(impacts: Impact[]): Map<string, Blocker> {
  const all = impacts.flatMap(({ target, blockers }) => blockers.map((blocker) => ({ target, blocker })));
  // Where no node is away, a lost majority is the fault of the node that goes, such as an only control-plane node.
  const isAnyAway = impacts.some(({ absence }) => absence);
  const clusterKinds = isAnyAway ? [...PEER_KINDS, "quorum"] : PEER_KINDS;
  const shared = new Map<string, Blocker>();
  for (const [key, same] of groupBy(all, ({ blocker }) => keyOf(blocker))) {
    const [{ blocker }] = same;
    const isOfEveryNode = impacts.length > 1 && distinct(same.map(({ target }) => target)).length === impacts.length;
    if (isOfEveryNode || clusterKinds.includes(blocker.kind)) shared.set(key, blocker);
  }
  return shared;
}

/**
 * A node that is already away must be finished before any other. After it, the node that risks least goes first, so
 * that a bad update shows there, and what holds up the others has time to end or to be put right.
 */
function easiestFirst(a: Impact, b: Impact): number {
  const burdens: ((impact: Impact) => number)[] = [
    ({ absence }) => (absence ? 0 : 1),
    ({ guestsFit }) => (guestsFit === false ? 1 : 0),
    ({ blockers }) => blockers.length,
    ({ stops }) => stops.length,
  ];
  const differences = burdens.map((burden) => burden(a) - burden(b));
  return differences.find(Boolean) ?? a.target.name.localeCompare(b.target.name, "en", { numeric: true });
}
