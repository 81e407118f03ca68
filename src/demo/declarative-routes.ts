import { isDeepStrictEqual } from "node:util";
import { asObject, asObjects, type JsonObject } from "../base/json.ts";
import { digest } from "./homelab.ts";
import { type DemoRequest, type DemoRoute, onlyIn, refuse, route } from "./route.ts";
import type { World } from "./world.ts";

const PATH = "/api/config/declarative";
const HEADER = { apiVersion: "pulse.monitoring/v1", kind: "MonitoringConfig" };
const PRESERVED = { secretRef: "preserved" };

export const declarativeRoutes: DemoRoute[] = onlyIn("6.9", [
  route(`GET ${PATH}`, "settings:read", ({ world: { declared }, query }) => {
    const webhooks = declared.webhooks.map((webhook) => ({ ...webhook, url: PRESERVED }));
    const document = { ...HEADER, availabilityTargets: declared.availabilityTargets, notifications: { webhooks } };
    if (query.get("format") !== "yaml") return [200, document];
    // Any JSON value is valid YAML.
    const lines = Object.entries(document).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    return [200, lines.join("\n"), "application/yaml; charset=utf-8"];
  }),
  route(`POST ${PATH}/plan`, "settings:read", (request) => [200, { ...HEADER, ...compare(request).plan }]),
  route(`POST ${PATH}/apply`, "settings:write", (request) => {
    const { planHash, confirm } = request.body;
    const { plan, next } = compare(request);
    if (!planHash && !confirm)
      return refuse(400, "declarative_config_confirmation_required", "Give planHash, or set confirm.");
    if (planHash && planHash !== plan.planHash)
      return refuse(409, "declarative_config_plan_drift", "The configuration has changed since the plan.");
    request.world.declared = next;
    return [200, { applied: plan.changes.length > 0, ...plan }];
  }),
]);

interface Comparison {
  plan: { planHash: string; summary: JsonObject; changes: JsonObject[] };
  next: World["declared"];
}

function compare({ world: { declared }, body }: DemoRequest): Comparison {
  const { availabilityTargets, notifications } = asObject(body.document);
  const changes: JsonObject[] = [];
  const merge = (domain: keyof World["declared"], given: unknown): JsonObject[] => {
    const next = new Map(declared[domain].map((item) => [item.id, item]));
    const wanted = asObjects(given);
    for (const item of wanted) {
      const stored = next.get(item.id);
      const whole = isDeepStrictEqual(item.url, PRESERVED) ? { ...item, url: stored?.url } : item;
      if (!isDeepStrictEqual(stored, whole))
        changes.push({ domain, action: stored ? "update" : "create", key: item.id });
      next.set(item.id, whole);
    }
    const leftOut = [...next.keys()].filter((id) => !wanted.some((item) => item.id === id));
    for (const key of given && body.prune ? leftOut : []) {
      changes.push({ domain, action: "delete", key });
      next.delete(key);
    }
    return [...next.values()];
  };
  const next = {
    availabilityTargets: merge("availabilityTargets", availabilityTargets),
    webhooks: merge("webhooks", asObject(notifications).webhooks),
  };
  const count = (wanted: string): number => changes.filter(({ action }) => action === wanted).length;
  const summary = { creates: count("create"), updates: count("update"), deletes: count("delete") };
  return { plan: { planHash: digest(JSON.stringify([declared, next])), summary, changes }, next };
}
