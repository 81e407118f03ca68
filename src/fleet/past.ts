import { toFailure } from "../base/failure.ts";
import { countBy, distinct, groupBy, highest, lowest } from "../base/lists.ts";
import { isoSeconds } from "../base/time.ts";
import { ALERT_HISTORY, TIMELINE } from "../pulse/monitoring/alerts.ts";
import type { Read } from "../pulse/monitoring/lenient.ts";
import type { Alert } from "./alerts.ts";
import { toItem } from "./attention.ts";
import { CHANGE_KINDS, type Change, isDiscovery, type TimelineRow, toChanges } from "./changes.ts";
import { alertConcerns, bySeverity, toTroubles } from "./concerns.ts";
import { stamp } from "./figures.ts";
import type { Identity } from "./presenter.ts";
import type { Resource } from "./resource.ts";
import { startOf } from "./since.ts";
import { noteSources, readFailingSources } from "./sources.ts";
import type { Gap, Survey } from "./survey.ts";

const MAX_CHANGES = 5000;
/** A row can be 25 KB. */
const FEWER_ALERTS = 200;

/** One alert over the period. */
interface PastAlert extends Alert {
  starts: number[];
  ends: number[];
}

export interface AlertStory {
  what: "alert";
  severity: string;
  resource: Identity;
  message: string | undefined;
  /** The first beginning in the period, and the last end. */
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
  const [rows, timeline, sources, { only, inventory }] = await Promise.all([
    survey.attempt("past alerts", readAlertHistory(survey, from)),
    survey.read("state changes", TIMELINE, { since: isoSeconds(from), kind, limit: MAX_CHANGES }),
    readFailingSources(survey),
    survey.scope(asked.resourceId),
  ]);
  const { recentChanges = [], count = 0 } = timeline ?? {};
  if (count > recentChanges.length)
    survey.note(
      "state changes",
      `Only the newest ${recentChanges.length} of ${count} were read. Ask about a shorter period.`,
    );
  if (!only) noteSources(survey, sources);
  const covers = (resource: Resource | undefined): boolean =>
    !only || (!!resource && inventory.isWithin(resource, only));
  const troubles = toTroubles(alertConcerns(pastAlerts(rows ?? [], recentChanges, from), inventory), inventory).filter(
    ({ concerns }) => concerns.some(({ resource }) => covers(resource)),
  );
  const stories = troubles.map((trouble): AlertStory => {
    const alerts = trouble.alerts as PastAlert[];
    const { severity, resource, message, state, count, notice } = toItem(trouble, survey.show);
    const times = (pick: (alert: PastAlert) => number[]): number[] => alerts.flatMap(pick);
    const [began, ended] = [stamp(lowest(times(({ starts }) => starts))), stamp(highest(times(({ ends }) => ends)))];
    const open = alerts.filter((alert) => !["resolved", "unknown"].includes(alert.state));
    const known =
      open.length > 0
        ? (open.find((alert) => alert.state === state)?.state ?? open[0]?.state)
        : alerts.some((alert) => alert.state === "resolved")
          ? "resolved"
          : undefined;
    return {
      what: "alert",
      severity,
      resource,
      message,
      began,
      ended,
      state: known,
      count,
      flaps: highest(alerts.map(flapsOf)),
      notice,
    };
  });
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

function flapsOf({ ends, state }: PastAlert): number | undefined {
  return ends.length > (state === "resolved" ? 1 : 0) ? ends.length : undefined;
}

/** Pulse applies its limit before its filters, so there must be none. */
async function readAlertHistory(survey: Survey, from: number): Promise<Read<typeof ALERT_HISTORY>> {
  const startTime = isoSeconds(from);
  return survey.get(ALERT_HISTORY, { startTime, limit: 0 }).catch((error) => {
    if (toFailure(error).code !== "response_too_large") throw error;
    survey.note(
      "past alerts",
      `Only ${FEWER_ALERTS} were read, because all are too large. Ask about a shorter period.`,
    );
    return survey.get(ALERT_HISTORY, { startTime, limit: FEWER_ALERTS });
  });
}

/**
 * A flapping alert is one row, which keeps its first start: its transitions tell the rest. One that began before
 * the period has no row at all, and only the timeline knows that it ended.
 */
function pastAlerts(rows: Read<typeof ALERT_HISTORY>, timeline: TimelineRow[], from: number): PastAlert[] {
  const resolved = groupBy(
    timeline.filter(({ kind }) => kind === "alert_resolved"),
    ({ metadata }) => metadata?.alert_identifier,
  );
  const within = (times: (number | undefined)[]): number[] => distinct(times).filter((time) => time >= from);
  const begun = [...groupBy(rows, (row) => row.id ?? row)].map(([, same]): PastAlert => {
    const [row] = same.sort((a, b) => (b.startTime ?? 0) - (a.startTime ?? 0));
    const transitions = same.flatMap((each) =>
      each.transitions.filter(({ to }) => to === "resolved").map(({ at }) => at),
    );
    const ends = within([...transitions, ...same.map(({ operationalRecord }) => operationalRecord?.resolvedAt)]);
    const logged = within(resolved.get(row.id)?.map(({ observedAt }) => observedAt) ?? []);
    resolved.delete(row.id);
    return {
      id: row.id ?? "",
      subject: { id: row.resourceId, name: row.resourceName },
      kind: row.type ?? "alert",
      severity: row.level ?? "unknown",
      state: row.operationalRecord?.state ?? "unknown",
      message: row.message ?? "Pulse gives no message.",
      since: row.startTime,
      starts: within(same.map(({ startTime }) => startTime)),
      ends: logged.length > ends.length ? logged : ends,
    };
  });
  const older = [...resolved].map(([id = "", same]): PastAlert => {
    const [{ resourceId, reason, metadata }] = same;
    const {
      alert_type: kind = "alert",
      alert_level: severity = "unknown",
      alert_message: message = reason ?? "",
    } = metadata ?? {};
    const ends = within(same.map(({ observedAt }) => observedAt));
    return {
      id,
      subject: { id: resourceId },
      kind,
      severity,
      state: "resolved",
      message,
      since: undefined,
      starts: [],
      ends,
    };
  });
  return [...begun, ...older].filter(({ starts, ends }) => starts.length + ends.length > 0);
}
