import { asNumber, asObject, type JsonObject, withFields } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { noticeIfEmpty, PATROL_ONLY } from "./patrol-only.ts";

export function getFleetContext(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    description: `${capability.description} ${PATROL_ONLY}`,
    arrange: worstFirst,
    async run(args, call) {
      const answer = await callCapability(capability, args, call);
      const notice = noticeIfEmpty(answer.body.resources, call);
      return notice ? extend(answer, { notice }) : answer;
    },
  });
}

function worstFirst(body: JsonObject): JsonObject {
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
