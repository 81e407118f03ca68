import * as z from "zod";
import { invalidArguments } from "../../base/failure.ts";
import { countBy, distinct, groupBy, unlessEmpty } from "../../base/lists.ts";
import { inGiB } from "../../base/sizes.ts";
import { counts, Head, headOf, resourceId, text } from "../../fleet/answers/fields.ts";
import { assess, canBeAssessed, type Impact, VERDICTS } from "../../fleet/impact/assess.ts";
import { BLOCKER_KINDS, BLOCKER_LABELS, type Blocker } from "../../fleet/impact/blocker.ts";
import { isRunning } from "../../fleet/impact/reach.ts";
import type { Room } from "../../fleet/impact/room.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import type { Resource } from "../../fleet/model/resource.ts";
import { abridge } from "../../fleet/present/figures.ts";
import { fitToSize } from "../../fleet/present/fit.ts";
import { Identity, identityOf } from "../../fleet/present/identity.ts";
import { about, shorten } from "../../fleet/present/redact.ts";
import { listUnchecked } from "../../fleet/present/unchecked.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScopeOfOne } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const MAX_IMPACT_BYTES = 3000;
const MAX_NAME = 60;

/** How much of each list an answer shows. */
interface Detail {
  names: number;
  /** Blockers of one kind, nodes in `room`, and entries of `unchecked`. */
  rows: number;
  kinds: number;
  message: number;
}

/** The first of these that fits is used. The counts and the verdict are the same in all of them. */
const DETAILS: Detail[] = [
  { names: 20, rows: 8, kinds: Infinity, message: 200 },
  { names: 10, rows: 5, kinds: Infinity, message: 200 },
  { names: 5, rows: 4, kinds: Infinity, message: 160 },
  { names: 3, rows: 2, kinds: Infinity, message: 120 },
  { names: 2, rows: 1, kinds: 8, message: 120 },
  { names: 1, rows: 1, kinds: 4, message: 100 },
  { names: 1, rows: 1, kinds: 1, message: 80 },
];

export const ImpactInput = z.object({ resourceId });

const names = z.array(z.string()).describe("A last string counts any more, and those that are local-only.");
const Resources = z.object({ types: counts, names }).meta({ id: "CountedResources" });

export const ImpactResult = Head.extend({
  resource: Identity,
  verdict: z.enum(VERDICTS).describe("It is unknown if no blocker was found, but something could not be checked."),
  summary: z.string(),
  blockers: z
    .array(z.object({ kind: z.enum(BLOCKER_KINDS), names: names.optional(), message: z.string() }))
    .optional()
    .describe("The reasons to wait, the most pressing first. The message holds for each of the names."),
  moreBlockers: counts.optional().describe("How many of each kind did not fit."),
  stops: Resources.optional().describe("What is running, and goes down with it unless it is moved first."),
  mayStop: Resources.optional().describe("What is running, and may have its disks on this store."),
  room: z
    .object({
      neededGiB: z.number().describe("The configured memory of the running guests."),
      freeGiB: z.number().describe("On all the other online nodes."),
      nodes: z.array(
        z.object({ name: z.string(), freeGiB: z.number(), takesGiB: z.number(), guests: names.optional() }),
      ),
      moreNodes: z.number().optional(),
      unplaced: z.object({ neededGiB: z.number(), names }).optional(),
    })
    .optional()
    .describe("A placement of a node's running guests on the other online nodes of its cluster."),
  backups: text,
});
export type ImpactResult = z.output<typeof ImpactResult>;

