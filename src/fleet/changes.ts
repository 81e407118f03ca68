import { groupBy, rankIn } from "../base/lists.ts";
import type { TIMELINE } from "../pulse/monitoring/alerts.ts";
import type { Read } from "../pulse/monitoring/lenient.ts";
import { stamp } from "./figures.ts";
import type { Inventory } from "./inventory.ts";
import type { Identity, Presenter } from "./presenter.ts";
import { type Resource, whyWithheld } from "./resource.ts";

export type TimelineRow = Read<typeof TIMELINE>["recentChanges"][number];

const KINDS = new Map([
  ["state_transition", "state"],
  ["restart", "restart"],
  ["relationship_change", "moved"],
  ["activity", "activity"],
  ["command_executed", "command"],
  ["runbook_executed", "command"],
]);
export const CHANGE_KINDS = [...KINDS.keys()];

export interface Change {
  what: string;
  resource: Identity;
  at: string | undefined;
  /** Before the first of these changes, and after the last. */
  from?: string | undefined;
  to?: string | undefined;
  message?: string | undefined;
  times?: number | undefined;
  notice?: string;
}

/** A restart of Pulse, or a new node, logs every resource as removed and discovered. */
export function isDiscovery({ from, to }: TimelineRow): boolean {
  return from === "absent" || to === "absent";
}

/** One item for each resource and kind of change: first what ended offline, then the newest. */
export function toChanges(
  rows: TimelineRow[],
  inventory: Inventory,
  covers: (resource: Resource | undefined) => boolean,
  show: Presenter,
): Change[] {
  const real = rows
    .map((row) => ({ ...row, what: KINDS.get(row.kind ?? ""), resource: inventory.ownerOf({ id: row.resourceId }) }))
    .filter(({ what, resource, ...row }) => {
      if (!what || isDiscovery(row) || !covers(resource)) return false;
      if (what === "moved")
        return inventory.get(row.from) && inventory.get(row.to) && inventory.get(row.from) !== inventory.get(row.to);
      return what !== "state" || row.from !== row.to;
    })
    .sort((a, b) => (b.observedAt ?? 0) - (a.observedAt ?? 0));
  const groups = groupBy(
    real,
    ({ what, resource, resourceId, reason }) =>
      `${what} ${resource?.id ?? resourceId} ${what === "activity" && reason}`,
  );
  const changes = [...groups.values()].map((same): Change => {
    const [{ what = "", resource, resourceId: id, observedAt, to, reason }] = same;
    const head = { what, resource: resource ? show.identity(resource) : show.stranger({ id }), at: stamp(observedAt) };
    if (resource?.localOnly ?? !inventory.whole) return { ...head, notice: whyWithheld(resource) };
    const [from, times] = [same.at(-1)?.from, same.length > 1 ? same.length : undefined];
    if (what === "moved") return { ...head, from: inventory.get(from)?.name, to: inventory.get(to)?.name, times };
    // A state is a status, and after it perhaps a list of incidents.
    if (what === "state") return { ...head, from: from?.split(/[^a-z]/, 1)[0], to: to?.split(/[^a-z]/, 1)[0], times };
    return { ...head, message: what === "restart" ? undefined : reason && show.text(reason, 120), times };
  });
  return changes.sort((a, b) => rankIn(["offline"], a.to) - rankIn(["offline"], b.to));
}
