import type * as z from "zod";
import type { Pulse } from "../../runtime/pulse.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { toZod } from "../../schema/to-zod.ts";
import { INSIGHT } from "./common.ts";
import { findResources } from "./find-resources.ts";
import { forecastStorage } from "./forecast-storage.ts";
import { getAttention } from "./get-attention.ts";
import { getBackupStatus } from "./get-backup-status.ts";
import { getHistory } from "./get-history.ts";
import { getMetrics } from "./get-metrics.ts";
import { getResource } from "./get-resource.ts";
import type { Insight, Sources } from "./insight.ts";
import { Inventory } from "./inventory.ts";
import { MonitoringApi } from "./monitoring-api.ts";
import { updateAlert } from "./update-alert.ts";

let sources: Sources | undefined;

function sourcesOf({ http, directory }: Pulse): Sources {
  const api = new MonitoringApi(http);
  sources ??= { api, inventory: new Inventory(api, directory) };
  return sources;
}

const { name, description, inputSchema } = forecastStorage({} as Sources);
let insight: Insight | undefined;
const forecast = defineTool<z.ZodObject>({
  ...INSIGHT,
  name,
  description,
  input: toZod(inputSchema),
  async run(args, { pulse, signal }) {
    insight ??= forecastStorage(sourcesOf(pulse));
    return { body: await insight.answer(args, signal) };
  },
});

export const INSIGHT_TOOLS: Tool[] = [
  getAttention,
  findResources,
  getResource,
  getMetrics,
  getHistory,
  getBackupStatus,
  forecast,
  updateAlert,
];
