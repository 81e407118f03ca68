import type { Call } from "../../runtime/tool.ts";

/** Worst first. */
export const SEVERITIES = ["critical", "warning", "watch", "info"];
export const PATROL_ONLY = "Covers Patrol findings only, not alerts.";

/** Returns a notice for an empty list, so that a model does not take it to mean that all is well. */
export function noticeIfEmpty(rows: unknown, { runtime }: Call): string | undefined {
  if (Array.isArray(rows) && rows.length > 0) return undefined;
  return `This covers Patrol findings only, not alerts, status or metrics, so it does not show that all is well. ${whereAlertsAre(runtime)}`;
}

function whereAlertsAre({ settings, catalogue }: Call["runtime"]): string {
  if (!settings.insights) return "For alerts, restart pulse-mcp with --insights, which adds get_attention.";
  const hidden = catalogue.hidden.get("get_attention");
  return hidden ? `The tool for alerts is not available: ${hidden.reason}.` : "Call get_attention for alerts.";
}
