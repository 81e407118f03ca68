import type { Call } from "../../runtime/tool.ts";

/** Worst first. */
export const SEVERITIES = ["critical", "warning", "watch", "info"];
export const PATROL_ONLY = "Covers Patrol findings only, not alerts.";

/** Returns a notice for an empty list, so that a model does not take it to mean that all is well. */
export function noticeIfEmpty(rows: unknown, { runtime }: Call): string | undefined {
  if (Array.isArray(rows) && rows.length > 0) return undefined;
  const next = runtime.settings.insights
    ? "Call get_attention for alerts."
    : "For alerts, restart pulse-mcp with --insights, which adds get_attention.";
  return `This covers Patrol findings only, not alerts, status or metrics, so it does not show that all is well. ${next}`;
}
