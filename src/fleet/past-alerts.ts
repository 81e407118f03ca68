import { toFailure } from "../base/failure.ts";
import { distinct, groupBy } from "../base/lists.ts";
import { isoSeconds } from "../base/time.ts";
import { ALERT_HISTORY } from "../pulse/monitoring/alerts.ts";
import type { Read } from "../pulse/monitoring/lenient.ts";
import type { Alert, Alerts } from "./alerts.ts";
import type { TimelineRow } from "./changes.ts";
import type { Survey } from "./survey.ts";

/** A row can be 25 KB. */
const FEWER_ALERTS = 200;

/** One alert over the period. */
export interface PastAlert extends Alert {
  starts: number[];
  ends: number[];
}

export function flapsOf({ ends, state }: PastAlert): number | undefined {
  return ends.length > (state === "resolved" || state === "unknown" ? 1 : 0) ? ends.length : undefined;
}

/** Pulse applies its limit before its filters, so there must be none. */
export async function readAlertHistory(survey: Survey, from: number): Promise<Read<typeof ALERT_HISTORY>> {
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
 * the period has no row at all, and only the timeline knows that it ended. It may have begun again since.
 */
export function pastAlerts(
  rows: Read<typeof ALERT_HISTORY>,
  timeline: TimelineRow[],
  present: Alerts | undefined,
  from: number,
): PastAlert[] {
  const resolved = groupBy(
    timeline.filter(({ kind }) => kind === "alert_resolved"),
    ({ metadata }) => metadata?.alert_identifier,
  );
  const within = (times: (number | undefined)[]): number[] => distinct(times).filter((time) => time >= from);
  const states = new Map(present?.alerts.map(({ id, state }) => [id, state]));
  const begun = [...groupBy(rows, (row) => row.id ?? row)].map(([, same]): PastAlert => {
    const [row] = same.sort((a, b) => (b.startTime ?? 0) - (a.startTime ?? 0));
    const transitions = same.flatMap((each) =>
      each.transitions.filter(({ to }) => to === "resolved").map(({ at }) => at),
    );
    const ends = within([...transitions, ...same.map(({ operationalRecord }) => operationalRecord?.resolvedAt)]);
    const logged = within(resolved.get(row.id)?.map(({ observedAt }) => observedAt) ?? []);
    resolved.delete(row.id);
    // A row keeps the state that it was last written with, even if Pulse has since dropped the alert.
    const written = row.operationalRecord?.state ?? "unknown";
    return {
      id: row.id ?? "",
      subject: { id: row.resourceId, name: row.resourceName },
      kind: row.type ?? "alert",
      severity: row.level ?? "unknown",
      state: states.get(row.id ?? "") ?? (present?.whole && written !== "resolved" ? "unknown" : written),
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
      state: states.get(id) ?? (present?.whole ? "resolved" : "unknown"),
      message,
      since: undefined,
      starts: [],
      ends,
    };
  });
  return [...begun, ...older].filter(({ starts, ends }) => starts.length + ends.length > 0);
}
