// What Pulse has had since 6.7: events for alerts and changes of status, and the list of them.
import type { JsonObject } from "../base/json.ts";
import { DAY, parseTime } from "../base/time.ts";
import { alertsOf } from "./alert-routes.ts";
import type { DemoResource } from "./homelab.ts";
import { allows } from "./paged.ts";
import { type DemoRoute, route } from "./route.ts";
import { now, type World } from "./world.ts";

export const changeRoutes: DemoRoute[] = [
  route("GET /api/agent/changes", "monitoring:read", ({ world, query }) => {
    if (world.generation === "6.3") return [404, "404 page not found"];
    const since = parseTime(query.get("since")) ?? Date.now() - DAY;
    const before = parseTime(query.get("before")) ?? Infinity;
    const limit = Math.min(Number(query.get("limit") ?? 50), 200);
    const matching = world.changes.filter(({ kind, resourceId, observedAt }) => {
      const time = parseTime(observedAt) ?? 0;
      const isWanted = allows(query, "kind", String(kind)) && allows(query, "resourceId", String(resourceId));
      return isWanted && time >= since && time < before;
    });
    const changes = matching.toReversed().slice(0, limit);
    return [200, { changes, count: matching.length, truncated: matching.length > limit, limit, generatedAt: now() }];
  }),
];

/** Changes a resource, and on 6.9 records and announces what that did to its status and its alerts. */
export function changeResource(world: World, resource: DemoResource, fields: Partial<DemoResource>): void {
  const openAlerts = () => alertsOf(world).filter((alert) => alert.resource === resource && alert.state !== "resolved");
  const [from, before] = [resource.status, openAlerts()];
  Object.assign(resource, fields);
  if (world.generation === "6.3") return;

  const record = (event: string, common: JsonObject, metadata: JsonObject, ofEvent: JsonObject = {}): void => {
    const id = `change-${world.changes.length + 1}`;
    const subject = { resourceId: resource.id, resourceName: resource.name, resourceType: resource.type };
    const change = { ...subject, ...common, observedAt: now() };
    world.changes.push({ id, ...change, metadata });
    world.publish(event, { changeId: id, ...change, ...ofEvent });
  };
  const to = resource.status;
  if (to !== from)
    record("resource.status_changed", { kind: "state_transition", from, to }, { changedFields: ["status"] });
  const after = openAlerts();
  for (const [word, alerts, others] of [
    ["resolved", before, after],
    ["fired", after, before],
  ] as const) {
    for (const { id, kind, severity, message } of alerts.filter(({ id }) => !others.some((other) => other.id === id))) {
      const metadata = { alert_identifier: id, alert_type: kind, alert_level: severity, alert_message: message };
      const ofEvent = { alertIdentifier: id, alertType: kind, alertLevel: severity };
      record(`alert.${word}`, { kind: `alert_${word}` }, metadata, ofEvent);
    }
  }
}
