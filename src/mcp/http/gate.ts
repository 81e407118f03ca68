import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { refuse } from "./exchange.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
export const SEND_THE_SECRET = "Send pulse-mcp's own secret, not Pulse's token, as Authorization: Bearer SECRET.";

export interface GateOptions {
  secret: string;
  /** Host names as a URL spells them: in lower case, and with brackets around an IPv6 address. */
  allowedHosts: string[];
}

/** Decides who gets in. Each check returns the response that refuses a request, or `undefined` if it may pass. */
export class Gate {
  private readonly expected: Buffer;
  private readonly allowedHosts: string[];

  constructor({ secret, allowedHosts }: GateOptions) {
    this.expected = digestOf(secret);
    this.allowedHosts = allowedHosts;
  }

  /** This guards against DNS rebinding: a web page that points its own name at this address still sends that name. */
  checkNames({ headers: { host = "", origin }, socket }: IncomingMessage): Response | undefined {
    const own = socket.localAddress?.replace(/^::ffff:/, "");
    const names = [...LOOPBACK, ...this.allowedHosts, own, `[${own}]`];
    const isOwn = (url: string): boolean => URL.canParse(url) && names.includes(new URL(url).hostname);
    const remedy = "If it is this server's own, add its name to --http-allowed-hosts.";
    if (!isOwn(`http://${host}`)) return refuse(403, `That Host is not allowed. ${remedy}`);
    if (origin !== undefined && !isOwn(origin)) return refuse(403, `That Origin is not allowed. ${remedy}`);
    return undefined;
  }

  checkSecret({ headers: { authorization = "" } }: IncomingMessage): Response | undefined {
    const [, given = ""] = /^bearer +(\S+)$/i.exec(authorization) ?? [];
    if (timingSafeEqual(digestOf(given), this.expected)) return undefined;
    return refuse(401, SEND_THE_SECRET, { "www-authenticate": 'Bearer realm="pulse-mcp"' });
  }
}

/** Digests all have the same length, so comparing them does not reveal the length of the secret. */
function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

// The rest is what a browser needs before it lets a page use this server. Use it only once the origin is allowed.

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
