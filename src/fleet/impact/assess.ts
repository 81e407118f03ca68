// What it would mean to reboot a resource or to take it away. What is wrong comes from the one judgement. The rules
// here only say which of it, and which of the work that is under way, is a reason to wait.

import { judge } from "../judge/judge.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { isGuest, isHost, isStore } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import { readOverview } from "../read/overview.ts";
import type { Survey } from "../read/survey.ts";
import { backupBlockers, describeBackups } from "./backups.ts";
import { type Blocker, byUrgency, type Downtime } from "./blocker.ts";
import { type Absence, absenceOf, type Cluster, clusterBlockers, clustersOf } from "./clusters.ts";
import { type Reach, reachOf } from "./reach.ts";
import { examineRoom, type Moves } from "./room.ts";
import { storageBlockers, storesNeeded } from "./storage.ts";
import { dependentContainers, workloadBlockers } from "./workloads.ts";

/** There is no verdict that says yes, because Pulse never sees all that matters. */
export const VERDICTS = ["wait", "unknown", "no_blocker_seen"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Impact extends Pick<Reach, "target" | "stops" | "mayStop">, Moves {
  verdict: Verdict;
  /** The containers that go on running, but may need one that stops. */
  mayBreak: Resource[];
  /** Whether the target itself is already away. */
  absence: Absence | undefined;
  backups: string | undefined;
}

/** What one target's downtime involves, as far as the inventory alone can say. */
interface Involved {
  reach: Reach;
  clusters: Cluster[];
  stores: Resource[];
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
  const [impact] = await assessEach(survey, target, [target], inventory);
  return impact as Impact;
}

/** Assesses each of `targets` as if it alone went down. They are parts of `whole`, and share one judgement of it. */
export async function assessEach(
  survey: Survey,
  whole: Resource,
  targets: Resource[],
  inventory: Inventory,
): Promise<Impact[]> {
  const involved = targets.map((target): Involved => {
    const reach = reachOf(target, inventory);
    return { reach, clusters: clustersOf(reach.affected, inventory), stores: storesNeeded(reach, inventory) };
  });
  const scope = new ImpactScope(inventory, whole, involved.flatMap(othersIn));
  const [judgement, overview] = await Promise.all([
    judge(survey, Promise.resolve(scope), { ignores: ["findings", "history"] }),
    readOverview(survey),
  ]);
  const operatorWords = new Map(overview.map((word) => [word.canonicalId, word]));
  const impacts = involved.map((each) => impactOf(each, { survey, inventory, judgement, operatorWords }));
  // What could not be checked is known only once every rule has run.
  if (survey.unchecked() === undefined) return impacts;
  const hasGap = (each: Involved): boolean => {
    if (each.reach.target === whole) return true;
    // One node's verdict is the same in a cluster's plan as when it is asked about alone.
    const { resources, dependencies } = new ImpactScope(inventory, each.reach.target, othersIn(each));
    return survey.unchecked({ resources: [...resources, ...dependencies] }) !== undefined;
  };
  const inDoubt = new Set(involved.filter(hasGap).map(({ reach }) => reach.target));
  return impacts.map((impact) =>
    impact.verdict !== "wait" && inDoubt.has(impact.target) ? { ...impact, verdict: "unknown" } : impact,
  );
}

function othersIn({ reach, clusters, stores }: Involved): Resource[] {
  return [...reach.affected, ...reach.mayStop, ...stores, ...clusters.flatMap(({ peers }) => peers)];
}

function impactOf({ reach, clusters, stores }: Involved, known: Omit<Downtime, keyof Reach | "noteBlindSpot">): Impact {
  let hasBlindSpot = false;
  const noteBlindSpot = (sentence: string): void => {
    hasBlindSpot = true;
    known.survey.noteNotCovered(sentence);
  };
  const downtime: Downtime = { ...reach, ...known, noteBlindSpot };
  const moves = examineRoom(downtime, clusters);
  const blockers = [
    ...moves.blockers,
    ...backupBlockers(downtime),
    ...storageBlockers(downtime, stores),
    ...workloadBlockers(downtime, clusters),
    ...clusters.flatMap((cluster) => clusterBlockers(cluster, downtime)),
  ]
    .map(withoutLocalOnlyDetails)
    .sort(byUrgency);
  noteStandingLimits(downtime);

  const { target, stops, mayStop } = reach;
  const verdictWithoutBlockers = hasBlindSpot ? "unknown" : "no_blocker_seen";
  return {
    ...moves,
    target,
    verdict: blockers.length > 0 ? "wait" : verdictWithoutBlockers,
    blockers,
    stops,
    mayStop,
    mayBreak: dependentContainers(downtime),
    absence: absenceOf(target, downtime),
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
