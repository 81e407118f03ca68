import type { IncomingMessage, ServerResponse } from "node:http";
import { constants, gzipSync } from "node:zlib";
import { asObject, parseJson } from "../base/json.ts";
import { MANIFEST_PATH } from "../pulse/manifest/manifest.ts";
import { allowsScope } from "../pulse/manifest/scopes.ts";
import { actionRoutes } from "./action-routes.ts";
import { alertRoutes } from "./alert-routes.ts";
import { backupRoutes } from "./backup-routes.ts";
import { changeRoutes } from "./change-routes.ts";
import { contextRoutes } from "./context-routes.ts";
import { declarativeRoutes } from "./declarative-routes.ts";
import { findingRoutes } from "./finding-routes.ts";
import { monitoringRoutes } from "./monitoring-routes.ts";
import { nodeRoutes } from "./node-routes.ts";
import { operatorStateRoutes } from "./operator-state-routes.ts";
import { type DemoResponse, route } from "./route.ts";
import { settingsRoutes } from "./settings-routes.ts";
import { now, type World } from "./world.ts";

const GZIP_FROM_BYTES = 4096;
const STREAM = route("GET /api/agent/events", "monitoring:read", () => [200]);
const ROUTES = [
  STREAM,
  ...contextRoutes,
  ...operatorStateRoutes,
  ...findingRoutes,
  ...nodeRoutes,
  ...actionRoutes,
  ...alertRoutes,
  ...changeRoutes,
  ...settingsRoutes,
  ...declarativeRoutes,
  ...monitoringRoutes,
  ...backupRoutes,
].map((entry) => ({
  ...entry,
  pattern: new RegExp(`^${entry.route.replace("{id}", "([^/]+)")}$`),
}));

/** Answers one request as Pulse would. `body` is the request's text. */
export async function simulate(
  world: World,
  request: IncomingMessage,
  body: string,
  response: ServerResponse,
): Promise<void> {
  const [path = "", search] = (request.url ?? "").split("?");
  const token = request.headers["x-api-token"];
  const scopes = world.tokens.get(String(token));
  const send = (answer: DemoResponse): void => respond(request, response, answer);
  if (!path.startsWith("/api/"))
    return void response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html><title>Pulse</title>");
  if (path === MANIFEST_PATH) {
    response.setHeader("cache-control", `max-age=${world.manifestMaxAge}`);
    return send([200, world.manifest]);
  }
  if (path === "/api/version") return send([200, { version: `${world.generation}.0-demo` }]);
  if (path === "/api/health") return send([200, { status: "healthy", uptime: world.uptime }]);
  if (path === "/api/security/status")
    return send([200, { detailLevel: scopes ? "authenticated" : "public", requiresAuth: true, tokenScopes: scopes }]);
  if (!scopes) return send([401, token ? "That token is not valid" : { error: "Authentication required" }]);
  if (path === "/api/license/runtime-capabilities")
    return send([200, { capabilities: world.licensedFor, hosted_mode: false }]);

  const asked = `${request.method} ${path}`;
  const match = ROUTES.find(
    ({ pattern, generation = world.generation }) => generation === world.generation && pattern.test(asked),
  );
  if (!match) return send([404, "404 page not found"]);
  if (!allowsScope(scopes, match.scope))
    return send([403, { error: "missing_scope", requiredScope: [match.scope].flat()[0] }]);
  if (match.route === STREAM.route) return subscribe(world, response);
  const id = decodeURIComponent(match.pattern.exec(asked)?.[1] ?? "");
  send(
    await match.handle({
      world,
      token: String(token),
      id,
      query: new URLSearchParams(search),
      body: asObject(body && parseJson(body)),
    }),
  );
}

function subscribe(world: World, response: ServerResponse): void {
  world.subscribers.add(response);
  response.on("close", () => world.subscribers.delete(response));
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(
    `event: stream.connected\ndata: ${JSON.stringify({ kind: "stream.connected", id: 0, at: now() })}\n\n`,
  );
}

function respond(request: IncomingMessage, response: ServerResponse, [status, body, type]: DemoResponse): void {
  response.statusCode = status;
  if (body === undefined) return void response.end();
  const plain = typeof body === "string";
  const text = `${plain ? body : JSON.stringify(body)}\n`;
  const gzip = text.length >= GZIP_FROM_BYTES && request.headers["accept-encoding"]?.includes("gzip");
  response.setHeader("content-type", type ?? (plain ? "text/plain; charset=utf-8" : "application/json"));
  if (gzip) response.setHeader("content-encoding", "gzip");
  response.end(gzip ? gzipSync(text, { level: constants.Z_BEST_SPEED }) : text);
}
