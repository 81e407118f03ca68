import type { JsonObject } from "../base/json.ts";
import type { Needed } from "../pulse/manifest/scopes.ts";
import type { Generation } from "./manifest.ts";
import type { World } from "./world.ts";

export interface DemoRequest {
  world: World;
  token: string;
  /** The `{…}` of the route, unescaped. */
  id: string;
  query: URLSearchParams;
  body: JsonObject;
}

/** A string is sent as plain text, as many of Pulse's errors are. */
export type DemoResponse = [status: number, body?: unknown, contentType?: string];

export interface DemoRoute {
  /** The method and the path. */
  route: string;
  scope: Needed;
  /** Set if only this generation of Pulse has the route. */
  generation?: Generation;
  handle(request: DemoRequest): DemoResponse | Promise<DemoResponse>;
}

export function route(route: string, scope: Needed, handle: DemoRoute["handle"]): DemoRoute {
  return { route, scope, handle };
}

export function onlyIn(generation: Generation, routes: DemoRoute[]): DemoRoute[] {
  return routes.map((each) => ({ ...each, generation }));
}

export function refuse(status: number, error: string, message: string): DemoResponse {
  return [status, { error, message }];
}
