import type { Tool } from "../../runtime/tool.ts";
import { findResources } from "./find-resources.ts";
import { forecastStorage } from "./forecast-storage.ts";
import { getAttention } from "./get-attention.ts";
import { getBackupStatus } from "./get-backup-status.ts";
import { getHistory } from "./get-history.ts";
import { getMetrics } from "./get-metrics.ts";
import { getResource } from "./get-resource.ts";
import { updateAlert } from "./update-alert.ts";

export const INSIGHT_TOOLS: Tool[] = [
  getAttention,
  findResources,
  getResource,
  getMetrics,
  getHistory,
  getBackupStatus,
  forecastStorage,
  updateAlert,
];
