import type { JsonObject } from "../../base/json.ts";
import type { Inventory } from "./inventory.ts";
import type { MonitoringApi } from "./monitoring-api.ts";

export interface Sources {
  api: MonitoringApi;
  inventory: Inventory;
}

/** What is particular to one insight tool. */
export interface Insight {
  name: string;
  description: string;
  /** The capability without which Pulse would not offer this data to the adapter. */
  buildsOn: string;
  inputSchema: JsonObject;
  answer(args: JsonObject, signal: AbortSignal): Promise<JsonObject>;
}

export const RESOURCE_ARGUMENT = { type: "string", minLength: 1, description: "A resource's id or name." };

export function countBy<Row>(rows: Row[], keyOf: (row: Row) => string): Record<string, number> {
  const counts = new Map<string, number>();
  for (const row of rows) counts.set(keyOf(row), (counts.get(keyOf(row)) ?? 0) + 1);
  return Object.fromEntries(counts);
}

/** The position of `value` in `order`; what is not in it comes last. */
export function rankIn(order: string[], value: unknown): number {
  return (order.indexOf(String(value)) + order.length + 1) % (order.length + 1);
}

export function objectSchema(properties: JsonObject, required: string[] = []): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}
