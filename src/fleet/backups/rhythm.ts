// Pulse does not read backup schedules, so they are inferred from when the backups ran.
import { distinct } from "../../base/lists.ts";
import { DAY, HOUR, MINUTE } from "../../base/time.ts";
import { span } from "../figures.ts";
import { type Backup, isGoodCopy, startOf } from "./backup.ts";
import { isRunning } from "./running.ts";

const LOOK_BACK = 14 * DAY;
/** A task and the copies that it leaves begin within this of each other. */
const SAME_RUN = 30 * MINUTE;
/** A few backups by hand in one day are no schedule. */
const SHORTEST_HISTORY = 36 * HOUR;
/** A backup begins later when those before it in the job take longer, and Pulse needs a poll to see it. */
const LEEWAY = HOUR;

/** Regular backups that have stopped. */
export interface Lapse {
  lastSuccess: number;
  interval: number;
  /** When the gap became too long. */
  overdueAt: number;
}

/** `backups` are those of one subject, newest first. */
export function lapseOf(backups: Backup[], now: number, knownSuccess?: number): Lapse | undefined {
  const lastSuccess = knownSuccess ?? backups.find(isGoodCopy)?.time;
  if (lastSuccess === undefined || backups.some((each) => isRunning(each, now) && (each.time ?? 0) > lastSuccess))
    return undefined;
  const gaps = gapsBefore(lastSuccess, backups).sort((a, b) => a - b);
  const interval = gaps[Math.floor((gaps.length - 1) / 2)];
  if (interval === undefined || !isRegular(gaps, interval)) return undefined;
  const overdueAt = lastSuccess + Math.max(2 * interval, (gaps.at(-1) ?? 0) + LEEWAY);
  return now > overdueAt ? { lastSuccess, interval, overdueAt } : undefined;
}

export function describeLapse({ lastSuccess, interval }: Lapse, now: number): string {
  const usual = span(Math.max(1, Math.round(interval / HOUR)) * HOUR);
  return `Backups have stopped: they ran about every ${usual}, and the last is ${span(now - lastSuccess)} old.`;
}

/**
 * The gaps that ended in the 14 days before the last success. Counting back from now would forget the schedule two
 * weeks after it stopped. Tasks count too, since they remember the runs whose copies have been pruned.
 */
function gapsBefore(lastSuccess: number, backups: Backup[]): number[] {
  const runs = backups.filter(({ kind, outcome }) => kind !== "snapshot" && outcome === "success");
  const newestFirst = distinct(runs.map(startOf)).sort((a, b) => b - a);
  const gaps: number[] = [];
  let later: number | undefined;
  for (const start of newestFirst.filter((time) => time <= lastSuccess)) {
    if (later !== undefined && later - start < SAME_RUN) continue;
    if (later !== undefined && later >= lastSuccess - LOOK_BACK) gaps.push(later - start);
    later = start;
  }
  return gaps;
}

function isRegular(gaps: number[], interval: number): boolean {
  const usual = gaps.filter((gap) => Math.abs(gap - interval) <= interval / 4);
  return usual.length >= 2 && usual.reduce((sum, gap) => sum + gap) >= SHORTEST_HISTORY;
}
