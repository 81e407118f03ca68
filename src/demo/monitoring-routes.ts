import type { JsonObject } from "../base/json.ts";
import { DAY, HOUR, parseDuration, parseTime } from "../base/time.ts";
import type { DemoResource } from "./homelab.ts";
import { type DemoRequest, type DemoResponse, type Route, refuse, route } from "./route.ts";
import { now } from "./world.ts";

const SCOPE = "monitoring:read";
const LAST_NIGHT = 7;
const STALE_AFTER = 7 * 24;

export const monitoringRoutes: Route[] = [
  route("GET /api/resources", SCOPE, ({ world, query }) => {
    const text = query.get("q")?.toLowerCase() ?? "";
    const matching = world.resources.filter(
      ({ name, type }) => name.toLowerCase().includes(text) && (query.get("type") ?? type) === type,
    );
    return paged(matching, query, 100, detailOf);
  }),
  route("GET /api/resources/{id}", SCOPE, ({ world, id }) => {
    const resource = world.resources.find((each) => each.id === id);
    return resource ? [200, detailOf(resource)] : [404, "No such resource"];
  }),
  route("GET /api/ai/patrol/attention", SCOPE, ({ world, query }) => {
    const alerting = world.resources.filter(({ alert }) => alert);
    return paged(alerting, query, 200, attentionOf, {
      summary: { activeCount: alerting.length, coverageState: "current", evaluatedAt: now() },
    });
  }),
  route("GET /api/metrics-store/history", SCOPE, history),
  route("GET /api/recovery/points", SCOPE, ({ world, query }) => {
    const from = parseTime(query.get("from")) ?? 0;
    const points = world.resources
      .filter(({ id }) => (query.get("subjectResourceId") ?? id) === id)
      .flatMap(recoveryPointsOf);
    return paged(
      points.filter(({ completedAt }) => (parseTime(completedAt) ?? 0) >= from),
      query,
      500,
      (point) => point,
    );
  }),
  route("GET /api/recovery/postures", SCOPE, ({ world, query }) =>
    paged(
      world.resources.filter(({ id, backup }) => backup && (query.get("resourceId") ?? id) === id),
      query,
      200,
      postureOf,
    ),
  ),
];

function paged<Row>(
  rows: Row[],
  query: URLSearchParams,
  most: number,
  show: (row: Row) => JsonObject,
  head: JsonObject = {},
): DemoResponse {
  const limit = Math.min(Number(query.get("limit") ?? 50), most);
  const page = Number(query.get("page") ?? 1);
  const data = rows.slice((page - 1) * limit, page * limit).map(show);
  return [
    200,
    { data, ...head, meta: { page, limit, total: rows.length, totalPages: Math.ceil(rows.length / limit) } },
  ];
}

function hoursAgo(hours: number): string {
  return new Date(Date.now() - hours * HOUR).toISOString();
}

function detailOf({
  id,
  sourceId,
  name,
  type,
  technology,
  status,
  parent,
  usage,
  localOnly,
}: DemoResource): JsonObject {
  return {
    id,
    type,
    technology,
    name,
    status,
    lastSeen: now(),
    metricsTarget: { resourceType: type, resourceId: sourceId },
    canonicalIdentity: { displayName: name, platformId: sourceId, aliases: [sourceId, name, id] },
    policy: { routing: { scope: localOnly ? "local-only" : "local-first" } },
    identity: { ipAddresses: ["192.0.2.77"] },
    metrics: Object.fromEntries(
      Object.entries(usage).map(([metric, percent]) => [metric, { value: percent, percent }]),
    ),
    parentId: parent?.id,
    parentName: parent?.name,
  };
}

function attentionOf({ sourceId, name, type, alert }: DemoResource): JsonObject {
  const subject = { subjectResourceId: sourceId, subjectResourceName: name, subjectResourceType: type };
  return {
    id: `${sourceId}::alert`,
    ...subject,
    plainLanguageSummary: alert?.message,
    severity: alert?.severity,
    state: "open",
    firstObservedAt: hoursAgo(0.5),
  };
}

function recoveryPointsOf({ id, name, backup }: DemoResource): JsonObject[] {
  const point = (outcome: string, age: number, error = ""): JsonObject => ({
    id: `${id}:${age}`,
    kind: "backup",
    outcome,
    completedAt: hoursAgo(age),
    subjectResourceId: id,
    details: { error },
    display: { subjectLabel: name },
  });
  return [
    ...(backup?.error ? [point("failed", LAST_NIGHT, backup.error)] : []),
    ...(backup?.age ? [point("success", backup.age)] : []),
  ];
}

function postureOf({ id, backup }: DemoResource): JsonObject {
  if (!backup?.age)
    return {
      subjectResourceId: id,
      state: "unprotected",
      freshness: "unknown",
      explanation: "It has never been backed up.",
    };
  const stale = backup.age > STALE_AFTER;
  const trouble = stale ? "Its newest backup is over a week old." : backup.error && "Its latest backup attempt failed.";
  const state = trouble ? "attention" : "protected";
  return {
    subjectResourceId: id,
    state,
    lastSuccessfulPointAt: hoursAgo(backup.age),
    freshness: stale ? "stale" : "current",
    explanation: trouble ?? "It has a recent backup.",
  };
}

function history({ world, query }: DemoRequest): DemoResponse {
  const [resourceType, resourceId, range] = ["resourceType", "resourceId", "range"].map((name) => query.get(name));
  if (!resourceType || !resourceId) return [400, "Give resourceType and resourceId"];
  const length = parseDuration(range ?? "") ?? DAY;
  if (length > 7 * DAY) return refuse(402, "license_required", "History beyond 7 days needs a licence.");
  const resource = world.resources.find(({ sourceId }) => sourceId === resourceId);
  const end = Date.now();
  const count = Number(query.get("maxPoints") ?? 60);
  const ages = Array.from({ length: count }, (_, index) => ((count - 1 - index) * length) / count).filter(
    (age) => age < (resource?.historyHours ?? Infinity) * HOUR,
  );
  const series = Object.entries(resource?.usage ?? {}).map(([metric, level]) => [
    resourceType === "storage" ? "usage" : metric,
    ages.map((age) => {
      const value = Math.max(0, valueAt(metric, level, resource?.growth, age));
      return { timestamp: end - age, value, min: value, max: value };
    }),
  ]);
  return [
    200,
    { start: end - length, end, range, resourceId, resourceType, source: "store", metrics: Object.fromEntries(series) },
  ];
}

function valueAt(metric: string, level: number, growth: number | undefined, age: number): number {
  // A store gains backups through the day, and a prune takes most of that away again.
  if (growth !== undefined) return level - (growth * age) / DAY - (4 * (age % DAY)) / DAY;
  const calmer = metric === "cpu" && level > 90 && age > HOUR / 3;
  return (calmer ? level / 3 : level) * (1 - 0.02 * Math.abs(Math.sin(age / 100_000)));
}
