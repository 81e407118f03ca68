import * as z from "zod";
import { groupBy, rankIn } from "../../base/lists.ts";
import { DAY, isoSeconds } from "../../base/time.ts";
import { TIMELINE } from "../../pulse/monitoring/alerts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import { stamp } from "../present/figures.ts";
import { Identity, identityOf, identityOfUnlisted } from "../present/identity.ts";
import { shorten } from "../present/redact.ts";
import type { Survey } from "./survey.ts";

export type TimelineRow = Read<typeof TIMELINE>["recentChanges"][number];

export const Change = z.object({
  what: z.enum(["state", "restart", "moved", "activity", "command", "updated", "replaced", "removed"]),
  resource: Identity,
  at: z.string().optional().describe("The time of the last of these changes."),
  from: z.string().optional().describe("The status or host before the first of these changes."),
  to: z.string().optional().describe("The status or host after the last. With ended, the worst status in between."),
  ended: z
    .string()
    .optional()
    .describe("When it got back to the status that it had before. at is then when it left that."),
  message: z.string().optional(),
  times: z.number().optional().describe("How many such changes there were, if several."),
  notice: z.string().optional(),
});
export type Change = z.output<typeof Change>;

/** By the kind that Pulse's timeline gives a row. */
const WHAT = new Map<string, Change["what"]>([
  ["state_transition", "state"],
  ["restart", "restart"],
  ["relationship_change", "moved"],
  ["activity", "activity"],
  ["command_executed", "command"],
  ["runbook_executed", "command"],
]);
const CHANGE_KINDS = [...WHAT.keys()];
/** Pulse has no such rows. They are made from what `readPredecessors` finds. */
const REPLACEMENTS = ["updated", "replaced"] as const;
export const MAX_CHANGES = 5000;
export const TIMELINE_KEPT_FOR = 30 * DAY;
/** The ids of guests. Pods and Docker's containers come and go all day, and a host's id changes as Pulse learns of it. */
const GUEST_ID = /^(vm|system-container)-[\da-f]{16}$/;
/** Worst first. */
const STATUSES = ["offline", "unknown", "warning", "online"];

interface ChangeRow extends TimelineRow {
  what: Change["what"];
  resource: Resource | undefined;
}

export async function readTimeline(survey: Survey, from: number): Promise<TimelineRow[] | undefined> {
  const kind = [...CHANGE_KINDS, "alert_resolved"].join(",");
  const timeline = await survey.read("state changes", TIMELINE, { since: isoSeconds(from), kind, limit: MAX_CHANGES });
  if (!timeline) return undefined;
  const { recentChanges: rows, count = 0 } = timeline;
  if (count > rows.length)
    survey.note({
      source: "changes",
      code: "cut",
      what: "state changes",
      why: `Only the newest ${rows.length} of ${count} were read. A shorter period would be whole.`,
    });
  return rows;
}

/** After Pulse restarts, or a node is added, it logs every resource as removed and discovered. */
export function isDiscovery({ from, to }: TimelineRow): boolean {
  return from === "absent" || to === "absent";
}

/** The rows that tell of a guest which has come back neither under its own id nor, at that moment, under a new one. */
export function removalsIn(timeline: TimelineRow[], inventory: Inventory): Set<TimelineRow> {
  const ofGuests = inventory.whole ? timeline.filter(({ resourceId = "" }) => GUEST_ID.test(resourceId)) : [];
  const arrivals = new Set(ofGuests.filter(({ from }) => from === "absent").map(({ observedAt }) => observedAt));
  const isGone = ({ to, resourceId: id, observedAt }: TimelineRow): boolean =>
    to === "absent" && !arrivals.has(observedAt) && !inventory.ownerOf({ id });
  return new Set(ofGuests.filter(isGone));
}

/** One item for each resource and kind of change, newest first. */
export function toChanges(
  timeline: TimelineRow[],
  scope: Pick<Scope, "inventory" | "includesRecord">,
  now: number,
): Change[] {
  const { inventory } = scope;
  const removals = removalsIn(timeline, inventory);
  const rows = timeline
    .flatMap((row): ChangeRow[] => {
      const what = removals.has(row)
        ? "removed"
        : (WHAT.get(row.kind ?? "") ?? REPLACEMENTS.find((kind) => kind === row.kind));
      return what ? [{ ...row, what, resource: inventory.ownerOf({ id: row.resourceId }) }] : [];
    })
    .filter((row) => scope.includesRecord(row) && isRealChange(row, inventory))
    .sort((a, b) => (b.observedAt ?? 0) - (a.observedAt ?? 0));
  const keyOf = ({ what, resource, resourceId, reason }: ChangeRow): string =>
    `${what} ${resource?.id ?? resourceId} ${what === "activity" ? reason : ""}`;
  return [...groupBy(rows, keyOf).values()].map((same) => toChange(same, inventory, now));
}

function isRealChange(row: ChangeRow, inventory: Inventory): boolean {
  if (isDiscovery(row)) return row.what === "removed";
  if (row.what === "state") return statusIn(row.from) !== statusIn(row.to);
  if (row.what !== "moved") return true;
  const [from, to] = [inventory.get(row.from), inventory.get(row.to)];
  return from !== undefined && to !== undefined && from !== to;
}

/** `same` is newest first. */
function toChange(same: [ChangeRow, ...ChangeRow[]], inventory: Inventory, now: number): Change {
  const [{ what, resource, resourceId: id, observedAt, to, reason }] = same;
  const from = same.at(-1)?.from;
  const change = {
    what,
    resource: resource ? identityOf(resource, now) : identityOfUnlisted({ id }, inventory.privacyOfSubject({ id })),
    at: stamp(observedAt),
    times: same.length > 1 ? same.length : undefined,
  };
  if (what === "moved") return { ...change, from: inventory.get(from)?.name, to: inventory.get(to)?.name };
  if (what === "state") return { ...change, from: statusIn(from), to: statusIn(to), ...ifOver(same) };
  return what === "restart" || what === "removed" ? change : { ...change, message: reason && shorten(reason, 120) };
}

/** A resource that is back where it began would read as "online → online", so its worst status is told instead. */
function ifOver(same: [ChangeRow, ...ChangeRow[]]): Partial<Change> | undefined {
  const [newest] = same;
  const before = statusIn(same.at(-1)?.from);
  if (statusIn(newest.to) !== before) return undefined;
  const away = same.map(({ to }) => statusIn(to)).filter((status) => status !== before);
  const [worst] = away.toSorted((a, b) => rankIn(STATUSES, a) - rankIn(STATUSES, b));
  const times = away.filter((status) => status === worst).length;
  return {
    to: worst,
    at: stamp(same.at(-1)?.observedAt),
    ended: stamp(newest.observedAt),
    times: times > 1 ? times : undefined,
  };
}

/** Pulse writes a state as a status, perhaps followed by a list of incidents. */
function statusIn(state: string | undefined): string | undefined {
  return state?.split(/[^a-z]/, 1)[0];
}
