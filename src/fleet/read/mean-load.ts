import { mapConcurrently } from "../../base/concurrently.ts";
import { invalidArguments } from "../../base/failure.ts";
import { highest, lowest } from "../../base/lists.ts";
import { mean, round } from "../../base/numbers.ts";
import { DAY, HOUR, parseDuration } from "../../base/time.ts";
import { WORKLOAD_CHARTS } from "../../pulse/monitoring/metrics.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { valuesOf } from "../model/series.ts";
import { hasOnlyAssignedMemory } from "../model/usage.ts";
import { pulseRange, readSeries, toSeries } from "./series.ts";
import type { Survey } from "./survey.ts";

/** The only ranges that the route knows. It takes any other for an hour. */
const RANGES = ["5m", "15m", "30m", "1h", "4h", "8h", "12h", "24h", "7d", "30d"];
const MAX_POINTS = 30;
/** Each costs a request or two. */
const MAX_PEAKS = 20;
/** A history of more than a day ends up to three hours ago. */
const NOT_YET_IN_HOURS = 4 * HOUR;

export interface MeanLoad {
  cpu: number | undefined;
  memory: number | undefined;
  /** The time of the first point, which is later than the period's start where history is short. */
  from: number | undefined;
}

/** By resource id, for guests, containers and pods. */
export async function readMeanLoads(
  survey: Survey,
  period: number,
  inventory: Inventory,
): Promise<Map<string, MeanLoad> | undefined> {
  const range = RANGES.find((each) => (parseDuration(each) ?? 0) >= period);
  if (!range) throw invalidArguments("period takes a length of up to 30d.");
  const charts = await survey.read("mean load, so the order is by load now", WORKLOAD_CHARTS, {
    range,
    maxPoints: MAX_POINTS,
  });
  if (!charts) return undefined;
  const start = parseDuration(range) === period ? 0 : survey.now - period;
  const loads = new Map<string, MeanLoad>();
  for (const [key, series] of Object.entries({ ...charts.data, ...charts.dockerData })) {
    const [cpu = [], memory = []] = [series?.cpu, series?.memory].map((raw) =>
      toSeries(raw ?? []).filter(({ time }) => time >= start),
    );
    // One point is the present value, and no mean.
    const [cpuMean, memoryMean] = [cpu, memory].map((points) =>
      points.length > 1 ? round(mean(valuesOf(points))) : undefined,
    );
    const resource = inventory.get(key);
    if (!resource) continue;
    const from = lowest([cpu[0]?.time, memory[0]?.time]);
    loads.set(resource.id, {
      cpu: cpuMean,
      memory: hasOnlyAssignedMemory(resource.row) ? undefined : memoryMean,
      from,
    });
  }
  return loads;
}

/**
 * The highest CPU of some resources, by their ids. The charts behind the means drop all but a few points, so they miss
 * a busy hour. A resource's own history keeps the highest reading of each bucket.
 */
export async function readCpuPeaks(
  survey: Survey,
  period: number,
  resources: Resource[],
): Promise<Map<string, number | undefined>> {
  const measured = resources.filter(isShown);
  if (measured.length > MAX_PEAKS) {
    const why = `Peaks are read for the first ${MAX_PEAKS} only. A later row may have been busy.`;
    survey.note({ source: "history", code: "skipped", what: "further peaks", why });
  }
  const lengths = period > DAY ? [period, NOT_YET_IN_HOURS] : [period];
  const peaks = await mapConcurrently(measured.slice(0, MAX_PEAKS), async (resource) => {
    const reads = lengths.map((length) =>
      readSeries(survey, resource, { range: pulseRange(length), maxPoints: MAX_POINTS }),
    );
    const histories = await survey.attempt({ source: "history", what: "peaks of CPU" }, Promise.all(reads));
    const samples = histories?.flatMap(({ series }) => series.get("cpu") ?? []) ?? [];
    const peak =
      samples.length > 0 ? highest([resource.usage.cpu, ...samples.map((sample) => sample.peak)]) : undefined;
    return [resource.id, round(peak)] as const;
  });
  return new Map(peaks);
}
