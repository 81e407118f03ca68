import { deferred } from "../../base/deferred.ts";
import { type Failure, toFailure } from "../../base/failure.ts";
import { Listeners } from "../../base/listeners.ts";
import type { Log } from "../../base/log.ts";
import { backoff, SECOND } from "../../base/time.ts";
import type { PulseClient } from "../http/client.ts";
import { requestedWait } from "../http/response.ts";
import { fetchManifest } from "./fetch-manifest.ts";
import type { Manifest } from "./manifest.ts";
import { fetchTokenStatus, REJECTED_TOKEN, type TokenStatus } from "./token-status.ts";

/** Just under the 5 s that a client is promised. */
const FIRST_WAIT = 4.8 * SECOND;
const SCOPES_WAIT = 1.5 * SECOND;
const MIN_RELOAD_GAP = SECOND;

/** Keeps Pulse's manifest and the token's scopes current. During an outage, the last good ones stay in use. */
export class LiveManifest {
  manifest: Manifest | undefined;
  token: TokenStatus = { scopes: undefined, rejected: false };
  /** Why the latest load failed, until one succeeds. */
  failure: Failure | undefined;
  /** How many loads have begun. */
  attempts = 0;
  readonly changes = new Listeners();
  private readonly first = deferred();
  private firstWait: Promise<unknown> | undefined;
  private loading: Promise<void> | undefined;
  private callOff: (() => void) | undefined;
  private triedAt = 0;
  /** Counts only the timer's tries, so that a client's calls do not lengthen the wait. */
  private retries = 0;

  constructor(
    private readonly client: PulseClient,
    private readonly log: Log,
  ) {
    client.upsets.add(() => this.reloadSoon());
  }

  /**
   * Waits for the first manifest, for 5 s at most. Callers share one promise, so they continue in the order that they
   * came.
   */
  ready(): Promise<unknown> {
    this.firstWait ??= this.client.clock.within(this.first.promise, FIRST_WAIT);
    return this.firstWait;
  }

  /** Throws the reason why there is no manifest, so that an outage does not look like an empty list. */
  throwIfUnloaded(): void {
    if (!this.manifest && this.failure) throw this.failure;
  }

  /** Loads now, and from then on whenever the manifest is due. Never rejects. */
  load(): Promise<void> {
    this.loading ??= this.attempt().finally(() => {
      this.loading = undefined;
    });
    return this.loading;
  }

  /** Schedules a reload. Call it when Pulse goes down or comes back, since it may come back as another version. */
  reloadSoon(): void {
    if (!this.loading && this.failure?.info.retryAfter === undefined) {
      this.schedule(this.triedAt + MIN_RELOAD_GAP - this.client.clock.monotonic());
    }
  }

  private async attempt(): Promise<void> {
    this.attempts++;
    this.triedAt = this.client.clock.monotonic();
    const loading = fetchManifest(this.client);
    const token = fetchTokenStatus(this.client);
    try {
      const { manifest, maxAge } = await loading;
      const prompt = await this.client.clock.within(token, SCOPES_WAIT);
      if (this.failure) this.log("Pulse's manifest has loaded.");
      this.failure = undefined;
      this.retries = 0;
      this.publish(manifest, prompt ?? this.token);
      if (!prompt) void token.then((late) => late && this.publish(this.manifest ?? manifest, late));
      this.schedule(maxAge);
    } catch (error) {
      const failure = toFailure(error);
      if (failure.message !== this.failure?.message) this.log(`${failure.message} (retrying)`);
      this.failure = failure;
      this.schedule(Math.max(backoff(this.retries, SECOND / 4), requestedWait(failure)));
    }
  }

  private publish(manifest: Manifest, token: TokenStatus): void {
    for (const warning of manifest.warnings) if (!this.manifest?.warnings.includes(warning)) this.log(warning);
    if (token.rejected && !this.token.rejected && this.client.connection.token) this.log(REJECTED_TOKEN);
    this.manifest = manifest;
    this.token = token;
    this.changes.notify();
    this.first.resolve();
  }

  private schedule(delay: number): void {
    this.callOff?.();
    this.callOff = this.client.clock.after(delay, () => {
      this.retries++;
      void this.load();
    });
  }
}
