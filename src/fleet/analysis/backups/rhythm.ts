// Pulse does not read backup schedules, so they are inferred from when the backups ran.
import { distinct, groupBy, lowest } from "../../../base/lists.ts";
import { DAY, HOUR, MINUTE } from "../../../base/time.ts";
import { type Backup, destinationOf, isGoodCopy, PBS, startOf } from "../../model/backup.ts";
import { comesFrom, type FailingSource } from "../../model/sources.ts";
import { span } from "../../present/figures.ts";
import { isRunning } from "./running.ts";

const WEEK = 7 * DAY;
const LOOK_BACK = 2 * WEEK;
/** A task and the copies that it leaves begin within this of each other. */
const SAME_RUN = 30 * MINUTE;
/** A few backups by hand in one day are no schedule. */
const SHORTEST_HISTORY = 36 * HOUR;
/** A backup begins later when those before it in the job take longer, and Pulse needs a poll to see it. */
export const LEEWAY = 4 * HOUR;
/** Where other backups go on, a store may rest over a weekend that its few remaining copies do not show. */
const LEEWAY_OF_ONE_STORE = 2 * DAY + LEEWAY;
/** Nothing says whether a store was given up on purpose. After this long it is taken to be. */
const GIVEN_UP_AFTER = 5 * WEEK;

/** Backups that come, or came, regularly. */
export interface Rhythm {
  lastSuccess: number;
  interval: number;
  /** When the next one should begin. */
  dueAt: number;
  /** Set if these are only the backups to one store, of a subject that has newer ones elsewhere. */
  destination?: string | undefined;
}

/**
 * `backups` are those of one subject, newest first. `sources` are those that Pulse cannot collect from. There is no
 * rhythm to judge by while a newer backup runs, is damaged, or could be hidden from Pulse.
 */
export function rhythmOf(backups: Backup[], sources: FailingSource[], now: number, known?: number): Rhythm | undefined {
  const lastCopy = backups.find(isGoodCopy);
  const lastSuccess = known ?? lastCopy?.time;
  if (lastSuccess === undefined || sources.some((source) => mayHideNewer(source, lastCopy))) return undefined;
  const newer = backups.filter(({ time = 0 }) => time > lastSuccess);
  if (newer.some((each) => isRunning(each, now) || each.outcome === "verification_failed")) return undefined;
  const runs = runsIn(backups).filter((start) => start <= lastSuccess);
  const interval = usualInterval(runs, lastSuccess);
  if (interval === undefined) return undefined;
  const gap = expectedGap(withoutLoneRuns(runs, interval), lastSuccess, interval);
  return { lastSuccess, interval, dueAt: lastSuccess + Math.max(interval, gap) };
}

/** The rhythm of each store that a guest's newest copy did not go to, and that no other store has replaced. */
export function rhythmsOfOtherStores(backups: Backup[], sources: FailingSource[], now: number): Rhythm[] {
  const copies = backups.filter((each) => each.kind === "backup" && destinationOf(each) !== undefined);
  const newest = backups.find(isGoodCopy)?.time ?? 0;
  const running = backups.filter((each) => isRunning(each, now));
  return [...groupBy(copies, destinationOf)].flatMap(([destination, own]) => {
    const rhythm = rhythmOf([...running, ...own], sources, now);
    if (!rhythm || rhythm.lastSuccess >= newest || now - rhythm.dueAt > GIVEN_UP_AFTER) return [];
    const others = backups.filter((each) => !own.includes(each));
    return ranAlongside(own, others, rhythm) && !isMirror(own, others) ? [{ ...rhythm, destination }] : [];
  });
}

export function overdueAt({ dueAt, destination }: Rhythm): number {
  return dueAt + (destination === undefined ? LEEWAY : LEEWAY_OF_ONE_STORE);
}

export function describeLapse({ lastSuccess, interval, dueAt, destination }: Rhythm, now: number): string {
  const usual = span(Math.max(1, Math.round(interval / HOUR)) * HOUR);
  const where = destination === undefined ? "" : ` to ${destination}`;
  const what = now - dueAt < interval ? `A backup${where} was missed` : `Backups${where} have stopped`;
  return `${what}: they ran about every ${usual}, and the last is ${span(now - lastSuccess)} old.`;
}

