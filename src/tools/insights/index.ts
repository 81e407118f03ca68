import type { PulseClient } from "../../pulse/http/client.ts";
import { findCapability } from "../../pulse/manifest/manifest.ts";
import { titleOf } from "../../pulse/manifest/parse-manifest.ts";
import type { ResourceDirectory } from "../../pulse/resource-directory.ts";
import type { Tool, ToolFamily } from "../tool.ts";
import { findResources } from "./find-resources.ts";
import { forecastStorage } from "./forecast-storage.ts";
import { getAttention } from "./get-attention.ts";
import { getBackupStatus } from "./get-backup-status.ts";
import { getMetrics } from "./get-metrics.ts";
import { Inventory } from "./inventory.ts";
import { MonitoringApi } from "./monitoring-api.ts";

/** Every list is worst first, so a small first page answers the question. */
const PAGE_BYTES = 5900;

export function insightTools(client: PulseClient, directory: ResourceDirectory): ToolFamily {
  const api = new MonitoringApi(client);
  const sources = { api, inventory: new Inventory(api, directory) };
  const insights = [getAttention, findResources, getMetrics, getBackupStatus, forecastStorage].map((create) =>
    create(sources),
  );
  return (manifest) =>
    insights.flatMap(({ buildsOn, answer, ...insight }): Tool[] => {
      const category = findCapability(manifest, buildsOn)?.category;
      if (!category) return [];
      const run: Tool["run"] = async (args, { signal }) => ({ body: await answer(args, signal) });
      return [
        {
          ...insight,
          title: titleOf(insight.name),
          category,
          mode: "read",
          scopes: ["monitoring:read"],
          pageBytes: PAGE_BYTES,
          run,
        },
      ];
    });
}
