import * as z from "zod";
import { dictionary, epochTime, part, points, text } from "./lenient.ts";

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
  schema: z.object({ pools: dictionary(part({ usage: points, used: points, avail: points })) }),
};

const hosts = dictionary(part({ disk: points }));

/** Every host's history in one answer. */
export const HOST_CHARTS = {
  path: "/api/charts/infrastructure",
  schema: z.object({ nodeData: hosts, agentData: hosts, dockerHostData: hosts }),
};
