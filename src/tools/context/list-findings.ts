import { asList, asObject, type JsonObject, withFields } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { whereAlertsAre } from "./alerts.ts";

/** Worst first. */
const SEVERITIES = ["critical", "warning", "watch", "info"];

export function listFindings(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    description: `${capability.description} Covers Patrol findings only, not alerts.`,
    arrange: worstFirst,
    async run(args, call) {
      const answer = await callCapability(capability, args, call);
      if (asList(answer.body.items).length > 0) return answer;
      const notice = `This covers Patrol findings only, not alerts, status or metrics, so it does not show that all is well. ${whereAlertsAre(call)}`;
      // A bare array has no room for the notice, and its readers expect an array.
      return { ...answer, body: { ...answer.body, notice }, advice: notice };
    },
  });
}

function worstFirst(body: JsonObject): JsonObject {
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
