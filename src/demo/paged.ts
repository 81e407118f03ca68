import type { JsonObject } from "../base/json.ts";
import type { DemoResponse } from "./route.ts";

/** One page of `rows`, of at most `most`, as Pulse's monitoring routes give it. */
export function paged<Row>(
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

/** A filter that is not given allows everything. */
export function allows(query: URLSearchParams, name: string, value: unknown): boolean {
  return query.get(name)?.split(",").includes(String(value)) ?? true;
}
