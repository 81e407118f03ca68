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

interface Counts {
  total: number;
  critical: number;
  warning: number;
  info: number;
  approvals: number;
}

/** Puts the resources that need attention first, and adds a summary of the whole fleet. */
function worstFirst(body: JsonObject): JsonObject {
  if (!Array.isArray(body.resources)) return body;
  const counted = body.resources.map((row) => ({ row, counts: countsOf(row) }));
  const sum = (name: keyof Counts): number => counted.reduce((total, { counts }) => total + counts[name], 0);
  const summary = {
    resources: counted.length,
    resourcesWithFindings: counted.filter(({ counts }) => counts.total > 0).length,
    findings: { total: sum("total"), critical: sum("critical"), warning: sum("warning"), info: sum("info") },
    pendingApprovals: sum("approvals"),
    covers: "Patrol findings only, not alerts",
  };
  counted.sort((a, b) => compareUrgency(a.counts, b.counts));
  return withFields({ ...body, resources: counted.map(({ row }) => row) }, { summary });
}

function countsOf(row: unknown): Counts {
  const { findings, pendingApprovalCount } = asObject(row);
  const { total, critical, warning, info } = asObject(findings);
  return {
    total: asNumber(total) ?? 0,
    critical: asNumber(critical) ?? 0,
    warning: asNumber(warning) ?? 0,
    info: asNumber(info) ?? 0,
    approvals: asNumber(pendingApprovalCount) ?? 0,
  };
}

function compareUrgency(a: Counts, b: Counts): number {
  return b.critical - a.critical || b.approvals - a.approvals || b.warning - a.warning || b.total - a.total;
}
