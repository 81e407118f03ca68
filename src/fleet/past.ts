import { countBy, highest, lowest } from "../base/lists.ts";
import { isoSeconds } from "../base/time.ts";
import { TIMELINE } from "../pulse/monitoring/alerts.ts";
import { readAlerts } from "./alerts.ts";
import { CHANGE_KINDS, type Change, isDiscovery, toChanges } from "./changes.ts";
import { alertConcerns, bySeverity, type Trouble, toTroubles } from "./concerns.ts";
import { stamp } from "./figures.ts";
import { toItem } from "./items.ts";
import { noteSilence } from "./outages.ts";
import { flapsOf, type PastAlert, pastAlerts, readAlertHistory } from "./past-alerts.ts";
import type { Identity, Presenter } from "./presenter.ts";
import type { Resource } from "./resource.ts";
import { startOf } from "./since.ts";
import { noteSources, readFailingSources } from "./sources.ts";
import type { Gap, Survey } from "./survey.ts";

const MAX_CHANGES = 5000;
export interface AlertStory {
  what: "alert";
  severity: string;
  resource: Identity;
  message: string | undefined;
  /** The first beginning in the period, and the last end unless it is open again. */
  began: string | undefined;
  ended: string | undefined;
  /** Absent where Pulse does not say. */
  state: string | undefined;
  count: number | undefined;
  /** How often it ended, if it also began again. */
  flaps: number | undefined;
  notice: string | undefined;
}

export interface Past {
  asOf: string | undefined;
  since: string | undefined;
  resource: Identity | undefined;
  unchecked: Gap[] | undefined;
  /** Pulse's alerts before they are grouped. Absent if they could not be read. */
  alerts: { began: number; ended: number; flapping: number } | undefined;
  changes: Record<string, number> | undefined;
  /** Rows that say only that a resource was discovered or dropped. */
  discoveryIgnored: number | undefined;
  total: number;
  items: (AlertStory | Change)[];
}

export async function whatChanged(
  survey: Survey,
  asked: { since?: string | undefined; resourceId?: string | undefined },
): Promise<Past> {
  const now = survey.clock.now();
  const from = startOf(asked.since, now);
  const kind = [...CHANGE_KINDS, "alert_resolved"].join(",");
  const [rows, timeline, present, sources, { only, inventory }] = await Promise.all([
    survey.attempt("past alerts", readAlertHistory(survey, from)),
    survey.read("state changes", TIMELINE, { since: isoSeconds(from), kind, limit: MAX_CHANGES }),
    readAlerts(survey),
    readFailingSources(survey),
    survey.scope(asked.resourceId, { orUnread: true }),
  ]);
  const { recentChanges = [], count = 0 } = timeline ?? {};
  if (count > recentChanges.length)
    survey.note(
      "state changes",
      `Only the newest ${recentChanges.length} of ${count} were read. Ask about a shorter period.`,
    );
  if (only) noteSilence(survey, only, inventory, sources);
  else noteSources(survey, sources);
  const covers = (resource: Resource | undefined): boolean => inventory.covers(only, resource);
  const troubles = toTroubles(
    alertConcerns(pastAlerts(rows ?? [], recentChanges, present, from), inventory),
    inventory,
  ).filter(({ concerns }) => concerns.some((concern) => inventory.coversRecord(only, concern)));
  const stories = troubles.map((trouble) => toStory(trouble, survey.show));
  stories.sort(
    (a, b) => (b.flaps ?? 0) - (a.flaps ?? 0) || bySeverity(a, b) || `${b.began}`.localeCompare(`${a.began}`),
  );
  const alerts = troubles.flatMap((trouble) => trouble.alerts as PastAlert[]);
  const changes = toChanges(recentChanges, inventory, covers, survey.show);
  const urgent = ({ flaps, severity }: AlertStory): boolean => !!flaps || severity === "critical";
  const wentDown = ({ to }: Change): boolean => to === "offline";
  const items = [
    ...stories.filter(urgent),
    ...changes.filter(wentDown),
    ...stories.filter((story) => !urgent(story)),
    ...changes.filter((change) => !wentDown(change)),
  ];
  const having = (test: (alert: PastAlert) => unknown): number => alerts.filter(test).length;
  return {
    asOf: stamp(now),
    since: stamp(from),
    resource: only && survey.show.identity(only),
    unchecked: survey.unchecked(),
    alerts: rows && {
      began: having(({ starts }) => starts.length),
      ended: having(({ ends }) => ends.length),
      flapping: having(flapsOf),
    },
    changes: timeline && countBy(changes, ({ what }) => what),
    discoveryIgnored: only ? undefined : recentChanges.filter(isDiscovery).length || undefined,
    total: items.length,
    items,
  };
}

function toStory(trouble: Trouble, show: Presenter): AlertStory {
  const alerts = trouble.alerts as PastAlert[];
  const { severity, resource, message, count, notice } = toItem(trouble, show);
  const states = alerts.map(({ state }) => state).filter((state) => state !== "unknown");
  const state = states.find((each) => each !== "resolved") ?? states[0];
  return {
    what: "alert",
    severity,
    resource,
    message,
    began: stamp(lowest(alerts.flatMap(({ starts }) => starts))),
    ended: (state ?? "resolved") === "resolved" ? stamp(highest(alerts.flatMap(({ ends }) => ends))) : undefined,
    state,
    count,
    flaps: highest(alerts.map(flapsOf)),
    notice,
  };
}
