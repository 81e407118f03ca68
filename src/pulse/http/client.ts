import type { Dispatcher } from "undici";
import { type Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { secretsIn } from "../../base/secrets.ts";
import { sleep } from "../../base/time.ts";
import { VERSION } from "../../base/version.ts";
import { SURFACE_ID } from "../manifest/surface.ts";
import type { Connection } from "./connection.ts";
import { createDispatcher } from "./dispatcher.ts";
import { Collector, exchange, headerOf, type Receiver, type ResponseHead } from "./exchange.ts";
import { type Attempt, networkFailure } from "./network-failure.ts";
import { proxyFor } from "./proxy.ts";
import { followRedirect, isRedirect } from "./redirect.ts";
import { type Reply, readResponse, webPage } from "./response.ts";

export interface PulseRequest {
  method: string;
  /** The route below the base URL, already escaped, with its query. */
  path: string;
  body?: JsonObject | undefined;
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** In milliseconds, in place of `--timeout`. */
  timeout?: number;
  onSent?(): void;
}

interface Route {
  origin: string;
  proxied: boolean;
  dispatcher: Promise<Dispatcher>;
}

const READ_RETRY_DELAYS = [100, 400];
const MAX_REDIRECTS = 3;

/** Talks to Pulse. A read may be retried and redirected; a write leaves at most once. */
export class PulseClient {
  /** Hears of every call that found Pulse down. */
  onOutage: () => void = () => {};
  lastFailure: { at: number; failure: Failure } | undefined;
  private readonly routes = new RecentMap<Route>(8);
  private readonly headers: Record<string, string>;

  constructor(readonly connection: Connection) {
    this.headers = {
      "user-agent": `pulse-mcp/${VERSION}`,
      accept: "application/json",
      "accept-encoding": "gzip",
      "x-pulse-agent-surface": SURFACE_ID,
      ...connection.headers,
      ...(connection.token && { "x-api-token": connection.token }),
    };
  }

  /** Reads a route that answers with an object. */
  async get(path: string, options: CallOptions = {}): Promise<JsonObject> {
    return asObject((await this.read({ method: "GET", path }, options)).value);
  }

  async read(request: PulseRequest, options: CallOptions = {}): Promise<Reply> {
    const timeout = options.timeout ?? this.connection.timeout;
    const deadline = Date.now() + timeout;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.send(request, false, attempt ? { ...options, timeout: deadline - Date.now() } : options);
      } catch (error) {
        const failure = toFailure(error);
        const delay = READ_RETRY_DELAYS[attempt] ?? Infinity;
        if (!isPassing(failure) || Date.now() + 2 * delay > deadline) throw this.noted(failure);
        await sleep(delay, options.signal);
      }
    }
  }

  /** `signal` only keeps a write from leaving. Once it has left, its answer is awaited. */
  async write(request: PulseRequest, options: CallOptions = {}): Promise<Reply> {
    try {
      return await this.send(request, true, options);
    } catch (error) {
      throw this.noted(toFailure(error));
    }
  }

  /** One try, for callers with a retry loop of their own. */
  async send(request: PulseRequest, write: boolean, options: CallOptions): Promise<Reply> {
    const timed = {
      signal: options.signal,
      onSent: options.onSent,
      timeout: options.timeout ?? this.connection.timeout,
    };
    const collector = await this.follow(request, this.headers, write, timed, () => undefined);
    // Pulse may quote a password that it was given back in its error.
    const secrets = this.connection.secrets.concat(secretsIn(request.body));
    return readResponse(collector.response as ResponseHead, collector.body(), write, {
      token: this.connection.token,
      secrets,
    });
  }

  /** Feeds an event stream to `receiver` until it ends. */
  async stream(path: string, receiver: Receiver, signal: AbortSignal): Promise<void> {
    const headers = { ...this.headers, accept: "text/event-stream", "accept-encoding": "identity" };
    const divert = (head: ResponseHead): Receiver | undefined => {
      if (head.status >= 300) return undefined;
      if (/^text\/event-stream/i.test(headerOf(head, "content-type") ?? "")) return receiver;
      throw webPage(false);
    };
    const collector = await this.follow({ method: "GET", path }, headers, false, { signal }, divert);
    if (collector.response) readResponse(collector.response, collector.body(), false, this.connection);
  }

  private async follow(
    { method, path, body }: PulseRequest,
    headers: Record<string, string>,
    write: boolean,
    { signal, timeout, onSent }: CallOptions,
    divert: (head: ResponseHead) => Receiver | undefined,
  ): Promise<Collector> {
    let { baseUrl } = this.connection;
    for (let redirects = 0; ; redirects++) {
      const { origin, proxied, dispatcher } = this.routeTo(baseUrl);
      const attempt: Attempt = { baseUrl, proxied, write, phase: "connecting", timeout };
      const collector = new Collector();
      let receiver: Receiver = collector;
      const request = {
        origin,
        // Joined as text: a URL parser would collapse escaped dots.
        path: baseUrl.slice(origin.length) + path,
        method,
        headers: body ? { ...headers, "content-type": "application/json" } : headers,
        body: body ? stringifyJson(body) : null,
        idempotent: !write,
      };
      const forward: Receiver = {
        head(head, flow) {
          attempt.phase = "receiving";
          receiver = divert(head) ?? collector;
          receiver.head(head, flow);
        },
        data: (chunk) => receiver.data(chunk),
      };
      const sending = (): boolean => {
        attempt.phase = "sent";
        onSent?.();
        return !write;
      };
      try {
        await exchange(await dispatcher, request, forward, { signal, timeout, sending });
      } catch (error) {
        throw networkFailure(error, attempt);
      }
      if (!collector.response || !isRedirect(collector.response)) return collector;
      baseUrl = followRedirect(
        collector.response,
        baseUrl,
        path,
        !write && method === "GET" && redirects < MAX_REDIRECTS,
      );
    }
  }

  private routeTo(baseUrl: string): Route {
    let route = this.routes.get(baseUrl);
    if (!route) {
      const url = new URL(baseUrl);
      const proxy = proxyFor(url, this.connection.proxy);
      route = {
        origin: url.origin,
        proxied: proxy !== undefined,
        dispatcher: createDispatcher(url, proxy, this.connection.tls),
      };
      this.routes.set(baseUrl, route);
    }
    return route;
  }

  private noted(failure: Failure): Failure {
    // A record that is missing or in the wrong state says nothing about the connection.
    const aboutRecord = [400, 404, 409].includes(failure.info.status ?? 0);
    if (failure.code !== "cancelled" && !aboutRecord) this.lastFailure = { at: Date.now(), failure };
    if (isPassing(failure)) this.onOutage();
    return failure;
  }
}

function isPassing({ code, info }: Failure): boolean {
  if (code === "pulse_unreachable") return info.details?.stage !== "tls";
  if (code === "unexpected_response") return info.cause !== undefined;
  return [502, 503, 504].includes(info.status ?? 0);
}
