import { mapConcurrently } from "../../base/concurrently.ts";
import { countBy } from "../../base/lists.ts";
import { isoSeconds, SECOND } from "../../base/time.ts";
import { round } from "../figures.ts";
import { type Forecast, forecast, inLatestCapacity, type Level, MIN_FORECAST_DAYS } from "../forecast.ts";
import { readHistory } from "../history.ts";
import type { Identity } from "../presenter.ts";
import { type Resource, WITHHELD } from "../resource.ts";
import { comesFrom, noteSources, readFailingSources } from "../sources.ts";
import type { Gap, Survey } from "../survey.ts";
import { findStores, type Store } from "./stores.ts";

/** The most history that needs no licence, in two-hour buckets. */
const HISTORY = { range: "7d", maxPoints: 84 };
/** Requests left for the other insight tools. */
const RESERVE = 40;
/** No history is asked for when a call has less time left than this. */
const LAST_SECONDS = 15 * SECOND;
const FULLEST = 3;
/** What has no date is 0, and stays fullest first. */
const RANKS: Record<string, number> = { full: -2, filling: -1, not_growing: 1, unmeasured: 2, local_only: 3 };
const NOTICES: Record<string, string> = {
  too_little_history: `too_little_history: a forecast needs ${MIN_FORECAST_DAYS} days of recent history.`,
  no_data: "no_data: Pulse has no history of these; it keeps one only of a host's main filesystem.",
  cycle:
    "cycle: these fill and are pruned, and their peaks do not rise. With prunesSeen 1, it may have been a clean-up.",
  unavailable: "unavailable: Pulse answered with an error for the history of these.",
  not_examined: "not_examined: the fullest stores came first, to spare Pulse. Call again in a minute for the rest.",
  local_only: `local_only: ${WITHHELD}`,
};

type Verdict = Omit<Forecast, "forecast"> & {
  forecast: Forecast["forecast"] | "unavailable" | "not_examined" | "local_only";
};

/** Of a local-only resource, only its identity. */
export type StoreRow = Identity & Partial<Verdict> & { filesystem?: string; usedPercent?: number };

export interface Outlook {
  asOf: string;
  unchecked: Gap[] | undefined;
  notice: string | undefined;
  counts: Record<string, number>;
  /** A store with no date may be nearly full, and on a later page. */
  fullest: StoreRow[] | undefined;
  stores: StoreRow[];
}

export interface StorageOutlook {
  outlook: Outlook;
  /** What each row was worked out from, for a chart. */
  histories: Map<StoreRow, Level[]>;
}

/** When each store is full, soonest first. */
export async function storageOutlook(survey: Survey, resourceId?: string): Promise<StorageOutlook> {
  const [stores, sources] = await Promise.all([findStores(survey, resourceId), readFailingSources(survey)]);
  noteSources(
    survey,
    sources.filter((source) => !resourceId || stores.some(({ resource }) => comesFrom(resource, source))),
  );
  const examined = await mapConcurrently(stores, async (store) => {
    const history = store.hasHistory ? await levelsOf(survey, store.resource, stores.length === 1) : [];
    const verdict = verdictOf(store, history, survey.clock.now());
    return { verdict, row: toRow(survey, store, verdict), history: typeof history === "string" ? [] : history };
  });
  const fullest = examined.slice(0, FULLEST).filter(({ row }) => row.usedPercent !== undefined);
  examined.sort(
    (a, b) => rankOf(a.row) - rankOf(b.row) || (a.verdict.daysUntilFull ?? 0) - (b.verdict.daysUntilFull ?? 0),
  );
  const counts = countBy(examined, ({ verdict }) => verdict.forecast);
  if (counts.not_examined)
    survey.note(`${counts.not_examined} stores`, "This minute's requests, or the time, ran out.");
  const notices = [
    ...Object.keys(counts).map((kind) => NOTICES[kind]),
    !resourceId && "Guests' disks are left out: give a guest or its host as resourceId.",
  ];
  const outlook = {
    asOf: isoSeconds(resourceId ? survey.clock.now() : (await survey.inventory()).asOf),
    unchecked: survey.unchecked(),
    notice: notices.filter(Boolean).join(" ") || undefined,
    counts,
    fullest:
      examined.length > FULLEST
        ? fullest.map(({ row: { name, host, filesystem, usedPercent } }) => ({ name, host, filesystem, usedPercent }))
        : undefined,
    stores: examined.map(({ row }) => row),
  };
  return { outlook, histories: new Map(examined.map(({ row, history }) => [row, history])) };
}

function rankOf({ forecast = "local_only", usedPercent }: StoreRow): number {
  return RANKS[forecast === "no_data" && usedPercent === undefined ? "unmeasured" : forecast] ?? 0;
}

/** Only the past is kept between calls, so a fresher present figure always counts. */
async function levelsOf(
  survey: Survey,
  resource: Resource,
  isAlone: boolean,
): Promise<Level[] | "not_examined" | "unavailable"> {
  const { monitor, clock, limits } = survey;
  const kept = isAlone ? undefined : monitor.storeHistories.get(resource.id);
  if (kept) return kept;
  const isSpent = monitor.api.allowance <= RESERVE || limits.deadline - clock.monotonic() < LAST_SECONDS;
  if (isSpent && !isAlone) return "not_examined";
  const history = await survey.attempt(`the history of ${resource.name}`, readHistory(survey, resource, HISTORY));
  if (!history) return "unavailable";
  const peaks = (history.series.get("disk") ?? []).map(({ time, peak }) => ({ time, percent: peak }));
  // Pulse's clock may differ from this one.
  const skew = history.end - clock.now();
  const levels = inLatestCapacity(peaks, history.series.get("total") ?? []).map((level) => ({
    ...level,
    time: level.time - skew,
  }));
  monitor.storeHistories.set(resource.id, levels);
  return levels;
}

function verdictOf({ resource, percent }: Store, history: Awaited<ReturnType<typeof levelsOf>>, now: number): Verdict {
  if (resource.localOnly) return { forecast: "local_only" };
  const levels = typeof history === "string" ? [] : history;
  const present = percent === undefined ? levels.at(-1) : { time: resource.staleSince ?? now, percent };
  const result = present ? forecast(levels, present, now) : { forecast: "no_data" as const };
  return typeof history === "string" && result.forecast !== "full" ? { forecast: history } : result;
}

function toRow({ show }: Survey, { resource, filesystem, percent }: Store, verdict: Verdict): StoreRow {
  const { id, name, type, status, host, staleFor } = show.identity(resource);
  if (resource.localOnly) return { id, name, type, status };
  const { peakPercent = 0, growthPercentPerDay } = verdict;
  return {
    id,
    name,
    host,
    filesystem,
    staleFor,
    usedPercent: percent,
    ...verdict,
    daysUntilFull: round(verdict.daysUntilFull),
    growthPercentPerDay: round(growthPercentPerDay, 2),
    peakPercent: peakPercent > (percent ?? 0) + 0.5 ? round(peakPercent) : undefined,
    jumpPercent: round(verdict.jumpPercent),
    cycleDays: round(verdict.cycleDays),
    daysUntilFullIfNotPruned: round(verdict.daysUntilFullIfNotPruned),
  };
}
