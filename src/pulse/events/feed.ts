import * as z from "zod";
import type { Failure } from "../../base/failure.ts";
import { Listeners } from "../../base/listeners.ts";
import { distinct } from "../../base/lists.ts";
import { MINUTE } from "../../base/time.ts";
import { Audience } from "./audience.ts";
import { streamedKinds } from "./changes.ts";
import { Coverage } from "./coverage.ts";
import { type GapReason, gapEvent, type Outlet, type PulseEvent, STREAM_GAP } from "./event.ts";
import type { Journal } from "./journal.ts";
import { type BlindSpot, keepPolling, type Poller, type PollProblem } from "./poller.ts";
import { type StreamSources, Subscription } from "./subscription.ts";

/** How long the journal stays open after a client that holds a cursor has gone. */
const LINGER = 10 * MINUTE;

export const FEED_STATUS = z.lazy(() =>
  z.object({
    state: z
      .enum(["idle", "connecting", "connected", "down"])
      .describe("The state of the connection to Pulse's event stream. It is `idle` while nobody listens."),
    gaps: z.int().describe("How many `stream.gap` events there have been."),
    skipped: z.int().describe("How many events were unreadable or too large."),
    otherOrganisations: z
      .int()
      .optional()
      .describe("Where Pulse can have several organisations: how many events belonged to the others."),
    lastError: z.object({ error: z.string(), message: z.string() }).optional().describe("Why the stream last ended."),
    pendingActionsError: z.string().optional().describe("Why polling for pending actions fails."),
    alertsError: z.string().optional().describe("Why polling for alerts fails."),
  }),
);

type FeedStatus = z.output<typeof FEED_STATUS>;

/** The one source of events, running while anyone listens: Pulse's stream, and the pollers beside it. */
export class EventFeed {
  readonly journal: Journal;
  /** Why a poller's last try failed, or saw only a part. */
  readonly pollFailures = new Map<Poller, PollProblem>();
  /** The gap of each poller that is still blind. A client that joins meanwhile gets it too. */
  private readonly pollGaps = new Map<Poller, PulseEvent>();
  private readonly audience: Audience;
  private readonly counts = { gaps: 0, skipped: 0, foreign: 0 };
  private running: { subscription: Subscription; stop: AbortController } | undefined;
  private coverage: Coverage;
  private endLingering: (() => void) | undefined;

  constructor(
    private readonly sources: StreamSources,
    private readonly pollers: Poller[],
  ) {
    this.coverage = new Coverage(sources.client.clock);
    this.audience = new Audience(
      () => this.coverage.now(),
      (from) => this.gapSince(from, "overflow", "This client could not take every event. Read the current state."),
    );
    this.journal = this.audience.journal;
  }

  /** Every kind that a listener may get, besides those that Pulse adds later. */
  get kinds(): string[] {
    return distinct([
      ...streamedKinds(this.sources.live.manifest),
      ...this.pollers.flatMap(({ kinds }) => kinds),
      STREAM_GAP,
    ]);
  }

  get state(): FeedStatus["state"] {
    return this.running?.subscription.state ?? "idle";
  }

  get failure(): Failure | undefined {
    return this.running?.subscription.failure;
  }

  get skipped(): number {
    return this.counts.skipped;
  }

  /** Explains why a known kind of event can never arrive, such as a missing scope. Otherwise returns `undefined`. */
  whyNever(kind: string): string | undefined {
    return this.pollers.find(({ kinds }) => kinds.includes(kind))?.whyOff?.();
  }

  /** The events that were announced earlier and still apply, such as actions that are still pending. */
  standing(): PulseEvent[] {
    return this.running ? this.pollers.flatMap((poller) => poller.standing?.() ?? []) : [];
  }

  /**
   * Keeps the feed running for `client`, and pushes events to its outlet if it has one. Returns a function that stops
   * listening.
   */
  listen(client: object, outlet?: Outlet): () => void {
    const outage = this.running?.subscription.outage;
    const leave = this.audience.join(
      client,
      outlet,
      outlet ? [...distinct([outage, ...this.pollGaps.values()]), ...this.standing()] : [],
    );
    if (!this.running) this.start();
    return () => {
      leave();
      if (!this.audience.isEmpty) return;
      this.running?.stop.abort();
      this.running = undefined;
      this.pollFailures.clear();
      this.pollGaps.clear();
      this.journal.close();
    };
  }

  /** Keeps the feed running for a while, so that a client that is leaving can come back with its cursor. */
  linger(): void {
    const leave = this.listen({});
    this.endLingering?.();
    const end = (): void => {
      this.endLingering = undefined;
      callOff();
      leave();
    };
    const callOff = this.sources.client.clock.after(LINGER, end);
    this.endLingering = end;
  }

  /** A gap from which nothing is recovered. `from` is in milliseconds since the epoch. */
  gapSince(from: number, reason: GapReason, note: string, kinds = this.kinds): PulseEvent {
    const unrecovered = kinds.filter((kind) => kind !== STREAM_GAP);
    return gapEvent(from, this.coverage.now(), { reason, unrecovered, notes: [note] });
  }

  /** Sends a gap to one client, which may have lost what it was sent in the last `span` milliseconds. */
  tellOfGap(client: object, span: number, note: string): void {
    this.audience.interject(client, this.gapSince(this.coverage.now() - span, "disconnected", note));
  }

  status(): FeedStatus {
    const { state, failure, counts } = this;
    const [queue, ...others] = this.pollers.map((poller) => this.pollFailures.get(poller)?.message);
    return {
      state,
      gaps: counts.gaps,
      skipped: counts.skipped,
      otherOrganisations: this.sources.organisation.hasOthers ? counts.foreign : undefined,
      lastError: failure && { error: failure.code, message: failure.message },
      pendingActionsError: queue,
      alertsError: others.find(Boolean),
    };
  }

  private start(): void {
    const { clock } = this.sources.client;
    const stop = new AbortController();
    const emit = async (event: PulseEvent): Promise<void> => {
      if (stop.signal.aborted) return;
      if (event.kind === STREAM_GAP) this.counts.gaps++;
      await this.audience.publish(event);
    };
    this.coverage = new Coverage(clock);
    const polls = this.pollers.map((poller) => ({ poller, prompts: new Listeners() }));
    const emitUnlessTaken = async (event: PulseEvent): Promise<void> => {
      const taker = polls.find(({ poller }) => poller.takes?.(event));
      if (taker) taker.prompts.notify();
      else await emit(event);
    };
    const subscription = new Subscription(this.sources, this.coverage, this.counts, emitUnlessTaken, stop.signal);
    this.running = { subscription, stop };
    void subscription.keepConnected();
    for (const { poller, prompts } of polls) {
      const outcome = (failure: PollProblem | undefined): void => {
        if (failure) return void this.pollFailures.set(poller, failure);
        this.pollFailures.delete(poller);
        this.pollGaps.delete(poller);
      };
      const gap = ({ reason, note }: BlindSpot, span: number): Promise<void> => {
        const event = this.gapSince(this.coverage.now() - Math.ceil(span), reason, note, poller.kinds);
        this.pollGaps.set(poller, event);
        return emit(event);
      };
      void keepPolling(poller, clock, stop.signal, { prompts, event: emit, outcome, gap });
    }
  }
}
