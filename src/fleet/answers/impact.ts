// How an answer tells the impact of taking one resource down, at several levels of detail.

import * as z from "zod";
import { countBy, distinct, groupBy, unlessEmpty } from "../../base/lists.ts";
import { sum } from "../../base/numbers.ts";
import { inGiB } from "../../base/sizes.ts";
import { type Impact, VERDICTS } from "../impact/assess.ts";
import { BLOCKER_KINDS, BLOCKER_LABELS, type Blocker } from "../impact/blocker.ts";
import type { Room } from "../impact/room.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { abridge, noticeOf } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import { counts, explainedEnum, text } from "./fields.ts";

export const MAX_NAME = 60;
export const NOT_A_YES =
  "This is not a yes: no blocker was found, but not all could be checked. See unchecked and notCovered.";

/** How much of each list an answer shows. */
export interface Detail {
  names: number;
  /** Blockers of one kind, nodes in `room`, and entries of `unchecked`. */
  rows: number;
  kinds: number;
  message: number;
}

/** The first of these that fits is used. The counts and the verdict are the same in all of them. */
export const DETAILS: Detail[] = [
  { names: 20, rows: 8, kinds: Infinity, message: 200 },
  { names: 10, rows: 5, kinds: Infinity, message: 200 },
  { names: 5, rows: 4, kinds: Infinity, message: 160 },
  { names: 3, rows: 2, kinds: Infinity, message: 120 },
  { names: 2, rows: 1, kinds: 8, message: 120 },
  { names: 1, rows: 1, kinds: 4, message: 100 },
  { names: 1, rows: 1, kinds: 1, message: 80 },
];

export const names = z.array(z.string()).describe("A last string counts any more, and those that are local-only.");
const Resources = z.object({ types: counts, names }).meta({ id: "CountedResources" });

const BlockerKind = explainedEnum("BlockerKind", BLOCKER_KINDS, {
  backup_running: "A backup would be cut short",
  replication_running: "A replication would be cut short",
  job_running: "A PBS job or a Kubernetes Job would be cut short",
  locked: "Proxmox has locked a guest",
  no_backup: "A guest has no backup",
  backup_failing: "A guest's backups fail, or are old",
  replication_failing: "A guest's replica is out of date",
  quorum: "No majority of the Proxmox nodes, Swarm managers or control-plane nodes would stay up",
  peer_down: "Another node of its cluster is down",
  peer_in_maintenance: "Another node of its cluster is in maintenance, which counts as down",
  storage_unwell: "Its pool, array or Ceph is degraded, a disk is failing, or a store that its guests may need is away",
  in_use: "Running guests or shares use the store, or may use it",
  no_room: "A guest or pod has nowhere to go",
  local_storage: "A running guest is on a store of its node's own",
  disruption_budget: "A Kubernetes disruption budget would be broken",
  only_replica: "A workload has no ready replica elsewhere",
  hosts_others: "A guest runs containers or pods of its own",
  withheld: "One of these applies to a local-only resource, which is not named",
});

export const Blockers = z.array(
  z.object({ kind: BlockerKind, names: names.optional(), message: z.string() }).meta({ id: "Blocker" }),
);

export const ImpactFields = z.object({
  verdict: z.enum(VERDICTS).describe("It is unknown if no blocker was found, but something could not be checked."),
  summary: z.string(),
  blockers: Blockers.optional().describe(
    "The reasons to wait, the most pressing first. The message holds for each of the names.",
  ),
  moreBlockers: counts.optional().describe("How many of each kind did not fit."),
  stops: Resources.optional().describe("What is running, and goes down with it unless it is moved first."),
  mayStop: Resources.optional().describe("What is running, and may have its disks on this store."),
  mayBreak: Resources.optional().describe("Running containers of the same Compose project, or that use its network."),
  room: z
    .object({
      neededGiB: z.number().describe("The configured memory of the running guests."),
      freeGiB: z.number().describe("On all the other nodes in service."),
      nodes: z.array(
        z.object({
          name: z.string(),
          freeGiB: z.number(),
          takesGiB: z.number().describe("The memory of the guests that it would take."),
          guests: names.optional(),
          overcommitted: text.describe("Its guests are, or would be, promised more memory than it has."),
        }),
      ),
      moreNodes: z.number().optional().describe("How many further nodes did not fit."),
      unplaced: z.object({ neededGiB: z.number(), names }).optional().describe("The guests that fit nowhere."),
    })
    .optional()
    .describe("A placement of a node's running guests on the other nodes of its cluster."),
  backups: text.describe("How many of its guests have a backup, and how old the oldest is."),
});
export type ImpactFields = z.output<typeof ImpactFields>;

