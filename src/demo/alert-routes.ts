import type { JsonObject } from "../base/json.ts";
import { DAY, parseTime } from "../base/time.ts";
import { type DemoAlert, type DemoResource, STOPPED_HOURS_AGO } from "./homelab.ts";
import { occurrencesOf } from "./incidents.ts";
import { allows, paged } from "./paged.ts";
import { type DemoRequest, type DemoResponse, type DemoRoute, refuse, route } from "./route.ts";
import { hoursAgo } from "./rows.ts";
import { now, type World } from "./world.ts";

const SCOPE = "monitoring:read";
const ATTENTION = "/api/ai/patrol/attention";
const BEGAN = hoursAgo(0.5);
const STATE_AFTER = { acknowledge: "acknowledged", unacknowledge: "open", suppress: "suppressed", unsuppress: "open" };

interface LiveAlert extends DemoAlert {
  id: string;
  subjectId: string;
  subjectName: string;
  resource: DemoResource;
}

export const alertRoutes: DemoRoute[] = [
  route(`GET ${ATTENTION}`, SCOPE, ({ world, query }) => {
    const all = alertsOf(world);
    const inState = (wanted: string): LiveAlert[] => all.filter(({ state }) => state === wanted);
    const [activeCount, acknowledgedCount, suppressedCount] = ["open", "acknowledged", "suppressed"].map(
      (state) => inState(state).length,
    );
    const summary = { activeCount, acknowledgedCount, suppressedCount, coverageState: "current", evaluatedAt: now() };
    return paged(query.get("filter") === "all" ? all : inState("open"), query, 200, attentionOf, { summary });
  }),
  ...Object.entries(STATE_AFTER).map(([change, state]) =>
    route(`POST ${ATTENTION}/{id}/${change}`, "monitoring:write", (request) => mutate(request, state)),
  ),
  route("GET /api/state/summary", SCOPE, ({ world }) => {
    return [
      200,
      { activeAlerts: alertsOf(world).filter(({ state }) => state === "open" || state === "acknowledged").length },
    ];
  }),
  route("GET /api/alerts/active", SCOPE, ({ world }) => [
    200,
    alertsOf(world)
      .filter(({ state }) => state !== "resolved")
      .map((alert) => ({ ...historyOf(alert), acknowledged: alert.ackUser !== undefined, ackUser: alert.ackUser })),
  ]),
  route("GET /api/alerts/history", SCOPE, ({ world, query }) => {
    const since = parseTime(query.get("startTime")) ?? 0;
    const rows = [...alertsOf(world).map(historyOf), ...world.resources.flatMap(historyOfSpells)];
    // As in Pulse, the limit applies before the filter.
    const limited = rows.slice(0, Number(query.get("limit") ?? 100) || undefined);
    return [200, limited.filter(({ startTime }) => (parseTime(startTime) ?? 0) >= since)];
  }),
  route("GET /api/alerts/delivery-diagnosis", SCOPE, ({ world, query }) => {
    const alert = alertsOf(world).find(({ id }) => id === query.get("alertIdentifier"));
    return alert ? [200, { status: "suppressed", reason: "notifications_inactive" }] : [404, "No such alert"];
  }),
  route("GET /api/resources/timeline", SCOPE, ({ world, query }) => {
    const since = parseTime(query.get("since")) ?? 0;
    const all = changesOf(world).filter(
      ({ kind, observedAt }) => allows(query, "kind", kind) && (parseTime(observedAt) ?? 0) >= since,
    );
    return [200, { count: all.length, recentChanges: all.slice(0, Number(query.get("limit") ?? 100)) }];
  }),
];

