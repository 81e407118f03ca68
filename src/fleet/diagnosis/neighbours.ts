// Which of the things that run on a host added to its load in a period. Each is judged by its change, so one that
// is always busy adds nothing.

import { mapConcurrently } from "../../base/concurrently.ts";
import { HOUR, MINUTE, parseDuration } from "../../base/time.ts";
import { WORKLOAD_CHARTS } from "../../pulse/monitoring/metrics.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Period, Series } from "../model/series.ts";
import { added, lengthOf, meanIn } from "../model/series.ts";
import { isGuest, isHost } from "../model/types.ts";
import { toSeries } from "../read/series.ts";
import type { Survey } from "../read/survey.ts";
import { usualAround } from "./cause.ts";
import { LAST_DAY, LAST_HOUR, LAST_WEEK, readTracks, type Tier } from "./read.ts";

/** Of this many neighbours, each one's history is read. Among more, one chart of them all picks the suspects. */
const MAX_UNCHARTED = 6;
const MAX_SUSPECTS = 4;
/** All the reading of neighbours for one answer stays within this many requests. */
const MAX_REQUESTS = 18;
/** A chart has eight series for each guest, and at this many points for each series it is about 9 MB. */
const MAX_CHART_POINTS = 20_000;
const FEWEST_POINTS = 30;
/** The chart route takes any other range for an hour, and says nothing. */
const CHART_RANGES = ["1h", "4h", "8h", "12h", "24h", "7d"];

export type Gauge = "cpu" | "memory" | "disk";

export interface Rise {
  resource: Resource;
  track: Series;
  /** What it added: points of the host's CPU or memory, or bytes a second. */
  added: number;
}

export interface Rises {
  /** Largest first. */
  rises: Rise[];
  /** How many neighbours may have added to the load unseen. */
  unexamined: number;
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
  readonly all: Resource[];
  private readonly requested = new Set<string>();

  constructor(
    private readonly survey: Survey,
    private readonly inventory: Inventory,
    private readonly host: Resource,
  ) {
    this.all = inventory.all.filter((each) => runsOnHost(each) && inventory.hostOf(each)?.id === host.id);
  }

  async risesIn(period: Period, gauge: Gauge): Promise<Rises> {
    // Naming a local-only neighbour as the cause would give its load away.
    const candidates = this.all.filter(isShown);
    const charted = candidates.length > MAX_UNCHARTED ? await this.rankByChart(candidates, period, gauge) : undefined;
    const largestFirst = candidates.toSorted((a, b) => this.weightOf(b, gauge) - this.weightOf(a, gauge));
    const tier = tierFor(period, this.survey.now);
    const suspects = (charted?.slice(0, MAX_SUSPECTS) ?? largestFirst).filter(({ id }) =>
      this.mayRequest(`${id} ${tier.range}`),
    );
    const tracks = await mapConcurrently(
      suspects,
      async (suspect) => (await readTracks(this.survey, suspect, tier))[gauge],
    );
    const rises = suspects.map((resource, index) => this.riseOf(resource, tracks[index] ?? [], period, gauge));
    const examined = charted
      ? candidates.length - Math.min(MAX_SUSPECTS, charted.length) + suspects.length
      : suspects.length;
    return { rises: rises.sort((a, b) => b.added - a.added), unexamined: this.all.length - examined };
  }

  /** The points of the host's gauge that one point of a neighbour's comes to. */
  weightOf(resource: Resource, gauge: Gauge): number {
    if (gauge === "memory") return (resource.row.metrics?.memory?.total ?? 0) / (this.host.memory?.total ?? Infinity);
    // A guest's CPU is a share of its own cores, and a container's a share of the whole host.
    if (gauge === "cpu" && isGuest(resource)) return (resource.cores ?? 1) / (this.host.cores ?? this.coresOfAll());
    return 1;
  }

  private coresOfAll(): number {
    return this.all.reduce((total, { cores = 1 }) => total + cores, 0);
  }

  private riseOf(resource: Resource, track: Series, period: Period, gauge: Gauge): Rise {
    // A neighbour that has no other readings was not running before.
    const change = (meanIn(track, period) ?? 0) - (usualAround(track, period) ?? 0);
    return { resource, track, added: change * this.weightOf(resource, gauge) };
  }

  /**
   * A chart is thinned by dropping points, so it can miss a short period. It is asked for several points within the
   * period, and only chooses whose true history to read. Gives `undefined` if no such chart can be had.
   */
  private async rankByChart(candidates: Resource[], period: Period, gauge: Gauge): Promise<Resource[] | undefined> {
    const { survey, inventory } = this;
    const age = survey.now - period.from;
    const range = CHART_RANGES.find((each) => (parseDuration(each) ?? 0) >= age + 15 * MINUTE) ?? "7d";
    // Only a Proxmox node can be asked for alone. Any other value of `node` means the whole fleet.
    const node = this.host.row.proxmox?.sourceId;
    const inChart = node ? this.all.length : inventory.all.filter(runsOnHost).length;
    const pointsToHitOnce = (parseDuration(range) ?? 0) / lengthOf(period);
    const affordable = Math.min(500, Math.floor(MAX_CHART_POINTS / inChart));
    const maxPoints = Math.min(affordable, Math.max(FEWEST_POINTS, Math.ceil(3 * pointsToHitOnce)));
    if (maxPoints < Math.max(FEWEST_POINTS, pointsToHitOnce) || !this.mayRequest(`chart ${range} ${maxPoints}`))
      return undefined;

    const charts = await survey
      .get(WORKLOAD_CHARTS, { range, maxPoints, ...(node && { node }) })
      .catch(() => undefined);
    const byResource = new Map(
      Object.entries({ ...charts?.data, ...charts?.dockerData }).map(([key, chart]) => [inventory.get(key)?.id, chart]),
    );
    if (!candidates.some(({ id }) => byResource.has(id))) return undefined;
    const rises = candidates.map((resource) => {
      const chart = byResource.get(resource.id);
      const trackOf = (metric: "cpu" | "memory" | "diskread" | "diskwrite"): Series => toSeries(chart?.[metric] ?? []);
      const track = gauge === "disk" ? added(trackOf("diskread"), trackOf("diskwrite")) : trackOf(gauge);
      return this.riseOf(resource, track, period, gauge);
    });
    return rises.sort((a, b) => b.added - a.added).map(({ resource }) => resource);
  }

  /** What has been requested once is shared, and costs nothing again. */
  private mayRequest(key: string): boolean {
    if (this.requested.size < MAX_REQUESTS) this.requested.add(key);
    return this.requested.has(key);
  }
}

/** The most detailed history that has both the period and some time before it. */
function tierFor({ from }: Period, now: number): Tier {
  if (now - from <= 45 * MINUTE) return LAST_HOUR;
  return now - from <= 24 * HOUR ? LAST_DAY : LAST_WEEK;
}
