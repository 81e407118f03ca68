import type { Source } from "../model/gaps.ts";

/** By how their paths begin. The first that fits counts. */
const SOURCES_OF_ROUTES: [string, Source][] = [
  ["/api/resources/timeline", "changes"],
  ["/api/actions", "changes"],
  ["/api/resources", "resources"],
  ["/api/ai/patrol/attention", "alerts"],
  ["/api/ai/patrol/", "findings"],
  ["/api/agent/", "findings"],
  ["/api/alerts/config", "settings"],
  ["/api/alerts/history", "past-alerts"],
  ["/api/alerts/active", "own-alerts"],
  ["/api/state/summary", "own-alerts"],
  ["/api/alerts/delivery-diagnosis", "notifications"],
  ["/api/notifications/", "notifications"],
  ["/api/connections", "sources"],
  ["/api/runtime/inventory-sources", "sources"],
  ["/api/monitoring/scheduler/", "sources"],
  ["/api/recovery/", "backups"],
  ["/api/backups/", "backups"],
  ["/api/replication/", "replication"],
  ["/api/metrics-store/", "history"],
  ["/api/charts/", "history"],
  ["/api/storage-charts", "history"],
];

/** An unknown route counts against the resources, on which every check rests, so that none passes by mistake. */
export function sourceOfRoute(path: string): Source {
  return SOURCES_OF_ROUTES.find(([start]) => path.startsWith(start))?.[1] ?? "resources";
}
