import { asObject } from "../base/json.ts";
import { DAY, HOUR, MINUTE, parseDuration, SECOND } from "../base/time.ts";
import { type DemoResource, STOPPED_HOURS_AGO } from "./homelab.ts";
import { withSpells } from "./incidents.ts";
import { type DemoRequest, type DemoResponse, refuse } from "./route.ts";
import { placeOf } from "./rows.ts";

const LEAK_DAYS = 5;

/** Pulse keeps a longer range in coarser steps, and its last point is then older. */
function tierOf(length: number): { step: number; lag: number } {
  if (length <= 2 * HOUR) return { step: 10 * SECOND, lag: 0 };
  if (length <= DAY) return { step: MINUTE, lag: 10 * MINUTE };
  return length <= 7 * DAY ? { step: HOUR, lag: 2 * HOUR } : { step: DAY, lag: DAY };
}

export function history({ world, query }: DemoRequest): DemoResponse {
  const [resourceType, resourceId, range] = ["resourceType", "resourceId", "range"].map((name) => query.get(name));
  if (!resourceType || !resourceId) return [400, "Give resourceType and resourceId"];
  if (/^(pod|k8s-)/.test(resourceType)) return [400, "Unsupported resourceType"];
  const length = parseDuration(range ?? "") ?? DAY;
  if (length > 365 * DAY && world.generation === "6.9") return [400, "The range is too long"];
  if (length > 7 * DAY && world.generation === "6.3")
    return refuse(402, "license_required", "History beyond 7 days needs a licence.");
  const resource = world.resources.find(({ sourceId }) => sourceId === resourceId);
  const end = Date.now();
  const ages = agesOf(resource, length, query);
  const head = { start: end - length, end, range, resourceId, resourceType };
  // With no history, Pulse makes up one point.
  if (resource && ages.length === 0)
    return [200, { ...head, source: "live", metrics: { cpu: [{ timestamp: end, value: 0, min: 0, max: 0 }] } }];
  const series = Object.entries(usageOf(resource)).map(([metric, level]) => [
    resourceType === "storage" ? "usage" : metric,
    ages.map((age) => {
      const usual = levelAt(resource, metric, level, age);
      const spells = resource?.spells?.filter((spell) => spell.metric === metric) ?? [];
      const { value, max } = withSpells(usual, spells, age, length / countOf(length, query));
      return { timestamp: end - age, value, min: Math.min(usual, value), max };
    }),
  ]);
  return [200, { ...head, source: "store", metrics: Object.fromEntries(series) }];
}

function usageOf(resource: DemoResource | undefined): DemoResource["usage"] {
  return { ...resource?.usageBeforeStop, ...resource?.usage };
}

function levelAt(resource: DemoResource | undefined, metric: string, level: number, age: number): number {
  if (metric === "memory" && resource?.leak) return level - resource.leak * Math.min(LEAK_DAYS, age / DAY);
  const gained = resource?.gainedIn?.(age / DAY);
  return Math.max(0, gained === undefined ? valueAt(metric, level, resource?.growth, age) : level - gained);
}

export function storageCharts({ world, query }: DemoRequest): DemoResponse {
  const length = Number(query.get("range") ?? 60) * MINUTE;
  const node = world.resources.find(({ id }) => id === query.get("node"));
  const everyHour = new URLSearchParams({ maxPoints: `${7 * 24}` });
  const pools = world.resources
    .filter(({ type, parent }) => type === "storage" && (!node || parent === node))
    .map((resource) => [resource.sourceId, { name: resource.name, usage: diskChart(resource, length, everyHour) }]);
  return [200, { pools: Object.fromEntries(pools), disks: {} }];
}

export function hostCharts({ world, query }: DemoRequest): DemoResponse {
  const length = parseDuration(query.get("range") ?? "") ?? HOUR;
  const hosts = world.resources
    .filter(({ type, usage }) => type === "agent" && usage.disk !== undefined)
    .map((resource) => [resource.sourceId, { disk: diskChart(resource, length, query) }]);
  return [200, { agentData: Object.fromEntries(hosts), nodeData: {}, dockerHostData: {} }];
}

function diskChart(resource: DemoResource, length: number, query: URLSearchParams): object[] {
  return agesOf(resource, length, query).map((age) => ({
    timestamp: Date.now() - age,
    value: levelAt(resource, "disk", resource.usage.disk ?? 0, age),
  }));
}

function valueAt(metric: string, level: number, growth: number | undefined, age: number): number {
  // A store gains backups through the day, and a prune takes most of that away again.
  if (growth !== undefined) return level - (growth * age) / DAY - (4 * (age % DAY)) / DAY;
  const calmer = metric === "cpu" && level > 90 && age > HOUR / 3;
  return (calmer ? level / 3 : level) * (1 - 0.02 * Math.abs(Math.sin(age / 100_000)));
}

export function workloadCharts({ world, query }: DemoRequest): DemoResponse {
  const length = parseDuration(query.get("range") ?? "") ?? HOUR;
  const asked = query.get("node");
  const host = asked && world.resources.find(({ row }) => asObject(row?.proxmox).sourceId === asked);
  const entries = world.resources
    .filter(({ type, parent }) => /^vm$|container$/.test(type) && (!host || parent === host))
    .map((resource) => {
      const { instance, node, vmid } = placeOf(resource);
      const points = (metric: "cpu" | "memory" | "disk"): object[] =>
        agesOf(resource, length, query).map((age) => {
          const usual = levelAt(resource, metric, usageOf(resource)[metric] ?? 0, age);
          const spells = resource.spells?.filter((spell) => spell.metric === metric) ?? [];
          // A chart is thinned by dropping points, so each one is of a single step.
          return { timestamp: Date.now() - age, value: withSpells(usual, spells, age, tierOf(length).step).value };
        });
      const metrics = (["cpu", "memory", "disk"] as const).filter(
        (metric) => metric === "cpu" || metric in usageOf(resource),
      );
      const series = Object.fromEntries(metrics.map((metric) => [metric, points(metric)]));
      return [vmid ? `${instance}:${node}:${vmid}` : resource.id, series];
    });
  return [200, { data: Object.fromEntries(entries), dockerData: {}, timestamp: Date.now() }];
}

function countOf(length: number, query: URLSearchParams): number {
  return Math.min(Number(query.get("maxPoints") ?? 60), Math.ceil(length / tierOf(length).step));
}

function agesOf(resource: DemoResource | undefined, length: number, query: URLSearchParams): number[] {
  const count = countOf(length, query);
  const silence = (resource?.silentFor ?? resource?.parent?.silentFor ?? 0) * MINUTE;
  const stopped = resource?.usageBeforeStop && resource.status === "offline" ? STOPPED_HOURS_AGO * HOUR : 0;
  const newest = Math.max(silence, stopped, tierOf(length).lag);
  return Array.from({ length: count }, (_, index) => ((count - 1 - index) * length) / count).filter(
    (age) => age >= newest && age < (resource?.historyHours ?? 90 * 24) * HOUR,
  );
}
