import type * as z from "zod";
import type { Pulse } from "../../runtime/pulse.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { toZod } from "../../schema/to-zod.ts";
import { findResources } from "./find-resources.ts";
import { forecastStorage } from "./forecast-storage.ts";
import { getAttention } from "./get-attention.ts";
import { getBackupStatus } from "./get-backup-status.ts";
import { getMetrics } from "./get-metrics.ts";
import type { Insight, Sources } from "./insight.ts";
import { Inventory } from "./inventory.ts";
import { MonitoringApi } from "./monitoring-api.ts";

/** Every list is worst first, so a small first page answers the question. */
const PAGE_BYTES = 5900;
let sources: Sources | undefined;

function sourcesOf({ http, directory }: Pulse): Sources {
  const api = new MonitoringApi(http);
  sources ??= { api, inventory: new Inventory(api, directory) };
  return sources;
}

export const INSIGHT_TOOLS: Tool[] = [getAttention, findResources, getMetrics, getBackupStatus, forecastStorage].map(
  (create) => {
    const { name, description, buildsOn, inputSchema } = create({} as Sources);
    let insight: Insight | undefined;
    return defineTool<z.ZodObject>({
      name,
      description,
      buildsOn: [buildsOn],
      risk: "read",
      input: toZod(inputSchema),
      pageBytes: PAGE_BYTES,
      async run(args, { pulse, signal }) {
        insight ??= create(sourcesOf(pulse));
        return { body: await insight.answer(args, signal) };
      },
    });
  },
);