export async function assessImpact(survey: Survey, args: z.output<typeof ImpactInput>): Promise<ImpactResult> {
  const { resource, inventory } = await readScopeOfOne(survey, args.resourceId);
  if (!resource) throw invalidArguments("Name one host, store or guest.");
  const identity = identityOf(resource, survey.now);
  if (!isShown(resource)) {
    const outcome = {
      verdict: "unknown" as const,
      summary: "It was not assessed. Look in Pulse before taking it down.",
    };
    return {
      ...about(resource, (notice) => ({ ...outcome, notice })),
      ...headOf(survey),
      resource: identity,
      ...outcome,
    };
  }
  if (!canBeAssessed(resource))
    throw invalidArguments(
      `That is a ${shorten(resource.type, MAX_NAME)}. Name one host, node, store, guest, container or pod. get_resource lists its members or its host.`,
    );

  const impact = await assess(survey, resource, inventory);
  const head = headOf(survey);
  const withDetail = (detail: Detail): ImpactResult => ({
    resource: identity,
    verdict: impact.verdict,
    summary: summaryOf(impact),
    ...blockersOf(impact.blockers, detail),
    stops: counted(impact.stops, detail),
    mayStop: counted(impact.mayStop, detail),
    room: impact.room && roomOf(impact.room, detail),
    backups: impact.backups,
    ...head,
    unchecked: head.unchecked && listUnchecked(survey.gaps, detail.rows, detail.message),
    notice: isRunning(resource) ? undefined : "It is already stopped or offline, so this rests on its last readings.",
  });
  return fitToSize(DETAILS, withDetail, MAX_IMPACT_BYTES, survey.disclosure);
}

function summaryOf({ verdict, blockers, room }: Impact): string {
  if (verdict === "wait") return `Wait: ${distinct(blockers.map(({ kind }) => BLOCKER_LABELS[kind])).join("; ")}.`;
  if (verdict === "unknown")
    return "This is not a yes: no blocker was found, but not all could be checked. See unchecked and notCovered.";
  const condition = room ? ", once its guests are moved as in room" : "";
  return `Nothing that Pulse can see stands in the way${condition}. Check what is in notCovered yourself.`;
}

/** Blockers with the same message are told as one, and every kind gets its turn before any gets many rows. */
function blockersOf(all: Blocker[], detail: Detail): Pick<ImpactResult, "blockers" | "moreBlockers"> {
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
function namesIn(resources: Resource[], detail: Detail): string[] {
  const shown = resources.filter(isShown).map(({ name }) => shorten(name, MAX_NAME));
  const hidden = resources.length - shown.length;
  return [...(abridge(shown, detail.names) ?? []), ...(hidden > 0 ? [`and ${hidden} local-only`] : [])];
}

function roomOf({ needs, free, taken, unplaced }: Room, detail: Detail): ImpactResult["room"] {
  const sum = (bytes: number[]): number => inGiB(bytes.reduce((total, each) => total + each, 0));
  const needOf = (guests: Resource[]): number => sum(guests.map((guest) => needs.get(guest) ?? 0));
  const busiestFirst = [...taken].sort(([, a], [, b]) => needOf(b) - needOf(a));
  const nodes = busiestFirst.slice(0, detail.rows).map(([node, guests]) => ({
    name: shorten(node.name, MAX_NAME),
    freeGiB: inGiB(free.get(node) ?? 0),
    takesGiB: needOf(guests),
    guests: unlessEmpty(namesIn(guests, detail)),
  }));
  return {
    neededGiB: sum([...needs.values()]),
    freeGiB: sum([...free.values()]),
    nodes,
    moreNodes: taken.size - nodes.length || undefined,
    unplaced: unplaced.length > 0 ? { neededGiB: needOf(unplaced), names: namesIn(unplaced, detail) } : undefined,
  };
}

export const assessImpactTool = defineTool({
  ...INSIGHT,
  name: "assess_impact",
  description:
    "Is it safe to reboot, restart or shut down a host, store, VM or container? Changes nothing. Says what stops, reasons to wait (backups, local disks, storage, peers), and where its guests fit.",
  pageBytes: MAX_IMPACT_BYTES,
  input: ImpactInput,
  output: ImpactResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => assessImpact(survey, args)) };
  },
});
