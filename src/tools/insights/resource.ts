import { asNumber, asObject, asText, asTexts, type JsonObject } from "../../base/json.ts";

export const LOCAL_ONLY_NOTE = "Pulse marks this resource local-only, so its details are withheld.";

/** What the insight tools know of a resource. Pulse's own record never gets past `toResource`. */
export interface Resource {
  id: string;
  name: string;
  type: string;
  status: string;
  localOnly: boolean;
  parentId: string | undefined;
  /** Percentages. All are `undefined` for a local-only resource. */
  usage: { cpu: number | undefined; memory: number | undefined; disk: number | undefined };
  lastSeen: string | undefined;
  /** For asking Pulse and matching its ids. These are platform ids, and never go into a result. */
  internal: { metricsTarget: JsonObject | undefined; aliases: string[] };
}

export function toResource(row: JsonObject): Resource {
  const localOnly = asObject(asObject(row.policy).routing).scope === "local-only";
  const detail = localOnly ? {} : row;
  const metrics = asObject(detail.metrics);
  const percent = (name: string): number | undefined => round(asNumber(asObject(metrics[name]).percent));
  const { resourceType, resourceId } = asObject(row.metricsTarget);
  return {
    id: String(row.id),
    name: asText(row.name) ?? String(row.id),
    type: asText(row.type) ?? "unknown",
    status: asText(row.status) ?? "unknown",
    localOnly,
    parentId: asText(detail.parentId),
    usage: { cpu: percent("cpu"), memory: percent("memory"), disk: percent("disk") },
    lastSeen: asText(detail.lastSeen),
    internal: {
      metricsTarget: resourceId && !localOnly ? { resourceType, resourceId } : undefined,
      aliases: asTexts([asObject(row.canonicalIdentity).aliases, resourceId].flat()),
    },
  };
}

/** All that may be shown of any resource. */
export function identityOf({ id, name, type, status }: Resource): JsonObject {
  return { id, name, type, status };
}

export function usageOf({ usage }: Resource): JsonObject {
  return { cpuPercent: usage.cpu, memoryPercent: usage.memory, diskPercent: usage.disk };
}

export function round(value: number | undefined, decimals = 1): number | undefined {
  return value === undefined ? undefined : Number(value.toFixed(decimals));
}
