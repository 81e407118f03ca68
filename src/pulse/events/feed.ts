import { type Failure, toFailure } from "../../base/failure.ts";
import { asNumber, type JsonObject } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { backoff, parseTime, SECOND, sleep } from "../../base/time.ts";
import type { PulseClient } from "../http/client.ts";
import { requestedWait } from "../http/response.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import type { ResourceDirectory } from "../resource-directory.ts";
import { Coverage } from "./coverage.ts";
import { Delivered } from "./delivered.ts";
import { type Outlet, ownEvent, type PulseEvent, STREAM_GAP, subjectOf } from "./event.ts";
import { PendingActions } from "./pending-actions.ts";
import { recover } from "./recovery.ts";
import { readStream, STREAM_PATH } from "./stream.ts";

const HEALTHY_AFTER = 10 * SECOND;
const REFUSED_WAIT = 30 * SECOND;
/** Connecting for longer than this leaves a hole that is worth a gap. */
const PROMPT_START = SECOND;
/** Each gap costs requests, and a slow client can overflow Pulse's buffer many times a second. */
const OVERFLOW_SPACING = 2 * SECOND;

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
  private lastGapAt = 0;
  private foreign = 0;
  private readonly outlets = new Set<Outlet>();
  private readonly delivered = new Delivered();
  private readonly pending: PendingActions;
  private running: AbortController | undefined;
  private stopped: Promise<unknown> = Promise.resolve();
  private coverage = new Coverage();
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
    const otherOrganisations = this.options.filterByOrganisation ? this.foreign : undefined;
    return { state, gaps, skipped, otherOrganisations, lastError, pendingActionsError: this.pending.problem };
  }

  private start(): void {
    this.running = new AbortController();
    const { signal } = this.running;
    this.state = "connecting";
    // The last run must have let go of its connection first.
    this.stopped = this.stopped.then(() => {
      this.coverage = new Coverage();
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
      const asked = refused ? REFUSED_WAIT : requestedWait(failure);
      await sleep(Math.max(backoff(failures, SECOND), asked), signal);
    }
  }

  private async connect(signal: AbortSignal): Promise<{ failure: Failure; healthy: boolean }> {
    const { client, live, idleTimeout, log } = this.options;
    const { coverage } = this;
    const session = { openedAt: Infinity, heard: false, lastId: 0 };
    const opened = async (serverTime: number): Promise<void> => {
      session.openedAt = Date.now();
      this.state = "connected";
      coverage.setClock(serverTime);
      if (this.hasGap) live.reloadSoon();
      if (this.hasGap || coverage.now() - coverage.until > PROMPT_START)
        await this.closeGap(coverage.now(), "disconnected");
    };
    const event = async (received: PulseEvent, behind: boolean): Promise<void> => {
      if (received.kind === "stream.connected") return;
      session.heard = true;
      const id = asNumber(received.data.id) ?? session.lastId;
      const at = Math.min(parseTime(received.data.at) ?? Infinity, coverage.now());
      // Pulse drops what a reader that is behind has no room for. Otherwise a jump is others' heartbeats.
      if (behind && session.lastId > 0 && id > session.lastId + 1) {
        await sleep(this.lastGapAt + OVERFLOW_SPACING - Date.now(), signal);
        await this.closeGap(at, "overflow");
      }
      session.lastId = id;
      if (received.kind !== "heartbeat" && (await this.isVisible(received))) await this.emit(received);
      coverage.extendTo(at);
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
    const { coverage, options } = this;
    const { events, unrecovered, notes } = await recover(options.client, options.live, coverage.doubtfulSince);
    const [fromTime, toTime] = [coverage.until, Math.max(coverage.until, to)].map((time) =>
      new Date(time).toISOString(),
    );
    this.gaps++;
    this.lastGapAt = Date.now();
    await this.emit(ownEvent(STREAM_GAP, toTime, { from: fromTime, to: toTime, reason, unrecovered, notes }));
    // These come from the organisation's own lists, and need no filter.
    for (const event of events) await this.emit(event);
    coverage.extendTo(to);
  }

  /** If Pulse cannot say, this throws and ends the connection, so that a gap covers the event. */
  private async isVisible(event: PulseEvent): Promise<boolean> {
    const subject = this.options.filterByOrganisation ? subjectOf(event) : undefined;
    const visible = subject === undefined || (await this.options.directory.find(subject)) !== undefined;
    if (!visible) this.foreign++;
    return visible;
  }

  private async emit(event: PulseEvent): Promise<void> {
    if (!this.delivered.admit(event, this.coverage.now())) return;
    for (const outlet of this.outlets) await outlet(event);
  }
}