/** Whether copies newer than `lastCopy` would reach Pulse through this source. In doubt they would. */
function mayHideNewer(source: FailingSource, lastCopy: Backup | undefined): boolean {
  if (!lastCopy) return true;
  const { provider, place, resource } = lastCopy;
  if (source.type === "pbs") return provider === PBS && (place?.server ?? source.name) === source.name;
  return resource !== undefined && comesFrom(resource, source);
}

/** Whether other backups ran while this store was still in use. If none did, the job has only moved to a new store. */
function ranAlongside(own: Backup[], others: Backup[], { lastSuccess }: Rhythm): boolean {
  const ownRuns = runsIn(own);
  const from = Math.max(lastSuccess - LOOK_BACK, ownRuns.at(-1) ?? 0);
  const isOwn = (start: number): boolean => ownRuns.some((run) => Math.abs(run - start) < SAME_RUN);
  const meanwhile = others.filter(({ time = 0 }) => time >= from && time <= lastSuccess + LEEWAY);
  // A task does not say where its copy went, so it is another job's only if no copy here has its time.
  const ofOtherJobs = meanwhile.filter((each) => each.kind === "backup" || !isOwn(startOf(each) ?? 0));
  return runsIn(ofOtherJobs).length >= 2;
}

/** A sync keeps each copy's time, but may bring it days later. So the sync job is judged, and its store is not. */
function isMirror(own: Backup[], others: Backup[]): boolean {
  const timesOnPbs = (backups: Backup[]): number[] =>
    distinct(backups.filter(({ kind, provider }) => kind === "backup" && provider === PBS).map(({ time }) => time));
  const [here, elsewhere] = [timesOnPbs(own), timesOnPbs(others)];
  return here.some((time) => elsewhere.includes(time)) && (elsewhere[0] ?? 0) > (here[0] ?? 0);
}

/** When each run began, newest first. Tasks count too, since they remember the runs whose copies have been pruned. */
function runsIn(backups: Backup[]): number[] {
  const successes = backups.filter(({ kind, outcome }) => kind !== "snapshot" && outcome === "success");
  const runs: number[] = [];
  for (const start of distinct(successes.map(startOf)).sort((a, b) => b - a))
    if ((runs.at(-1) ?? Infinity) - start >= SAME_RUN) runs.push(start);
  return runs;
}

/** Pruning leaves one copy of each older week or month, and the gaps between those were never real. */
function withoutLoneRuns(runs: number[], interval: number): number[] {
  const isNear = (start: number, other = Infinity): boolean => Math.abs(other - start) <= interval * 1.25;
  return runs.filter((start, index) => isNear(start, runs[index - 1]) || isNear(start, runs[index + 1]));
}

/** The gaps that ended in the two weeks before the last success. Counting back from now would forget a stopped schedule. */
function gapsBefore(runs: number[], lastSuccess: number): number[] {
  const gaps = runs.slice(1).map((start, index) => ({ start, end: runs[index] ?? start }));
  return gaps.filter(({ end }) => end >= lastSuccess - LOOK_BACK).map(({ start, end }) => end - start);
}

/**
 * How long it usually takes from this point of the week to the next run, so that a weekend is expected on Friday alone,
 * and one missed night does not excuse the next. With less than a week to go by, any gap that was seen may come again.
 */
function expectedGap(runs: number[], lastSuccess: number, interval: number): number {
  const samePoints = [1, 2, 3].map((weeks) => lastSuccess - weeks * WEEK);
  const precedents = samePoints
    .filter((then) => runs.some((start) => start > then - interval && start <= then + LEEWAY))
    .map((then) => (lowest(runs.filter((start) => start > then + LEEWAY)) ?? then) - then)
    .sort((a, b) => a - b);
  return precedents[Math.floor(precedents.length / 2)] ?? Math.max(...gapsBefore(runs, lastSuccess));
}

/**
 * The median gap. Two jobs in one night make that the short gap between the two, so a longer gap counts in its place
 * if it has come three times.
 */
function usualInterval(runs: number[], lastSuccess: number): number | undefined {
  const gaps = gapsBefore(runs, lastSuccess).sort((a, b) => a - b);
  const [median, ...longer] = gaps.slice(Math.floor((gaps.length - 1) / 2));
  if (median !== undefined && recurs(median, gaps, 2)) return median;
  return longer.find((gap) => recurs(gap, gaps, 3));
}

function recurs(interval: number, gaps: number[], times: number): boolean {
  const usual = gaps.filter((gap) => Math.abs(gap - interval) <= interval / 4);
  return usual.length >= times && usual.reduce((sum, gap) => sum + gap) >= SHORTEST_HISTORY;
}
