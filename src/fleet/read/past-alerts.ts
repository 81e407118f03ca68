import { toFailure } from "../../base/failure.ts";
import { distinct, groupBy, highest } from "../../base/lists.ts";
import { isoSeconds } from "../../base/time.ts";
import { ALERT_HISTORY } from "../../pulse/monitoring/alerts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Episode } from "../analysis/episodes.ts";
import type { Alert, AlertState, Alerts } from "../model/alert.ts";
import type { Period } from "../model/series.ts";
import { severityOf } from "../model/severity.ts";
import { alertStateOf } from "./alerts.ts";
import type { TimelineRow } from "./changes.ts";
import type { Survey } from "./survey.ts";

/** How many rows to ask for when all of them are too large. A row can be 25 KB. */
const FEWER_ALERTS = 200;
const MOVED = "moved_to_agent";

export type HistoryRow = Read<typeof ALERT_HISTORY>[number];

/** One alert over a period, with each time that it began and ended. */
export interface PastAlert extends Alert {
  starts: number[];
  ends: number[];
  /** One for each of its rows. An alert that began before the period has none. */
  episodes: Episode[];
  /** Pulse last closed it only to hand it to the resource's agent. That is no recovery, and is not among its `ends`. */
  wasMoved: boolean;
}

/** What Pulse has on record of its alerts since some time. */
export interface AlertRecords {
  rows: HistoryRow[];
  timeline: TimelineRow[];
  present: Alerts | undefined;
}

/** How often an alert ended, if it also began again. */
export function flapsOf({ ends, state, wasMoved }: PastAlert): number | undefined {
  const endsForGood = !wasMoved && (state === "resolved" || state === "unknown") ? 1 : 0;
  return ends.length > endsForGood ? ends.length : undefined;
}

export async function readAlertHistory(survey: Survey, since: number): Promise<HistoryRow[]> {
  const startTime = isoSeconds(since);
  try {
    // Pulse applies its limit before its filters, so there must be no limit.
    return await survey.get(ALERT_HISTORY, { startTime, limit: 0 });
  } catch (error) {
    if (toFailure(error).code !== "response_too_large") throw error;
    survey.note({
      source: "past-alerts",
      code: "cut",
      what: "past alerts",
      why: `Only ${FEWER_ALERTS} were read, because all are too large. A shorter period would be whole.`,
    });
    return survey.get(ALERT_HISTORY, { startTime, limit: FEWER_ALERTS });
  }
}

/** The alerts that began or ended since a time. One that began earlier has no row, and only the timeline has its end. */
export function pastAlerts({ rows, timeline, present }: AlertRecords, since: number, now: number): PastAlert[] {
  const resolutions = timeline.filter(({ kind }) => kind === "alert_resolved");
  const resolutionsById = groupBy(resolutions, ({ metadata }) => metadata?.alert_identifier);
  const rowsById = groupBy(rows, (row) => row.id ?? row);
  const begun = [...rowsById.values()].map((same) => fromRows(same, resolutionsById.get(same[0].id) ?? []));
  const older = [...resolutionsById].filter(([id]) => !rowsById.has(id ?? "")).map(([, same]) => fromResolutions(same));

  const presentStates = new Map(present?.open.map(({ id, state }) => [id, state]));
  const presentStarts = new Map(present?.open.map((alert) => [alert.id, alert.since]));
  const inPeriod = (times: number[]): number[] => times.filter((time) => time >= since);
  const withPresent = (alert: PastAlert, ifNotOpen: AlertState): PastAlert => {
    const state = presentStates.get(alert.id) ?? ifNotOpen;
    const isOpen = state !== "resolved" && state !== "unknown";
    const episodes = alert.episodes.filter(({ from, to }) => (to ?? from) >= since);
    return {
      ...alert,
      state,
      wasMoved: alert.wasMoved && !isOpen,
      starts: inPeriod(alert.starts),
      ends: inPeriod(alert.ends),
      episodes: isOpen ? withOpenEpisode(episodes, presentStarts.get(alert.id), now) : episodes,
    };
  };
  return [
    // A row keeps the state that it was last written with, even if Pulse has since dropped the alert.
    ...begun.map((alert) => withPresent(alert, present?.whole && alert.state !== "resolved" ? "unknown" : alert.state)),
    ...older.map((alert) => withPresent(alert, present?.whole ? "resolved" : "unknown")),
  ].filter(({ starts, ends, wasMoved }) => starts.length + ends.length > 0 || wasMoved);
}

