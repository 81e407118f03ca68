import type { Dispatcher } from "undici";
import buildConnector from "undici/lib/core/connect.js";
import Pool from "undici/lib/dispatcher/pool.js";
import { Failure } from "../../base/failure.ts";
import type { TlsSettings } from "./connection.ts";

/** Requests beyond this many wait for a connection, within their own timeout. */
const MAX_CONNECTIONS = 128;

/** Makes the connection pool for one origin. The TLS and proxy code is loaded only when it is needed. */
export async function createDispatcher(url: URL, proxy: string | undefined, tls: TlsSettings): Promise<Dispatcher> {
  const { origin } = url;
  const secure = url.protocol === "https:";
  // Each request has one deadline of its own, in place of undici's.
  const limits = { connections: MAX_CONNECTIONS, headersTimeout: 0, bodyTimeout: 0 };
  if (!secure && !proxy) return new Pool(origin, limits);

  const { createContext, verifying } = await import("./tls.ts");
  // `verifying` checks the certificate in place of Node. Sessions are not resumed, since it would then see no
  // certificate.
  const requestTls = { secureContext: createContext(tls), rejectUnauthorized: false, maxCachedSessions: 0 };
  const pool = (target: string | URL, connect: buildConnector.connector): Dispatcher =>
    new Pool(target, { ...limits, connect: secure ? verifying(connect, tls) : connect });
  if (!proxy) return pool(origin, buildConnector(requestTls));

  if (!/^(https?|socks5h?):\/\/[^/]/i.test(proxy) || !URL.canParse(proxy)) {
    const message = `${secure ? "HTTPS_PROXY" : "HTTP_PROXY"} is not the address of an http, https, socks5 or socks5h proxy. Correct it, or add Pulse's host to NO_PROXY.`;
    throw new Failure("pulse_unreachable", message, { details: { stage: "proxy" } });
  }
  // undici's own SOCKS agent makes TLS connections that `verifying` would never see.
  if (/^socks/i.test(proxy)) return pool(origin, await throughSocks(new URL(proxy), buildConnector(requestTls)));

  const { default: ProxyAgent } = await import("undici/lib/dispatcher/proxy-agent.js");
  const { default: connect } = await import("undici/lib/api/api-connect.js");
  return new ProxyAgent({
    uri: proxy,
    // ProxyAgent needs `connect`. Only undici's index adds that method to pools, and the index is not imported.
    clientFactory: (target, options) => Object.assign(new Pool(target, options), { connect }),
    requestTls,
    proxyTls: { secureContext: requestTls.secureContext, rejectUnauthorized: true },
    // Most proxies allow CONNECT to port 443 only.
    proxyTunnel: secure,
    factory: (target, options) => pool(target, (options as { connect: buildConnector.connector }).connect),
  });
}

async function throughSocks(proxy: URL, startTls: buildConnector.connector): Promise<buildConnector.connector> {
  const { tunnel } = await import("./socks/index.ts");
  return (options, callback) => {
    const secure = options.protocol === "https:";
    tunnel(proxy, options.hostname, Number(options.port || (secure ? 443 : 80)))
      .then((httpSocket) => (secure ? startTls({ ...options, httpSocket }, callback) : callback(null, httpSocket)))
      .catch((error) => callback(error, null));
  };
}
