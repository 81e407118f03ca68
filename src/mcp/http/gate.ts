import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { refuse } from "./exchange.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export interface GateOptions {
  secret: string;
  /** As a URL spells them. */
  allowedHosts: string[];
}

/** Gives the function that has a refusal for every request that may not come in. */
export function gateOf({ secret, allowedHosts }: GateOptions): (request: IncomingMessage) => Response | undefined {
  const expected = digestOf(secret);
  return ({ headers: { host = "", origin, authorization = "" }, socket }) => {
    // A page that rebinds a name to this address still sends its own name.
    const own = socket.localAddress?.replace(/^::ffff:/, "");
    const names = [...LOOPBACK, ...allowedHosts, own, `[${own}]`];
    const isOwn = (url: string): boolean => URL.canParse(url) && names.includes(new URL(url).hostname);
    const remedy = "If it is this server's own, add its name to --http-allowed-hosts.";
    if (!isOwn(`http://${host}`)) return refuse(403, `That Host is not allowed. ${remedy}`);
    if (origin !== undefined && !isOwn(origin)) return refuse(403, `That Origin is not allowed. ${remedy}`);
    const [, given = ""] = /^bearer +(\S+)$/i.exec(authorization) ?? [];
    if (timingSafeEqual(digestOf(given), expected)) return undefined;
    return refuse(401, "Send pulse-mcp's own secret, not Pulse's token, as Authorization: Bearer SECRET.", {
      "www-authenticate": 'Bearer realm="pulse-mcp"',
    });
  };
}

/** Digests are all of one length, so comparing them shows nothing of the secret's. */
function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