export function tellImpact(impact: Impact, detail: Detail): ImpactFields {
  return {
    verdict: impact.verdict,
    summary: summaryOf(impact),
    ...blockersOf(impact.blockers, detail),
    stops: counted(impact.stops, detail),
    mayStop: counted(impact.mayStop, detail),
    mayBreak: counted(impact.mayBreak, detail),
    room: impact.room && roomOf(impact.room, detail),
    backups: impact.backups,
  };
}

function summaryOf(impact: Impact): string {
  const { room, mayBreak } = impact;
  return noticeOf(
    verdictInWords(impact),
    room && overcommittedIn(room).length > 0 && "A node that would take guests is overcommitted: see room.",
    mayBreak.length > 0 && "Other containers may need it: see mayBreak.",
  );
}

function verdictInWords({ verdict, blockers, room }: Impact): string {
  if (verdict === "wait") return `Wait: ${labelsOf(blockers)}.`;
  if (verdict === "unknown") return NOT_A_YES;
  const condition = room ? ", once its guests are moved as in room" : "";
  return `Nothing that Pulse can see stands in the way${condition}. Check what is in notCovered yourself.`;
}

export function labelsOf(blockers: Blocker[]): string {
  return distinct(blockers.map(({ kind }) => BLOCKER_LABELS[kind])).join("; ");
}

/** Blockers with the same message are told as one, and every kind gets its turn before any gets many rows. */
export function blockersOf(all: Blocker[], detail: Detail): Pick<ImpactFields, "blockers" | "moreBlockers"> {
  const byKind = [...groupBy(all, ({ kind }) => kind).values()].slice(0, detail.kinds);
  const rows = byKind.flatMap((ofKind) =>
    [...groupBy(ofKind, ({ message }) => message).values()].slice(0, detail.rows),
  );
  const told = new Set(rows.flat());
  const untold = all.filter((blocker) => !told.has(blocker));
  return {
    blockers: rows.map((same) => {
      const [{ kind, message }] = same;
      const subjects = same.map(({ resource, name = resource.name }) => ({ ...resource, name }));
      const names = kind === "withheld" ? undefined : namesIn(subjects, detail);
      return { kind, names, message: shorten(message, detail.message) };
    }),
    moreBlockers: untold.length > 0 ? countBy(untold, ({ kind }) => kind) : undefined,
  };
}

function counted(resources: Resource[], detail: Detail): z.output<typeof Resources> | undefined {
  if (resources.length === 0) return undefined;
  return { types: countBy(resources, ({ type }) => type), names: namesIn(resources, detail) };
}

/** Naming a local-only resource here would say where it runs, so it is only counted. */
export function namesIn(resources: Resource[], detail: Detail): string[] {
  const shown = resources.filter(isShown).map(({ name }) => shorten(name, MAX_NAME));
  const hidden = resources.length - shown.length;
  return [...(abridge(shown, detail.names) ?? []), ...(hidden > 0 ? [`and ${hidden} local-only`] : [])];
}

function needOf(guests: Resource[], { needs }: Room): number {
  return sum(guests.map((guest) => needs.get(guest) ?? 0));
}

/** The nodes that would take guests, and would then have promised more memory than they have. */
export function overcommittedIn(room: Room): Resource[] {
  return [...room.taken]
    .filter(([node, guests]) => guests.length > 0 && overcommitmentOf(node, room))
    .map(([node]) => node);
}

/** Memory that is free now may be claimed at any time by the guests that it was promised to. */
function overcommitmentOf(node: Resource, room: Room): string | undefined {
  const installed = node.memoryBytes ?? Infinity;
  const before = room.promised.get(node) ?? 0;
  const after = before + needOf(room.taken.get(node) ?? [], room);
  if (after <= installed) return undefined;
  const [verb, promised] = before > installed ? ["already promises", before] : ["would promise", after];
  return `It ${verb} its guests ${inGiB(promised)} GiB, and has ${inGiB(installed)}.`;
}

function roomOf(room: Room, detail: Detail): ImpactFields["room"] {
  const { needs, free, taken, unplaced } = room;
  const busiestFirst = [...taken].sort(([, a], [, b]) => needOf(b, room) - needOf(a, room));
  const nodes = busiestFirst.slice(0, detail.rows).map(([node, guests]) => ({
    name: shorten(node.name, MAX_NAME),
    freeGiB: inGiB(free.get(node) ?? 0),
    takesGiB: inGiB(needOf(guests, room)),
    guests: unlessEmpty(namesIn(guests, detail)),
    overcommitted: overcommitmentOf(node, room),
  }));
  return {
    neededGiB: inGiB(sum([...needs.values()])),
    freeGiB: inGiB(sum([...free.values()])),
    nodes,
    moreNodes: taken.size - nodes.length || undefined,
    unplaced:
      unplaced.length > 0 ? { neededGiB: inGiB(needOf(unplaced, room)), names: namesIn(unplaced, detail) } : undefined,
  };
}
