// How an answer tells the order in which to reboot a cluster's nodes.

import * as z from "zod";
import { countBy, unlessEmpty } from "../../base/lists.ts";
import { type Impact, VERDICTS } from "../impact/assess.ts";
import type { Plan } from "../impact/plan.ts";
import { updatesInWords } from "../present/facts/index.ts";
import { abridge, counted, namesOf, noticeOf } from "../present/figures.ts";
import { shorten } from "../present/redact.ts";
import { counts, number, text } from "./fields.ts";
import {
  Blockers,
  blockersOf,
  DETAILS,
  type Detail,
  type ImpactFields,
  labelsOf,
  MAX_NAME,
  NOT_A_YES,
  names,
  namesIn,
  overcommittedIn,
} from "./impact.ts";

interface PlanDetail extends Detail {
  /** How many of the first nodes are told in full. */
  inFull: number;
  /** How many have a row. The rest are only named, in their order. */
  withRow: number;
  named: number;
}

const BRIEF: Detail = { names: 3, rows: 1, kinds: 4, message: 120 };

/** The first of these that fits is used. The nodes whose turn is next keep their details longest. */
export const PLAN_DETAILS: PlanDetail[] = [
  ...DETAILS.slice(0, 4).map((detail) => ({ ...detail, inFull: Infinity, withRow: Infinity, named: 0 })),
  ...[8, 4, 2, 1].map((inFull) => ({ ...BRIEF, inFull, withRow: Infinity, named: 0 })),
  ...[24, 16, 8, 1].map((withRow) => ({ ...BRIEF, inFull: 1, withRow, named: 64 })),
  ...[32, 8].map((named) => ({ ...BRIEF, names: 1, kinds: 1, inFull: 0, withRow: 1, named })),
];

const Step = z.object({
  name: z.string(),
  verdict: z.enum(VERDICTS),
  already: z.enum(["down", "in maintenance"]).optional(),
  updates: text,
  blockers: Blockers.optional().describe("Its own. Those of the whole cluster apply too."),
  moreBlockers: counts.optional(),
  move: z
    .array(
      z.union([z.object({ host: z.string(), guests: names, overcommitted: z.literal(true).optional() }), z.string()]),
    )
    .optional()
    .describe("Where to move its running guests first."),
  guestsToMove: number.describe("In place of move, in a row that is shortened."),
});

export const PlanFields = z.object({
  roomToLoseAnyNode: z
    .boolean()
    .optional()
    .describe("Of a cluster: whether each node's running guests fit on the others. Absent if unknown."),
  order: z.array(Step).optional().describe("Of a cluster: its nodes, in the order in which to reboot them."),
  thenInOrder: names.optional().describe("The further nodes, whose rows did not fit."),
});

export function tellPlan(plan: Plan, detail: PlanDetail, now: number): ImpactFields & z.output<typeof PlanFields> {
  const rows = plan.steps.slice(0, detail.withRow);
  const rest = plan.steps.slice(rows.length).map(({ target }) => shorten(target.name, MAX_NAME));
  const isShortened = plan.steps.length > detail.inFull;
  return {
    verdict: plan.verdict,
    summary: noticeOf(
      verdictInWords(plan),
      roomInWords(plan),
      isShortened ? "Ask about a later node for its details." : "Ask again before each.",
    ),
    ...blockersOf(plan.blockers, detail),
    roomToLoseAnyNode: plan.hasRoomToLoseAnyNode,
    order: rows.map((step, index) => (index < detail.inFull ? inFull(step, detail, now) : inBrief(step))),
    thenInOrder: abridge(rest, detail.named),
  };
}

function verdictInWords({ verdict, blockers, steps }: Plan): string {
  if (verdict === "unknown") return NOT_A_YES;
  const advice = "Take one node at a time, and move its guests back before the next.";
  if (verdict === "no_blocker_seen") return `Nothing that Pulse can see stands in the way. ${advice}`;
  const away = steps.filter(({ absence }) => absence).map(({ target }) => target);
  if (away.length > 0)
    return `Wait: ${labelsOf(blockers) || "see order"}. Bring ${namesOf(away, 2)} back into service first.`;
  if (blockers.length > 0) return `Wait: ${labelsOf(blockers)}.`;
  const waiting = steps.filter((step) => step.verdict === "wait");
  return `Blockers hold up ${waiting.length} of ${counted(steps.length, "node")}. ${advice}`;
}

function roomInWords({ hasRoomToLoseAnyNode, withoutRoom }: Plan): string {
  if (withoutRoom.length > 0) return `There is no room for all the guests of ${namesOf(withoutRoom, 2)}.`;
  return hasRoomToLoseAnyNode
    ? "There is room to lose any one node."
    : "Whether there is room to lose a node is unknown.";
}

function headOfStep({ target, verdict, absence }: Impact): z.output<typeof Step> {
  return { name: shorten(target.name, MAX_NAME), verdict, already: absence };
}

function inFull(step: Impact, detail: Detail, now: number): z.output<typeof Step> {
  const { blockers, moreBlockers } = blockersOf(step.blockers, detail);
  const overcommitted = step.room ? overcommittedIn(step.room) : [];
  const moves = [...(step.room?.taken ?? [])]
    .filter(([, guests]) => guests.length > 0)
    .map(([node, guests]) => ({
      host: shorten(node.name, MAX_NAME),
      guests: namesIn(guests, detail),
      overcommitted: overcommitted.includes(node) || undefined,
    }));
  return {
    ...headOfStep(step),
    updates: updatesInWords(step.target, now) ?? "none pending",
    blockers: unlessEmpty(blockers ?? []),
    moreBlockers,
    move: abridge(moves, detail.names),
  };
}

function inBrief(step: Impact): z.output<typeof Step> {
  const { blockers, room } = step;
  return {
    ...headOfStep(step),
    moreBlockers: blockers.length > 0 ? countBy(blockers, ({ kind }) => kind) : undefined,
    guestsToMove: room?.needs.size,
  };
}
