import { asNumber, asObject, type JsonObject, withFields } from "../base/json.ts";
import type { PulseClient } from "../pulse/http/client.ts";
import { findCapability } from "../pulse/manifest/manifest.ts";
import { type Answer, extend } from "../runtime/result.ts";
import { callCapability, capabilityTool } from "./capability-tool.ts";
import type { ToolFamily } from "./tool.ts";

/** Worst first. */
export const SEVERITIES = ["critical", "warning", "watch", "info"];
const LISTS = [
  { name: "get_fleet_context", key: "resources", arrange: arrangeFleet },
  { name: "list_findings", key: "items", arrange: arrangeFindings },
];

/** The fleet and the findings: worst first when they are paged, and never a false all-clear. */
export function triageTools(client: PulseClient, insights: boolean): ToolFamily {
  const next = insights
    ? "Call get_attention for alerts."
    : "For alerts, restart pulse-mcp with --insights, which adds get_attention.";
  const notice = `This covers Patrol findings only, not alerts, status or metrics, so it does not show that all is well. ${next}`;
  return (manifest) =>
    LISTS.flatMap(({ name, key, arrange }) => {
      const capability = findCapability(manifest, name);
      if (!capability) return [];
      const tool = capabilityTool(client, capability);
      return {
        ...tool,
        description: `${tool.description} Covers Patrol findings only, not alerts.`,
        arrange,
        async run(args, { signal }): Promise<Answer> {
          const answer = await callCapability(client, capability, args, { signal });
          const rows = answer.body[key] ?? [];
          if (!Array.isArray(rows) || rows.length > 0) return answer;
          // A bare array has no room for the notice, and its readers expect an array.
          return key === "items"
            ? { ...answer, body: { ...answer.body, notice }, advice: notice }
            : extend(answer, { notice });
        },
      };
    });
}

function arrangeFleet(body: JsonObject): JsonObject {
  if (!Array.isArray(body.resources)) return body;
  const findings = { total: 0, critical: 0, warning: 0, info: 0 };
  const summary = {
    resources: body.resources.length,
    resourcesWithFindings: 0,
    findings,
    pendingApprovals: 0,
    covers: "Patrol findings only, not alerts",
  };
  const troubled: { row: unknown; rank: number[] }[] = [];
  const quiet: unknown[] = [];
  for (const row of body.resources) {
    const counts = asObject(asObject(row).findings);
    const [total = 0, critical = 0, warning = 0, info = 0] = [
      counts.total,
      counts.critical,
      counts.warning,
      counts.info,
    ].map(asNumber);
    const approvals = asNumber(asObject(row).pendingApprovalCount) ?? 0;
    findings.total += total;
    findings.critical += critical;
    findings.warning += warning;
    findings.info += info;
    summary.pendingApprovals += approvals;
    if (total > 0) summary.resourcesWithFindings++;
    if (total + critical + warning + approvals > 0) troubled.push({ row, rank: [critical, approvals, warning, total] });
    else quiet.push(row);
  }
  troubled.sort((a, b) => b.rank.map((count, index) => count - (a.rank[index] ?? 0)).find(Boolean) ?? 0);
  return withFields({ ...body, resources: troubled.map(({ row }) => row).concat(quiet) }, { summary });
}

function arrangeFindings(body: JsonObject): JsonObject {
  if (!Array.isArray(body.items)) return body;
  const summary: Record<string, number> = { critical: 0, warning: 0 };
  const ranked = body.items.map((row) => {
    const { severity, resolved_at, dismissed_reason } = asObject(row);
    const group =
      resolved_at || dismissed_reason ? "closed" : (SEVERITIES.find((known) => known === severity) ?? "other");
    summary[group] = (summary[group] ?? 0) + 1;
    return { row, rank: [...SEVERITIES, "other", "closed"].indexOf(group) };
  });
  return withFields({ ...body, items: ranked.sort((a, b) => a.rank - b.rank).map(({ row }) => row) }, { summary });
}
