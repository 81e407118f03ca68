// What a browser needs before it lets a page use this server. Use these only once the gate has allowed the origin.
import type { IncomingMessage, ServerResponse } from "node:http";

const PREFLIGHT_LIFE_SECONDS = 600;

/** Lets the page that made a request read its answer, also if that is a refusal. */
export function allowOrigin({ headers: { origin } }: IncomingMessage, response: ServerResponse): void {
  response.setHeader("vary", "Origin");
  if (origin === undefined) return;
  response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-expose-headers", "Mcp-Session-Id, WWW-Authenticate, Retry-After");
}

/** Returns the answer to a preflight, or `undefined` for any other request. A preflight never carries the secret. */
export function answerPreflight({ method, headers }: IncomingMessage, methods: string[]): Response | undefined {
  if (method !== "OPTIONS" || !headers.origin || !headers["access-control-request-method"]) return undefined;
  return new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": methods.join(", "),
      // MCP's headers are an open set, and a wildcard would not cover Authorization.
      "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
      "access-control-max-age": String(PREFLIGHT_LIFE_SECONDS),
    },
  });
}
