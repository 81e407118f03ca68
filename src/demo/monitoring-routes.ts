import type { DemoResource } from "./homelab.ts";
import { history, hostCharts, storageCharts, workloadCharts } from "./metric-history.ts";
import { allows, paged } from "./paged.ts";
import { type DemoRoute, route } from "./route.ts";
import { hoursAgo, placeOf, rowOf } from "./rows.ts";
import type { World } from "./world.ts";

const SCOPE = "monitoring:read";

export const monitoringRoutes: DemoRoute[] = [
  route("GET /api/resources", SCOPE, ({ world, query }) => {
    const text = query.get("q")?.toLowerCase() ?? "";
    const matching = world.resources.filter(
      ({ name, type }) => name.toLowerCase().includes(text) && allows(query, "type", type),
    );
    return paged(matching, query, 100, rowOf);
  }),
  route("GET /api/resources/{id}", SCOPE, ({ world, id }) => {
    const resource = world.resources.find((each) => each.id === id);
    return resource ? [200, rowOf(resource)] : [404, "No such resource"];
  }),
  route("GET /api/metrics-store/history", SCOPE, history),
  route("GET /api/charts/workloads", SCOPE, workloadCharts),
  route("GET /api/charts/infrastructure", SCOPE, hostCharts),
  route("GET /api/storage-charts", SCOPE, storageCharts),
  route("GET /api/runtime/inventory-sources", SCOPE, ({ world }) => {
    const silent = polled(world).filter(({ silentFor, type }) => silentFor && type !== "pbs");
    return [
      200,
      { sources: silent.map((node) => ({ type: "pve", name: placeOf(node).instance, state: "unreachable" })) },
    ];
  }),
  route("GET /api/monitoring/scheduler/health", SCOPE, ({ world }) => {
    const instances = polled(world).map((source) => {
      const { silentFor = 0, type, name } = source;
      const lastError = silentFor
        ? { message: 'Get "https://192.0.2.12:8006/api2/json/nodes": no route to host' }
        : undefined;
      const pollStatus = { lastSuccess: hoursAgo(silentFor / 60), consecutiveFailures: silentFor, lastError };
      return { type: type === "pbs" ? type : "pve", instance: placeOf(source).instance ?? name, pollStatus };
    });
    return [200, { instances }];
  }),
];

function polled(world: World): DemoResource[] {
  return world.resources.filter(
    (resource) => resource.type === "pbs" || (!resource.parent && placeOf(resource).instance),
  );
}
