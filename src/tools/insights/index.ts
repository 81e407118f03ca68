import type { Tool } from "../../runtime/tool.ts";
import { assessImpactTool } from "./assess-impact.ts";
import { diagnoseTool } from "./diagnose.ts";
import { findResourcesTool } from "./find-resources.ts";
import { forecastStorageTool } from "./forecast-storage.ts";
import { getAttentionTool } from "./get-attention.ts";
import { getBackupStatusTool } from "./get-backup-status.ts";
import { getHistoryTool } from "./get-history.ts";
import { getMetricsTool } from "./get-metrics.ts";
import { getResourceTool } from "./get-resource.ts";
import { updateAlertTool } from "./update-alert.ts";

export const INSIGHT_TOOLS: Tool[] = [
  getAttentionTool,
  findResourcesTool,
  getResourceTool,
  diagnoseTool,
  getMetricsTool,
  getHistoryTool,
  getBackupStatusTool,
  forecastStorageTool,
  assessImpactTool,
  updateAlertTool,
];
