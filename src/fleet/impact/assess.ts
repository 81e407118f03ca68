// What it would mean to reboot a resource or to take it away. What is wrong comes from the one judgement. The rules
// here only say which of it, and which of the work that is under way, is a reason to wait.
import { rankIn } from "../../base/lists.ts";
import { judge } from "../judge/judge.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { isGuest, isHost, isStore } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import type { Survey } from "../read/survey.ts";
import { backupBlockers, describeBackups } from "./backups.ts";
import { BLOCKER_KINDS, type Blocker, type Downtime } from "./blocker.ts";
import { clusterBlockers, clustersOf } from "./clusters.ts";
import { type Reach, reachOf } from "./reach.ts";
import { examineRoom, type Room } from "./room.ts";
import { storageBlockers, storesNeeded } from "./storage.ts";
import { workloadBlockers } from "./workloads.ts";

/** There is no verdict that says yes, because Pulse never sees all that matters. */
export const VERDICTS = ["wait", "unknown", "no_blocker_seen"] as const;

export interface Impact extends Pick<Reach, "stops" | "mayStop"> {
  verdict: (typeof VERDICTS)[number];
  /** The most pressing first. */
  blockers: Blocker[];
  room: Room | undefined;
  backups: string | undefined;
}

/** A resource's own scope, widened to what depends on it and to what would have to stand in for it. */
class ImpactScope extends Scope {
  private readonly otherIds: Set<string>;

  constructor(inventory: Inventory, target: Resource, others: Resource[]) {
    super(inventory, target);
    this.otherIds = new Set(others.map(({ id }) => id));
  }

  override includes(resource: Resource | undefined): boolean {
    return this.otherIds.has(resource?.id ?? "") || super.includes(resource);
  }
}

export function canBeAssessed(resource: Resource): boolean {
  return (
    isHost(resource) ||
    isGuest(resource) ||
    isStore(resource) ||
    ["app-container", "pod", "compose-project", "tag"].includes(resource.type)
  );
}

export async function assess(survey: Survey, target: Resource, inventory: Inventory): Promise<Impact> {
  const reach = reachOf(target, inventory);
  const clusters = clustersOf(reach.affected, inventory);
  const stores = storesNeeded(reach, inventory);
  const others = [...reach.affected, ...reach.mayStop, ...stores, ...clusters.flatMap(({ peers }) => peers)];
  const scope = new ImpactScope(inventory, target, others);
  const judgement = await judge(survey, Promise.resolve(scope), { withoutGrowth: true });

  let hasBlindSpot = false;
  const noteBlindSpot = (sentence: string): void => {
    hasBlindSpot = true;
    survey.noteNotCovered(sentence);
  };
  const downtime: Downtime = { ...reach, survey, inventory, judgement, noteBlindSpot };
  const { room, blockers: ofRoom } = examineRoom(downtime, clusters);
  const blockers = [
    ...ofRoom,
    ...backupBlockers(downtime),
    ...storageBlockers(downtime, stores),
    ...workloadBlockers(downtime, clusters),
    ...clusters.flatMap((cluster) => clusterBlockers(cluster, downtime)),
  ]
    .map(withoutLocalOnlyDetails)
    .sort((a, b) => rankIn(BLOCKER_KINDS, a.kind) - rankIn(BLOCKER_KINDS, b.kind));
  noteStandingLimits(downtime);

  const isComplete = !hasBlindSpot && survey.unchecked() === undefined;
  const verdictWithoutBlockers = isComplete ? "no_blocker_seen" : "unknown";
  return {
    verdict: blockers.length > 0 ? "wait" : verdictWithoutBlockers,
    stops: reach.stops,
    mayStop: reach.mayStop,
    blockers,
    room,
    backups: describeBackups(downtime),
  };
}

/** A local-only resource still counts as a reason to wait, but the reason is one of its details. */
function withoutLocalOnlyDetails(blocker: Blocker): Blocker {
  if (isShown(blocker.resource)) return blocker;
  const message = "A local-only resource gives a reason to wait. Its details are withheld: look in Pulse.";
  return { kind: "withheld", resource: blocker.resource, message };
}

function noteStandingLimits({ target, matchedByName, survey, judgement, noteBlindSpot }: Downtime): void {
  // The judgement excuses the silence of what is muted, but old readings still cannot show that nothing is under way.
  if (target.staleSince && judgement.mutedIds.has(target.id)) noteBlindSpot("It is muted, and its readings are old.");
  survey.noteNotCovered("Pulse does not know what uses it over the network, or what starts again by itself.");
  if (target.row.proxmox || target.type === "ceph")
    survey.noteNotCovered("Pulse knows nothing of HA, quorum, or which store holds a VM's disks.");
  if (target.row.vmware)
    survey.noteNotCovered("Pulse knows nothing of HA admission control, DRS rules or vSAN resyncs.");
  const guessed = matchedByName.filter(isShown);
  if (guessed.length > 0)
    survey.noteNotCovered(
      `Taken to run inside the guest of the same name, which Pulse does not confirm: ${namesOf(guessed, 3)}.`,
    );
}
