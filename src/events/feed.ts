import { type Failure, toFailure } from "../base/failure.ts";
import { asNumber, type JsonObject } from "../base/json.ts";
import type { Log } from "../base/log.ts";
import { backoff, MINUTE, parseTime, SECOND, sleep } from "../base/time.ts";
import type { PulseClient } from "../pulse/client.ts";
import type { LiveManifest } from "../pulse/live-manifest.ts";
import type { ResourceDirectory } from "../pulse/resource-directory.ts";
import { Delivered, STAMP_SLACK } from "./delivered.ts";
import { type Outlet, ownEvent, type PulseEvent, STREAM_GAP, subjectOf } from "./event.ts";
import { PendingActions } from "./pending-actions.ts";
import { recover } from "./recovery.ts";
import { readStream, STREAM_PATH } from "./stream.ts";

const HEALTHY_AFTER = 10 * SECOND;
const REFUSED_WAIT = 30 * SECOND;
const MAX_RETRY_AFTER = 5 * MINUTE;
/** An HTTP date has whole seconds, so a smaller difference between the clocks is noise. */
const CLOCK_TOLERANCE = 2 * SECOND;

export interface FeedOptions {
  client: PulseClient;
  live: LiveManifest;
  directory: ResourceDirectory;
  log: Log;
  idleTimeout: number;
  /** Set with `--org`: Pulse's stream carries the events of every organisation. */
  filterByOrganisation: boolean;
}

/** The one connection to Pulse's events, open while any outlet is attached. It admits to every gap. */
export class EventFeed {
  state: "idle" | "connecting" | "connected" | "down" = "idle";
  failure: Failure | undefined;
  skipped = 0;
  private gaps = 0;
  private readonly outlets = new Set<Outlet>();
  private readonly delivered = new Delivered();
  private readonly pending: PendingActions;
  private running: AbortController | undefined;
  private stopped: Promise<unknown> = Promise.resolve();
  /** Pulse's clock minus ours. The times below are on Pulse's. */
  private skew = 0;
  private startedAt = 0;
  /** Up to when every event is accounted for. */
  private coveredUntil = 0;
  private hasGap = false;

  constructor(private readonly options: FeedOptions) {
    this.pending = new PendingActions(options.client, options.live);
  }

  /** Gives the function that detaches the outlet. */
  attach(outlet: Outlet): () => void {
    this.outlets.add(outlet);
    if (!this.running) this.start();
    return () => {
      if (!this.outlets.delete(outlet) || this.outlets.size > 0) return;
      this.running?.abort();
      this.running = undefined;
      this.state = "idle";
    };
  }

  status(): JsonObject {
    const { state, gaps, skipped, failure } = this;
    const lastError = failure && { error: failure.code, message: failure.message };
    return { state, gaps, skipped, lastError, pendingActionsError: this.pending.problem };
  }

  private start(): void {
    this.running = new AbortController();
    const { signal } = this.running;
    this.state = "connecting";
    // The last run must have let go of its connection first.
    this.stopped = this.stopped.then(() => {
      this.startedAt = this.now();
      this.coveredUntil = this.startedAt;
      this.hasGap = false;
      return Promise.all([this.keepConnected(signal), this.pending.watch((event) => this.emit(event), signal)]);
    });
  }

  private async keepConnected(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      const { failure, healthy } = await this.connect(signal);
      this.hasGap = true;
      if (signal.aborted) return;
      if (failure.message !== this.failure?.message)
        this.options.log(`Event stream: ${failure.message} (reconnecting)`);
      this.failure = failure;
      this.state = "down";
      if (healthy) failures = 0;
      const refused = failure.info.status === 401 || failure.info.status === 403;
      const asked = refused ? REFUSED_WAIT : Math.min(failure.info.retryAfter ?? 0, MAX_RETRY_AFTER);
      await sleep(Math.max(backoff(failures, SECOND), asked), signal);
    }
  }

  private async connect(signal: AbortSignal): Promise<{ failure: Failure; healthy: boolean }> {
    const { client, live, idleTimeout, log } = this.options;
    const session = { openedAt: Infinity, heard: false, lastId: 0, stalled: false };
    const opened = async (serverTime: number): Promise<void> => {
      session.openedAt = Date.now();
      this.state = "connected";
      this.setClock(serverTime);
      if (!this.hasGap) return;
      live.reloadSoon();
      await this.closeGap(this.now(), "disconnected");
    };
    const event = async (received: PulseEvent): Promise<void> => {
      if (received.kind === "stream.connected") return;
      session.heard = true;
      const id = asNumber(received.data.id) ?? session.lastId;
      const at = Math.min(parseTime(received.data.at) ?? Infinity, this.now());
      // Pulse drops what a stalled reader has no room for. Without a stall, a jump is others' heartbeats.
      if (session.stalled && id > session.lastId + 1) await this.closeGap(at, "overflow");
      session.lastId = id;
      const before = Date.now();
      if (received.kind !== "heartbeat" && (await this.isVisible(received))) await this.emit(received);
      session.stalled = Date.now() - before > SECOND || (session.stalled && this.now() - at > SECOND);
      this.coveredUntil = Math.max(this.coveredUntil, at);
    };
    const skipped = (reason: string): void => {
      // The count is in pulse_status; the log thins out so that a bad stream cannot fill it.
      if (Number.isInteger(Math.log2(++this.skipped))) log(`Skipped an event: ${reason} (${this.skipped} so far).`);
    };
    const path = live.manifest?.stream?.path ?? STREAM_PATH;
    const failure = await readStream(client, { path, idleTimeout, signal }, { opened, event, skipped }).catch(
      toFailure,
    );
    return { failure, healthy: session.heard || Date.now() - session.openedAt > HEALTHY_AFTER };
  }

  private async closeGap(to: number, reason: string): Promise<void> {
    const from = this.coveredUntil;
    const since = Math.max(this.startedAt, from - STAMP_SLACK);
    const { events, unrecovered, notes } = await recover(this.options.client, this.options.live, since);
    const [fromTime, toTime] = [from, Math.max(from, to)].map((time) => new Date(time).toISOString());
    this.gaps++;
    await this.emit(ownEvent(STREAM_GAP, toTime, { from: fromTime, to: toTime, reason, unrecovered, notes }));
    // These come from the organisation's own lists, and need no filter.
    for (const event of events) await this.emit(event);
    this.coveredUntil = Math.max(from, to);
  }

  /** If Pulse cannot say, this throws and ends the connection, so that a gap covers the event. */
  private async isVisible(event: PulseEvent): Promise<boolean> {
    const subject = this.options.filterByOrganisation ? subjectOf(event) : undefined;
    return subject === undefined || (await this.options.directory.find(subject)) !== undefined;
  }

  private async emit(event: PulseEvent): Promise<void> {
    if (!this.delivered.admit(event, this.now())) return;
    for (const outlet of this.outlets) await outlet(event);
  }

  private setClock(serverTime: number): void {
    const measured = serverTime - Date.now();
    const skew = Math.abs(measured) > CLOCK_TOLERANCE ? measured : 0;
    if (Math.abs(skew - this.skew) <= CLOCK_TOLERANCE) return;
    this.startedAt += skew - this.skew;
    this.coveredUntil += skew - this.skew;
    this.skew = skew;
  }

  private now(): number {
    return Date.now() + this.skew;
  }
}
