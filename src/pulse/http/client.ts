import type { Dispatcher } from "undici";
import type { Clock } from "../../base/clock.ts";
import { type Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import { Listeners } from "../../base/listeners.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { Secrets } from "../../base/secrets.ts";
import { VERSION } from "../../base/version.ts";
import { SURFACE_ID } from "../manifest/surface-contract.ts";
import type { Connection } from "./connection.ts";
import { createDispatcher } from "./dispatcher.ts";
import { Collector, exchange, headerOf, type Receiver, type ResponseHead } from "./exchange.ts";
import { type Attempt, networkFailure } from "./network-failure.ts";
import { type Proof, provenFailure, provenReply } from "./proof.ts";
import { proxyFor } from "./proxy.ts";
import { followRedirect, isRedirect } from "./redirect.ts";
import { type Expected, type Reply, readResponse, webPage } from "./response.ts";

export interface PulseRequest {
  method: string;
  /** The route below the base URL, already escaped, with its query. */
  path: string;
  body?: JsonObject | undefined;
  /** The request asks for YAML, so such an answer is no proxy's. */
  asksForYaml?: boolean;
}

export interface WriteRequest extends PulseRequest {
  proof: Proof;
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** In milliseconds, in place of `--timeout`. */
  timeout?: number;
  onSent?(): void;
  /**
   * Leaves secrets in the answer, for a record that will be written back to Pulse. The caller must mask it before any
   * other use.
   */
  unmasked?: boolean;
}

interface NetworkPath {
  origin: string;
  proxied: boolean;
  dispatcher: Promise<Dispatcher>;
}

const READ_RETRY_DELAYS = [100, 400];

/** Talks to Pulse. A read may be retried and redirected; a write leaves at most once. */
export class PulseClient {
  /** Notified at every sign that the manifest or the scopes may have changed: an outage, or a new token. */
  readonly upsets = new Listeners();
  lastFailure: { at: number; failure: Failure } | undefined;
  private readonly networkPaths = new RecentMap<NetworkPath>(8);
  token: string | undefined;

  constructor(
    readonly connection: Connection,
    readonly clock: Clock,
  ) {
    this.token = connection.token;
  }

  /** Reads a route that answers with an object. */
  async get(path: string, options: CallOptions = {}): Promise<JsonObject> {
    return asObject((await this.read({ method: "GET", path }, options)).value);
  }

  async read(request: PulseRequest, options: CallOptions = {}): Promise<Reply> {
    const deadline = this.clock.monotonic() + (options.timeout ?? this.connection.timeout);
    const left = (): number => Math.round(deadline - this.clock.monotonic());
    for (let attempt = 0; ; attempt++) {
      const { token } = this;
      try {
        return await this.send(request, false, attempt ? { ...options, timeout: left() } : options);
      } catch (error) {
        const failure = toFailure(error);
        const delay = READ_RETRY_DELAYS[attempt] ?? Infinity;
        const mayWork = isPassing(failure) || (failure.info.status === 401 && token !== this.token);
        if (!mayWork || 2 * delay > left()) throw this.noted(failure);
        await this.clock.sleep(delay, options.signal);
      }
    }
  }

  /**
   * `signal` only keeps a write from leaving. Once it has left, it ends in Pulse's own answer, in a
   * refusal, or in `outcome_unknown`.
   */
  async write(request: WriteRequest, options: CallOptions = {}): Promise<Reply> {
    let left = false;
    const onSent = (): void => {
      left = true;
      options.onSent?.();
    };
    const reply = await this.send(request, true, { ...options, onSent }).catch((error) => {
      const failure = this.noted(toFailure(error));
      throw left ? provenFailure(failure, request.proof) : failure;
    });
    return provenReply(reply, request.proof);
  }

  /** One try, for callers with a retry loop of their own. */
  async send(request: PulseRequest, write: boolean, options: CallOptions): Promise<Reply> {
    const timed = { ...options, timeout: options.timeout ?? this.connection.timeout };
    const collector = await this.follow(request, {}, write, timed, () => undefined);
    const isGood = (collector.response?.status ?? 0) < 300;
    return this.replyOf(
      collector,
      options.unmasked && isGood ? new Secrets() : this.connection.secrets.with(request.body),
      { write, asksForYaml: request.asksForYaml },
    );
  }

  /** Feeds an event stream to `receiver` until it ends. */
  async stream(path: string, receiver: Receiver, signal: AbortSignal): Promise<void> {
    const headers = { accept: "text/event-stream", "accept-encoding": "identity" };
    const divert = (head: ResponseHead): Receiver | undefined => {
      if (head.status >= 300) return undefined;
      if (/^text\/event-stream/i.test(headerOf(head, "content-type") ?? "")) return receiver;
      throw webPage();
    };
    const collector = await this.follow({ method: "GET", path }, headers, false, { signal }, divert);
    if (collector.response) this.replyOf(collector, this.connection.secrets, { write: false });
  }

  /** Reads the token file again. Returns whether it had a new token. */
  renewToken(): boolean {
    const token = this.connection.rereadToken?.();
    if (!token || token === this.token) return false;
    this.token = token;
    this.connection.secrets.add(token);
    this.upsets.notify();
    return true;
  }

  private replyOf(collector: Collector, secrets: Secrets, expected: Expected): Reply {
    const head = collector.response as ResponseHead;
    if (head.status === 401 && this.token) this.renewToken();
    return readResponse(head, collector.body(), expected, secrets, this.clock);
  }

  private async follow(
    { method, path, body }: PulseRequest,
    ownHeaders: Record<string, string>,
    write: boolean,
    { signal, timeout, onSent }: CallOptions,
    divert: (head: ResponseHead) => Receiver | undefined,
  ): Promise<Collector> {
    const { connection, clock } = this;
    const headers = {
      "user-agent": `pulse-mcp/${VERSION}`,
      accept: "application/json",
      "accept-encoding": "gzip",
      "x-pulse-agent-surface": SURFACE_ID,
      ...connection.headers,
      ...ownHeaders,
      ...(this.token && { "x-api-token": this.token }),
      ...(body && { "content-type": "application/json" }),
    };
    for (let { baseUrl } = connection; ; ) {
      const { origin, proxied, dispatcher } = this.networkPathTo(baseUrl);
      const attempt: Attempt = { baseUrl, proxied, write, phase: "connecting", timeout };
      const collector = new Collector();
      let receiver: Receiver = collector;
      const request = {
        origin,
        // The path is joined as text, because a URL parser would collapse escaped dots.
        path: baseUrl.slice(origin.length) + path,
        method,
        headers,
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
        await exchange(await dispatcher, request, forward, { clock, signal, timeout, sending });
      } catch (error) {
        throw networkFailure(error, attempt);
      }
      if (!collector.response || !isRedirect(collector.response)) return collector;
      const mayFollow = !write && method === "GET" && !connection.refusesRedirects;
      baseUrl = followRedirect(collector.response, baseUrl, path, mayFollow, connection.secrets);
    }
  }

  private networkPathTo(baseUrl: string): NetworkPath {
    let route = this.networkPaths.get(baseUrl);
    if (!route) {
      const url = new URL(baseUrl);
      const proxy = proxyFor(url, this.connection.proxy);
      route = {
        origin: url.origin,
        proxied: proxy !== undefined,
        dispatcher: createDispatcher(url, proxy, this.connection.tls),
      };
      this.networkPaths.set(baseUrl, route);
    }
    return route;
  }

  private noted(failure: Failure): Failure {
    // A record that is missing or in the wrong state says nothing about the connection.
    const aboutRecord = [400, 404, 409].includes(failure.info.status ?? 0);
    if (failure.code !== "cancelled" && !aboutRecord) this.lastFailure = { at: this.clock.now(), failure };
    if (isPassing(failure)) this.upsets.notify();
    return failure;
  }
}

function isPassing({ code, info }: Failure): boolean {
  if (code === "pulse_unreachable") return info.details?.stage !== "tls";
  if (code === "unexpected_response") return info.cause !== undefined;
  return [502, 503, 504].includes(info.status ?? 0);
}
