import { rankIn } from "../../base/lists.ts";

/** Worst first. `unknown` is for something whose gravity Pulse does not state. */
export const SEVERITIES = ["critical", "warning", "unknown", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Pulse's alerts, findings, risks and incidents each have words of their own for this. */
export function severityOf(word: string | undefined): Severity {
  if (/^(critical|error|emergency|fatal)$/i.test(word ?? "")) return "critical";
  if (/^warn(ing)?$/i.test(word ?? "")) return "warning";
  return /^(info|notice|monitor|watch)$/i.test(word ?? "") ? "info" : "unknown";
}

/** Sorts the worst first, and what has no severity last. */
export function bySeverity(a: { severity?: Severity | undefined }, b: { severity?: Severity | undefined }): number {
  return rankIn(SEVERITIES, a.severity) - rankIn(SEVERITIES, b.severity);
}
