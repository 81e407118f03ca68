import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import Negotiator from "negotiator";
import { toFailure } from "../../base/failure.ts";
import type { Log } from "../../base/log.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { EXECUTION_TIMEOUT } from "../../pulse/actions/executions.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { PushOptions } from "../push.ts";
import { deliveryOf, refuse, relay } from "./exchange.ts";
import { allowOrigin, answerPreflight, Gate, type GateOptions, SEND_THE_SECRET } from "./gate.ts";
import { Intake } from "./intake.ts";
import { RefusalLog } from "./refusal-log.ts";
import { routerOf } from "./router.ts";

const METHODS = ["GET", "POST", "DELETE"];
const NOTHING_HERE = `Nothing is here. MCP is served at /mcp, over Streamable HTTP and not the older SSE transport, with no OAuth. ${SEND_THE_SECRET}`;
export const MAX_CONNECTIONS = 8192;
const TIMEOUTS = {
  requestTimeout: MINUTE,
  // This is longer than proxies keep an idle connection, so that no proxy sends a write on one that is closing.
  keepAliveTimeout: 2 * MINUTE,
};
/** A connection on which nothing has moved for this long is cut. */
const STALL = 30 * MINUTE;
/** How long clients get to read their last answers when the server stops. */
const FAREWELL = 2 * SECOND;

export interface HttpOptions extends GateOptions, PushOptions {
  host: string;
  port: number;
  log: Log;
}

export interface HttpServer {
  address: AddressInfo;
  /** Takes no more requests, and settles when those in flight are answered and every write has ended. */
  stop(): Promise<void>;
}

export async function serveHttp(runtime: Runtime, options: HttpOptions): Promise<HttpServer> {
  const gate = new Gate(options);
  const intake = new Intake(runtime.questionMemory);
  const refusals = new RefusalLog(options.log, runtime.clock);
  const router = routerOf(runtime, options);
  const inFlight = new Set<Promise<void>>();
  const stopping = (): Response | undefined =>
    server.listening ? undefined : refuse(503, "pulse-mcp is stopping. Nothing was done.", { connection: "close" });

  /** Returns the answer to a request that does not get as far as MCP. */
  const answerAtGate = (incoming: IncomingMessage, response: ServerResponse): Response | undefined => {
    const { method = "", url = "" } = incoming;
    const path = url.replace(/\?.*/s, "").replace(/\/$/, "");
    // The health check comes before the gate, because a probe has no secret and may use any host name. The answer
    // reveals nothing.
    if (path === "/healthz") return stopping() ?? Response.json({ status: "ok" });
    const wrongName = gate.checkNames(incoming);
    if (wrongName) return wrongName;
    allowOrigin(incoming, response);
    const preflight = answerPreflight(incoming, METHODS);
    if (preflight) return preflight;
    // This comes before the secret. After a 401, clients look for OAuth under /.well-known/ and at /register, and
    // another 401 there would make them believe in it.
    if (path !== "/mcp") return refuse(404, NOTHING_HERE);
    const wrongSecret = gate.checkSecret(incoming);
    if (wrongSecret) return wrongSecret;
    return METHODS.includes(method) ? undefined : refuse(405, "Method not allowed.", { allow: METHODS.join(", ") });
  };

  const serve = async (incoming: IncomingMessage, response: ServerResponse, ended: AbortSignal): Promise<void> => {
    const delivered = deliveryOf(response);
    const send = (answer: Response): Promise<void> => {
      refusals.noteAnswer(incoming, answer.status);
      return relay(answer, { response, ended });
    };
    const early = answerAtGate(incoming, response);
    if (early) return send(early);
    const body = await intake.read(incoming, ended);
    if (body instanceof Response) return send(body);
    const { authorization: _secret, ...headers } = incoming.headers as Record<string, string>;
    headers.accept = spellOutAccept(headers.accept);
    const request = new Request("http://localhost/mcp", { method: incoming.method, headers, signal: ended });
    const answering = Promise.resolve(stopping() ?? router.answer({ request, body, response, ended, delivered })).then(
      send,
    );
    inFlight.add(answering);
    await answering.finally(() => inFlight.delete(answering));
  };

  const server = createServer(TIMEOUTS, (incoming, response) => {
    const ending = new AbortController();
    response.on("close", () => ending.abort("The response has ended."));
    serve(incoming, response, ending.signal).catch((error) => {
      if (response.headersSent) return void response.destroy();
      return relay(refuse(500, toFailure(error).message), { response, ended: ending.signal });
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.on("drop", (peer) =>
    refusals.note(`a connection from ${peer?.remoteAddress}`, `${MAX_CONNECTIONS} connections are open already`),
  );
  server.on("connection", (socket) => refusals.watch(socket));
  server.timeout = STALL;
  await once(server.listen(options.port, options.host), "listening");

  return {
    address: server.address() as AddressInfo,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      router.close();
      // A call whose client has gone is no longer in flight, but its write may still be on its way to Pulse.
      const finished = Promise.allSettled(inFlight).then(() => runtime.pulse.writes.finished());
      await runtime.clock.within(finished, EXECUTION_TIMEOUT);
      await new Promise(setImmediate);
      server.closeIdleConnections();
      await runtime.clock.within(closed, FAREWELL);
    },
  };
}

const SERVED_TYPES = ["application/json", "text/event-stream"];

/**
 * Rewrites an Accept header as the list of MCP's media types that it allows. The SDKs look for those by name, and would
 * refuse a wildcard. A request with no such header accepts anything.
 */
export function spellOutAccept(header: string | undefined): string {
  const negotiator = new Negotiator({ headers: { accept: header || "*/*" } });
  return SERVED_TYPES.filter((type) => negotiator.mediaType([`${type};charset=utf-8`])).join(", ");
}
