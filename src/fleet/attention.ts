import { countBy } from "../base/lists.ts";
import { stamp } from "./figures.ts";
import { type AttentionItem, toItem } from "./items.ts";
import type { Identity } from "./presenter.ts";
import type { Gap, Survey } from "./survey.ts";
import { findTroubles, isOfSource } from "./troubles.ts";

export type { AttentionItem };

export interface Attention {
  asOf: string | undefined;
  resource: Identity | undefined;
  coverage: string | undefined;
  unchecked: Gap[] | undefined;
  notice: string | undefined;
  total: number;
  bySeverity: Record<string, number>;
  /** Pulse's alerts before they are grouped. Absent if they could not be read. */
  alerts: Record<string, number> | undefined;
  items: AttentionItem[];
}

export async function attention(survey: Survey, resourceId?: string): Promise<Attention> {
  const { only, inventory, troubles, quiet, muted, read } = await findTroubles(survey, resourceId);
  const alerts = troubles.flatMap((trouble) => trouble.alerts);
  const unchecked = survey.unchecked();
  const stale = inventory.all.filter((each) => each.staleSince && each !== only && inventory.covers(only, each)).length;
  const notices = [
    unchecked && "This is not the whole picture: see unchecked.",
    quiet > 0 &&
      `${quiet} more are stopped or marked warning, with no alert: find_resources with status "unwell" has them.`,
    stale > 0 && `${stale} have old readings: find_resources with status "stale" has them.`,
  ];
  return {
    asOf: stamp(Math.min(read?.evaluatedAt ?? Infinity, inventory.asOf)),
    resource: only && survey.show.identity(only),
    // Pulse says "current" even while a source refuses every poll.
    coverage: unchecked || troubles.some(isOfSource) ? "partial" : read?.coverage,
    unchecked,
    notice: notices.filter(Boolean).join(" ") || undefined,
    total: troubles.length,
    bySeverity: countBy(troubles, ({ severity }) => severity),
    alerts: read && { total: alerts.length, ...countBy(alerts, ({ severity }) => severity) },
    items: troubles.map((trouble) => toItem(trouble, survey.show, muted)),
  };
}
