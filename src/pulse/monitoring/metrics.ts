import * as z from "zod";
import { dictionary, epochTime, list, number, part, text } from "./lenient.ts";

const points = list(part({ timestamp: epochTime, value: number, max: number, min: number }));

export const METRIC_HISTORY = {
  path: "/api/metrics-store/history",
  schema: z.object({ end: epochTime, source: text, metric: text, points, metrics: dictionary(points) }),
};

const loads = part({ cpu: points, memory: points, disk: points, diskread: points, diskwrite: points });

/** Every guest's, pod's and container's history in one answer. */
export const WORKLOAD_CHARTS = {
  path: "/api/charts/workloads",
  schema: z.object({ data: z.record(z.string(), loads).nullable(), dockerData: dictionary(loads) }),
};

/** Every store's history in one answer. */
export const STORAGE_CHARTS = {
  path: "/api/storage-charts",
  schema: z.object({ pools: dictionary(part({ usage: points })) }),
};
