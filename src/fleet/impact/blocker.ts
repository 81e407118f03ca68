import { rankIn } from "../../base/lists.ts";
import type { Judgement } from "../judge/judge.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Overview } from "../read/overview.ts";
import type { Survey } from "../read/survey.ts";
import type { Reach } from "./reach.ts";

/** Each kind of reason to wait, the most pressing first, with its label, for a line that has room for a few words. */
export const BLOCKER_LABELS = {
  backup_running: "a backup is running",
  replication_running: "replication is running or due",
  locked: "locked by a task",
  job_running: "a job is running",
  no_backup: "no backup",
  quorum: "a cluster loses its majority",
  peer_down: "a peer is down",
  peer_in_maintenance: "a peer is in maintenance",
  storage_unwell: "storage is unwell",
  in_use: "in use",
  no_room: "no room elsewhere",
  local_storage: "on local storage",
  disruption_budget: "a disruption budget",
  only_replica: "a workload's only replica",
  backup_failing: "backups are failing or old",
  replication_failing: "replication fails",
  hosts_others: "containers run in it",
  withheld: "a local-only resource",
};
export type BlockerKind = keyof typeof BLOCKER_LABELS;
export const BLOCKER_KINDS = Object.keys(BLOCKER_LABELS) as [BlockerKind, ...BlockerKind[]];

/** One reason to wait. Its message names no resource but its own, so that equal reasons can be told as one. */
export interface Blocker {
  kind: BlockerKind;
  resource: Resource;
  /** What to call it, where that is not the resource's name, as for a workload that Pulse knows only by its pods. */
  name?: string | undefined;
  message: string;
}

export function byUrgency(a: Blocker, b: Blocker): number {
  return rankIn(BLOCKER_KINDS, a.kind) - rankIn(BLOCKER_KINDS, b.kind);
}

/** The taking down of one resource: what it reaches, and what the rules have to go by. */
export interface Downtime extends Reach {
  survey: Survey;
  inventory: Inventory;
  judgement: Judgement;
  /** What operators have told Pulse, by the resource's id. */
  operatorWords: Map<string, Overview[number]>;
  /** Notes a standing limit that is so large that finding no blocker means little. */
  noteBlindSpot(sentence: string): void;
}