/** The alerts that were open at any time of a period. One that outlasted it keeps its true end. */
export function alertsDuring(
  { rows, timeline, present }: AlertRecords,
  { from, to }: Period,
  now: number,
): PastAlert[] {
  const firings = [...rows.map(({ id, startTime }) => ({ id, since: startTime })), ...(present?.open ?? [])];
  const later = groupBy(
    firings.filter(({ since = 0 }) => since > to),
    ({ id }) => id,
  );
  const isOfLaterFiring = ({ metadata, observedAt = 0 }: TimelineRow): boolean =>
    later.get(metadata?.alert_identifier)?.some(({ since = 0 }) => since <= observedAt) ?? false;
  const open = present?.open.filter(({ since = 0 }) => since <= to) ?? [];
  const records = {
    rows: rows.filter(({ startTime = 0 }) => startTime <= to),
    timeline: timeline.filter((row) => !isOfLaterFiring(row)),
    present: present && { ...present, open },
  };
  const changed = pastAlerts(records, from, now);
  const ids = new Set(changed.map(({ id }) => id));
  const unchanged = open
    .filter(({ id }) => !ids.has(id))
    .map((alert) => ({
      ...alert,
      starts: distinct([alert.since]),
      ends: [],
      episodes: withOpenEpisode([], alert.since, now),
      wasMoved: false,
    }));
  return [...changed, ...unchanged];
}

/** `episodes` are newest first. The row of an alert that has only just fired again may not be written yet. */
function withOpenEpisode(episodes: Episode[], openSince: number | undefined, now: number): Episode[] {
  const [newest, ...older] = episodes;
  if (newest && newest.to === undefined) return [{ ...newest, to: now, isOpen: true }, ...older];
  return [{ from: openSince ?? now, to: now, isOpen: true, reading: undefined }, ...episodes];
}

function episodesOf({ startTime, operationalRecord, transitions, type = "", value, threshold }: HistoryRow): Episode[] {
  if (startTime === undefined) return [];
  const lastEnd = operationalRecord?.resolvedAt ?? transitions.findLast(({ to }) => to === "resolved")?.at;
  // An alert that is not about a metric has a threshold of 0.
  const reading = threshold && value !== undefined ? { metric: type, value, threshold } : undefined;
  const isOver = alertStateOf(operationalRecord?.state) === "resolved";
  return [{ from: startTime, to: isOver ? lastEnd : undefined, isOpen: false, reading }];
}

/** Firings some minutes apart are rows of their own. Faster ones share a row, whose transitions tell of them. */
function fromRows(same: [HistoryRow, ...HistoryRow[]], resolutions: TimelineRow[]): PastAlert {
  const [newest] = same.sort((a, b) => (b.startTime ?? 0) - (a.startTime ?? 0));
  const moves = same.filter(({ resolution }) => resolution?.reason === MOVED);
  const endsOf = ({ transitions, operationalRecord }: HistoryRow): number[] =>
    distinct([
      ...transitions.filter(({ to }) => to === "resolved").map(({ at }) => at),
      operationalRecord?.resolvedAt,
    ]).sort((a, b) => a - b);
  const ends = distinct(same.flatMap((row) => (moves.includes(row) ? endsOf(row).slice(0, -1) : endsOf(row))));
  const loggedEnds = moves.length > 0 ? [] : recoveriesIn(resolutions);
  return {
    id: newest.id ?? "",
    subject: { id: newest.resourceId, name: newest.resourceName },
    kind: newest.type ?? "alert",
    severity: severityOf(newest.level),
    state: alertStateOf(newest.operationalRecord?.state),
    message: newest.message ?? "Pulse gives no message.",
    since: newest.startTime,
    starts: distinct(same.map(({ startTime }) => startTime)),
    ends: loggedEnds.length > ends.length ? loggedEnds : ends,
    episodes: same.flatMap(episodesOf),
    wasMoved: moves.includes(newest),
  };
}

function fromResolutions(same: [TimelineRow, ...TimelineRow[]]): PastAlert {
  const [{ resourceId, reason, metadata }] = same;
  const ends = recoveriesIn(same);
  return {
    id: metadata?.alert_identifier ?? "",
    subject: { id: resourceId },
    kind: metadata?.alert_type ?? "alert",
    severity: severityOf(metadata?.alert_level),
    state: "unknown",
    message: metadata?.alert_message ?? reason ?? "",
    since: undefined,
    starts: [],
    episodes: [],
    ends,
    wasMoved: same.some(({ observedAt = 0 }) => observedAt > (highest(ends) ?? 0)),
  };
}

function recoveriesIn(resolutions: TimelineRow[]): number[] {
  const recoveries = resolutions.filter(({ metadata }) => metadata?.alert_resolution !== MOVED);
  return distinct(recoveries.map(({ observedAt }) => observedAt));
}