export function alertsOf({ resources, alertStates, reopenedAlerts }: World): LiveAlert[] {
  return resources.flatMap((resource) =>
    [resource.alert ?? [], resource.moreAlerts ?? []].flat().map((alert) => {
      const [partId = "", partName = ""] = alert.part ?? [];
      const subjectId = resource.sourceId + partId;
      const id = `${subjectId}::${alert.kind ?? "alert"}`;
      const state = alertStates.get(id) ?? alert.state ?? "open";
      const ackUser = state === "acknowledged" ? (!reopenedAlerts.has(id) && alert.ackUser) || "admin" : undefined;
      return { ...alert, ackUser, id, subjectId, subjectName: resource.name + partName, resource, state };
    }),
  );
}

function mutate({ world, id, body }: DemoRequest, state: string): DemoResponse {
  const left = (parseTime(body.expiresAt) ?? 0) - Date.now();
  if (state === "suppressed" && !(body.reason && left > 0 && left <= 30 * DAY))
    return refuse(400, "invalid_attention_suppression", "Give a reason, and an end within 30 days.");
  if (!alertsOf(world).some((alert) => alert.id === id && alert.state !== "resolved"))
    return refuse(404, "attention_item_not_found", "There is no such alert.");
  // As in Pulse, a second acknowledgement changes nothing, not even who made it.
  if (state === "open") world.reopenedAlerts.add(id);
  world.alertStates.set(id, state);
  return [200, { success: true }];
}

function attentionOf(alert: LiveAlert): JsonObject {
  const { id, subjectId, subjectName, resource, kind, message, severity, state, since = BEGAN } = alert;
  const subject = {
    subjectResourceId: subjectId,
    subjectResourceName: subjectName,
    subjectResourceType: resource.type,
  };
  return { id, ...subject, kind, plainLanguageSummary: message, severity, state, firstObservedAt: since };
}

/** However often an alert flaps, it is one row. */
function historyOf({ id, subjectId, subjectName, kind, message, severity, state, flaps = 0 }: LiveAlert): JsonObject {
  const transitions = Array.from({ length: flaps }, (_, index) => [
    { to: "open", at: BEGAN },
    { to: "resolved", at: new Date(Date.parse(BEGAN) + (index + 1) * 60_000).toISOString() },
  ]).flat();
  const subject = { resourceId: subjectId, resourceName: subjectName };
  return {
    id,
    type: kind,
    level: severity,
    ...subject,
    message,
    startTime: BEGAN,
    operationalRecord: { state },
    transitions,
  };
}

/** Firings that are far apart are rows of their own, with one id. */
function historyOfSpells({ sourceId, name, spells = [] }: DemoResource): JsonObject[] {
  const present = Date.now();
  return spells.flatMap((spell) => {
    const { metric, level, alert } = spell;
    if (!alert) return [];
    return occurrencesOf(spell).map(({ began, ended }) => ({
      id: `${sourceId}::metric-threshold:${metric}`,
      type: metric,
      level: alert,
      resourceId: sourceId,
      resourceName: name,
      message: `Its ${metric} is at ${level}%`,
      value: level,
      threshold: 80,
      startTime: new Date(present - began).toISOString(),
      operationalRecord: { state: "resolved", resolvedAt: new Date(present - ended).toISOString() },
    }));
  });
}

/** What is offline stopped three hours ago, and Pulse discovered everything anew when it restarted before that. */
function changesOf({ resources, timeline }: World): JsonObject[] {
  const change = ({ id }: DemoResource, from: string, to: string, hours: number): JsonObject => {
    return { kind: "state_transition", resourceId: id, from, to, observedAt: hoursAgo(hours) };
  };
  const wasThereBefore = ({ id }: DemoResource): boolean =>
    !timeline.some(({ resourceId, from }) => resourceId === id && from === "absent");
  return [
    ...timeline,
    ...resources
      .filter(wasThereBefore)
      .filter(({ status }) => status === "offline")
      .map((resource) => change(resource, "online", "offline", STOPPED_HOURS_AGO)),
    ...resources.filter(wasThereBefore).map((resource) => change(resource, "absent", "online", 9)),
  ];
}
