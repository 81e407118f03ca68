// Pulse does not read backup schedules, so they are inferred from when the backups ran.
import { distinct } from "../../../base/lists.ts";
import { DAY, HOUR, MINUTE } from "../../../base/time.ts";
import { type Backup, isGoodCopy, PBS, startOf } from "../../model/backup.ts";
import { comesFrom, type FailingSource } from "../../model/sources.ts";
import { span } from "../../present/figures.ts";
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

/** `backups` are those of one subject, newest first. `sources` are those that Pulse cannot collect from. */
export function lapseOf(
  backups: Backup[],
  sources: FailingSource[],
  now: number,
  knownSuccess?: number,
): Lapse | undefined {
  const lastCopy = backups.find(isGoodCopy);
  const lastSuccess = knownSuccess ?? lastCopy?.time;
  if (lastSuccess === undefined || sources.some((source) => mayHideNewer(source, lastCopy))) return undefined;
  if (backups.some((each) => isRunning(each, now) && (each.time ?? 0) > lastSuccess)) return undefined;
  const gaps = gapsBefore(lastSuccess, backups).sort((a, b) => a - b);
  const interval = usualInterval(gaps);
  if (interval === undefined) return undefined;
  const overdueAt = lastSuccess + Math.max(2 * interval, (gaps.at(-1) ?? 0) + LEEWAY);
  return now > overdueAt ? { lastSuccess, interval, overdueAt } : undefined;
}

/** Whether copies newer than `lastCopy` would reach Pulse through this source. In doubt they would. */
function mayHideNewer(source: FailingSource, lastCopy: Backup | undefined): boolean {
  if (!lastCopy) return true;
  const { provider, place, resource } = lastCopy;
  if (source.type === "pbs") return provider === PBS && (place?.server ?? source.name) === source.name;
  return resource !== undefined && comesFrom(resource, source);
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

/**
 * The median of `gaps`, which are shortest first. Two jobs in one night make that the short gap between the two, so a
 * longer gap counts in its place if it has come three times.
 */
function usualInterval(gaps: number[]): number | undefined {
  const [median, ...longer] = gaps.slice(Math.floor((gaps.length - 1) / 2));
  if (median !== undefined && recurs(median, gaps, 2)) return median;
  return longer.find((gap) => recurs(gap, gaps, 3));
}

function recurs(interval: number, gaps: number[], times: number): boolean {
  const usual = gaps.filter((gap) => Math.abs(gap - interval) <= interval / 4);
  return usual.length >= times && usual.reduce((sum, gap) => sum + gap) >= SHORTEST_HISTORY;
}
