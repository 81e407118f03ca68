import { type Failure, toFailure } from "../../base/failure.ts";
import { asNumber } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { backoff, parseTime, SECOND } from "../../base/time.ts";
import type { PulseClient } from "../http/client.ts";
import { requestedWait } from "../http/response.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import { streamedKinds } from "./changes.ts";
import type { Coverage } from "./coverage.ts";
import { Delivered } from "./delivered.ts";
import { type GapReason, gapEvent, type PulseEvent } from "./event.ts";
import { IdWatch } from "./id-watch.ts";
import type { Organisation } from "./organisation.ts";
import { recover } from "./recovery.ts";
import { readStream, STREAM_PATH, type StreamHandlers } from "./stream.ts";

const HEALTHY_AFTER = 10 * SECOND;
const REFUSED_WAIT = 30 * SECOND;
/** If the first connection takes longer than this, events may have been missed, so a gap is reported. */
const PROMPT_START = SECOND;
/**
 * The least time between gaps. Recovering from one costs requests, and a stream can lose events many times a second.
 */
const GAP_SPACING = 2 * SECOND;

export interface StreamSources {
  client: PulseClient;
  live: LiveManifest;
  organisation: Organisation;
  log: Log;
  idleTimeout: number;
  /** Called for each event from Pulse, before any client gets it. */
  onEvent(event: PulseEvent): void;
}

/** Stays connected to Pulse's event stream, and reports a gap for every period in which it may have missed events. */
export class Subscription {
  state: "connecting" | "connected" | "down" = "connecting";
  failure: Failure | undefined;
  /** While the stream is down, the gap that announced this. A client that joins meanwhile gets it too. */
  outage: PulseEvent | undefined;
  private readonly delivered = new Delivered();
  private lastGapAt = -Infinity;
  /** Set while a gap is waiting to be reported. Events are still delivered, but do not extend the coverage. */
  private inDoubt = false;

  constructor(
    private readonly sources: StreamSources,
    private readonly coverage: Coverage,
    private readonly counts: { skipped: number; foreign: number },
    private readonly publish: (event: PulseEvent) => Promise<void>,
    private readonly signal: AbortSignal,
  ) {}

  async keepConnected(): Promise<void> {
    const { signal, coverage } = this;
    const { client, live, idleTimeout, log } = this.sources;
    const { clock } = client;
    for (let failures = 0; !signal.aborted; failures++) {
      const connection = { openedAt: Infinity, heard: false };
      const { token } = client;
      const path = live.manifest?.stream?.path ?? STREAM_PATH;
      const failure = await readStream(client, { path, idleTimeout, signal }, this.handlers(connection)).catch(
        toFailure,
      );
      if (signal.aborted) return;
      if (failure.message !== this.failure?.message) log(`Event stream: ${failure.message} (reconnecting)`);
      this.failure = failure;
      this.state = "down";
      // The stream may never come back, so clients are told of the outage now, and not only when it ends.
      if (connection.openedAt === Infinity && !this.outage) {
        const notes = [`No events arrive until the stream is back; another gap will then say so. ${failure.message}`];
        const unrecovered = streamedKinds(live.manifest);
        this.outage = gapEvent(coverage.until, coverage.now(), { reason: "down", unrecovered, notes });
        await this.publish(this.outage);
      }
      if (connection.heard || clock.monotonic() - connection.openedAt > HEALTHY_AFTER) failures = 0;
      const refused = failure.info.status === 401 || failure.info.status === 403;
      const wait = Math.max(backoff(failures, SECOND), refused ? REFUSED_WAIT : requestedWait(failure));
      const hasNewToken = (): boolean => client.token !== token;
      if (!refused || !hasNewToken()) await client.upsets.until(hasNewToken, clock, wait, signal);
    }
  }

  private handlers(connection: { openedAt: number; heard: boolean }): StreamHandlers {
    const { coverage, counts } = this;
    const { client, live, log } = this.sources;
    const ids = new IdWatch(client.clock);
    return {
      opened: async (serverTime) => {
        const wasDown = this.state === "down";
        connection.openedAt = client.clock.monotonic();
        this.state = "connected";
        this.outage = undefined;
        coverage.setClock(serverTime);
        if (wasDown) live.reloadSoon();
        if (wasDown || coverage.now() - coverage.until > PROMPT_START) await this.closeGap("disconnected");
      },
      event: async (event, behind) => {
        if (event.kind === "stream.connected") return;
        connection.heard = true;
        if (ids.showsLoss(asNumber(event.data.id), behind)) await this.suspectLoss("overflow");
        if (event.kind !== "heartbeat" && (await this.isOurs(event))) await this.emit(event);
        if (!this.inDoubt) coverage.extendTo(Math.min(parseTime(event.data.at) ?? Infinity, coverage.now()));
      },
      skipped: async (reason) => {
        // The count is in pulse_status; the log thins out so that a bad stream cannot fill it.
        if (Number.isInteger(Math.log2(++counts.skipped)))
          log(`Skipped an event: ${reason} (${counts.skipped} so far).`);
        await this.suspectLoss("skipped", `An event was skipped: ${reason}.`);
      },
    };
  }

  /** Reports a gap, or schedules one if the last was too recent. A scheduled gap covers every loss until then. */
  private async suspectLoss(reason: GapReason, note?: string): Promise<void> {
    if (this.inDoubt) return;
    const { clock } = this.sources.client;
    const wait = this.lastGapAt + GAP_SPACING - clock.monotonic();
    if (wait <= 0) return this.closeGap(reason, note);
    this.inDoubt = true;
    void clock.sleep(wait, this.signal).then(() => (this.signal.aborted ? undefined : this.closeGap(reason, note)));
  }

  private async closeGap(reason: GapReason, note?: string): Promise<void> {
    const { coverage } = this;
    const { client, live, onEvent } = this.sources;
    const [from, to] = [coverage.until, coverage.now()];
    this.inDoubt = false;
    this.lastGapAt = client.clock.monotonic();
    const { events, unrecovered, notes } = await recover(client, live, coverage);
    const gap = gapEvent(from, to, { reason, unrecovered, notes: note ? [note, ...notes] : notes });
    onEvent(gap);
    await this.publish(gap);
    // These come from the organisation's own lists, and need no filter.
    for (const event of events) await this.emit(event);
    if (this.state === "connected" && !this.inDoubt) coverage.extendTo(to);
  }

  /** If Pulse cannot say whose an event is, this throws and ends the connection, so that a gap covers the event. */
  private async isOurs(event: PulseEvent): Promise<boolean> {
    const isOurs = await this.sources.organisation.owns(event);
    if (!isOurs) this.counts.foreign++;
    return isOurs;
  }

  private async emit(event: PulseEvent): Promise<void> {
    if (!this.delivered.admit(event, this.coverage.now())) return;
    this.sources.onEvent(event);
    await this.publish(event);
  }
}
