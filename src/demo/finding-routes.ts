import type { JsonObject } from "../base/json.ts";
import { HOUR } from "../base/time.ts";
import { type DemoRoute, refuse, route } from "./route.ts";
import { now } from "./world.ts";

function lifecycle(verb: string, change: (body: JsonObject) => JsonObject): DemoRoute {
  return route(`POST /api/ai/patrol/${verb}`, "ai:execute", ({ world, body }) => {
    if (!body.finding_id) return refuse(400, "invalid_finding_request", "Give a finding_id.");
    const finding = world.findings.find(({ id }) => id === body.finding_id);
    const closed = finding?.resolved_at && (verb === "snooze" || verb === "resolve");
    if (!finding || closed) return refuse(404, "finding_not_found", "There is no open finding with that id.");
    Object.assign(finding, change(body));
    return [200, { success: true, message: `Done: ${verb}.` }];
  });
}

export const findingRoutes: DemoRoute[] = [
  route("GET /api/ai/patrol/findings", "ai:execute", ({ world, query }) => {
    const findings = query.get("include_resolved") === "1" ? world.findings : world.openFindings();
    const listed = findings.filter(({ severity }) => severity === "critical" || severity === "warning");
    return [200, listed.slice(0, Number(query.get("limit") ?? Infinity))];
  }),
  lifecycle("acknowledge", () => ({ acknowledged_at: now() })),
  lifecycle("snooze", (body) => ({
    snoozed_until: new Date(Date.now() + Number(body.duration_hours ?? 1) * HOUR).toISOString(),
  })),
  lifecycle("dismiss", (body) => ({ dismissed_reason: body.reason })),
  lifecycle("resolve", () => ({ resolved_at: now() })),
];
