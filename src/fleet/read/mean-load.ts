import { invalidArguments } from "../../base/failure.ts";
import { lowest } from "../../base/lists.ts";
import { mean, round } from "../../base/numbers.ts";
import { parseDuration } from "../../base/time.ts";
import { WORKLOAD_CHARTS } from "../../pulse/monitoring/metrics.ts";
import type { Inventory } from "../model/inventory.ts";
import { valuesOf } from "../model/series.ts";
import { hasOnlyAssignedMemory } from "../model/usage.ts";
import { toSeries } from "./series.ts";
import type { Survey } from "./survey.ts";

/** The only ranges that the route knows. It takes any other for an hour. */
const RANGES = ["5m", "15m", "30m", "1h", "4h", "8h", "12h", "24h", "7d", "30d"];
const MAX_POINTS = 30;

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
