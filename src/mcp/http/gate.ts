import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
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
