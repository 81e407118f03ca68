// Which of the things that run on a host added to its load in a period. Each is judged by its change, so one that
// is always busy adds nothing.

import { mapConcurrently } from "../../base/concurrently.ts";
import { sum } from "../../base/numbers.ts";
import { parseDuration } from "../../base/time.ts";
import { WORKLOAD_CHARTS } from "../../pulse/monitoring/metrics.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { added, lengthOf, meanIn, type Period, type Series } from "../model/series.ts";
import { isGuest, isHost } from "../model/types.ts";
import { type SeriesQuery, toSeries } from "../read/series.ts";
import type { Survey } from "../read/survey.ts";
import { type Gauge, isBeyondWeek, LAST_WEEK, rangeFor, readRange, usualAround } from "./load.ts";

/** Of this many neighbours, each one's history is read. Among more, one chart of them all picks the suspects. */
const MAX_UNCHARTED = 6;
const MAX_SUSPECTS = 4;
/** All the reading of neighbours for one answer stays within this many requests. */
const MAX_REQUESTS = 20;
/** A chart has eight series for each guest, and at this many points for each series it is about 9 MB. */
const MAX_CHART_POINTS = 20_000;
/** The sizes in which a chart is asked for. They are few, so that one chart serves many periods. */
const CHART_SIZES = [30, 120, 360];

export interface Rise {
  resource: Resource;
  series: Series;
  /** What it added: points of the host's CPU or memory, or bytes a second. */
  added: number;
}

export function runsOnHost(resource: Resource): boolean {
  return isGuest(resource) || resource.type === "app-container" || resource.type === "pod";
}

/** Only these are examined for a lack of CPU or memory. */
export function hasLoad(resource: Resource): boolean {
  return runsOnHost(resource) || isHost(resource);
}

export class Neighbours {
  /** Everything that runs on the host, the resource that was asked about included. */
  private readonly all: Resource[];
  private readonly requested = new Set<string>();

  constructor(
    private readonly survey: Survey,
    private readonly inventory: Inventory,
    private readonly host: Resource,
  ) {
    this.all = inventory.all.filter((each) => runsOnHost(each) && inventory.hostOf(each)?.id === host.id);
  }

  /** Those that added at least `least`, largest first, and how many may have added to the load unseen. */
  async risesIn(period: Period, gauge: Gauge, least: number): Promise<{ rises: Rise[]; unexamined: number }> {
    // Naming a local-only neighbour as the cause would give its load away.
    const candidates = this.all.filter(isShown);
    const query = rangeFor(period, this.survey.now);
    const charted = candidates.length > MAX_UNCHARTED ? await this.chartedRises(candidates, period, gauge) : undefined;
    // A chart drops points, so it is trusted only to within half of a rise.
    const suspects = charted
      ? charted
          .filter((rise) => rise.added >= least / 2)
          .slice(0, MAX_SUSPECTS)
          .map(({ resource }) => resource)
      : candidates.toSorted((a, b) => this.weight(b, gauge) - this.weight(a, gauge));
    const examined = suspects.filter(({ id }) => this.mayRequest(id, query));
    const rises = await mapConcurrently(examined, async (suspect) =>
      this.rise(suspect, (await readRange(this.survey, suspect, query))[gauge], period, gauge),
    );
    return {
      rises: rises.filter((rise) => rise.added >= least).sort((a, b) => b.added - a.added),
      unexamined: this.all.length - candidates.length + suspects.length - examined.length,
    };
  }

  /** It is empty once the requests are used up. */
  async readWeek(resource: Resource, gauge: Gauge): Promise<Series> {
    return this.mayRequest(resource.id, LAST_WEEK) ? (await readRange(this.survey, resource, LAST_WEEK))[gauge] : [];
  }

  /** The points of the host's gauge that one point of a neighbour's comes to. */
  weight(resource: Resource, gauge: Gauge): number {
    if (gauge === "memory") return (resource.row.metrics?.memory?.total ?? 0) / (this.host.memory?.total ?? Infinity);
    // A guest's CPU is a share of its own cores, and a container's a share of the whole host.
    if (gauge !== "cpu" || !isGuest(resource)) return 1;
    return (resource.cores ?? 1) / (this.host.cores ?? sum(this.all.map(({ cores = 1 }) => cores)));
  }

  private rise(resource: Resource, series: Series, period: Period, gauge: Gauge): Rise {
    // A neighbour that has no other readings was not running before.
    const change = (meanIn(series, period) ?? 0) - (usualAround(series, period) ?? 0);
    return { resource, series, added: change * this.weight(resource, gauge) };
  }

  /**
   * A chart is thinned by dropping points, so it can miss a short period. It is asked for several points within the
   * period, and only chooses whose true history to read. Gives `undefined` if no such chart can be had.
   */
  private async chartedRises(candidates: Resource[], period: Period, gauge: Gauge): Promise<Rise[] | undefined> {
    const { survey, inventory } = this;
    if (isBeyondWeek(period, survey.now)) return undefined;
    const { range } = rangeFor(period, survey.now);
    // Only a Proxmox node can be asked for alone. Any other value of `node` means the whole fleet.
    const node = this.host.row.proxmox?.sourceId;
    const inChart = node ? this.all.length : inventory.all.filter(runsOnHost).length;
    const pointsToHitOnce = (parseDuration(range) ?? 0) / lengthOf(period);
    const wanted = CHART_SIZES.find((size) => size >= 3 * pointsToHitOnce) ?? Math.max(...CHART_SIZES);
    const maxPoints = Math.min(wanted, Math.floor(MAX_CHART_POINTS / inChart));
    const query = { range, maxPoints };
    if (maxPoints < Math.max(Math.min(...CHART_SIZES), pointsToHitOnce) || !this.mayRequest("chart", query))
      return undefined;

    const charts = await survey.get(WORKLOAD_CHARTS, { ...query, ...(node && { node }) }).catch(() => undefined);
    const byResource = new Map(
      Object.entries({ ...charts?.data, ...charts?.dockerData }).map(([key, chart]) => [inventory.get(key)?.id, chart]),
    );
    if (!candidates.some(({ id }) => byResource.has(id))) return undefined;
    const rises = candidates.map((resource) => {
      const of = (metric: "cpu" | "memory" | "diskread" | "diskwrite"): Series =>
        toSeries(byResource.get(resource.id)?.[metric] ?? []);
      return this.rise(resource, gauge === "disk" ? added(of("diskread"), of("diskwrite")) : of(gauge), period, gauge);
    });
    return rises.sort((a, b) => b.added - a.added);
  }

  /** What has been requested once is shared, and costs nothing again. */
  private mayRequest(subject: string, { range, maxPoints }: SeriesQuery): boolean {
    const key = `${subject} ${range} ${maxPoints}`;
    if (this.requested.size < MAX_REQUESTS) this.requested.add(key);
    return this.requested.has(key);
  }
}
