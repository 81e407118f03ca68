import type { JsonObject } from "../base/json.ts";
import type { World } from "./world.ts";

export interface DemoRequest {
  world: World;
  /** The `{…}` of the route, unescaped. */
  id: string;
  query: URLSearchParams;
  body: JsonObject;
}

/** A string is sent as plain text, as many of Pulse's errors are. */
export type DemoResponse = [status: number, body?: unknown];

export interface DemoRoute {
  /** The method and the path. */
  route: string;
  scope: string;
  handle(request: DemoRequest): DemoResponse | Promise<DemoResponse>;
}

export function route(route: string, scope: string, handle: DemoRoute["handle"]): DemoRoute {
  return { route, scope, handle };
}

export function refuse(status: number, error: string, message: string): DemoResponse {
  return [status, { error, message }];
}
