import type { Clock } from "../../base/clock.ts";
import { toFailure } from "../../base/failure.ts";
import type { Listeners } from "../../base/listeners.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { isMissingRoute, requestedWait } from "../http/response.ts";
import type { GapReason, PulseEvent } from "./event.ts";

const RETRY_INTERVAL = 15 * SECOND;
const MISSING_ROUTE_INTERVAL = 5 * MINUTE;

/** Why events may be missed for as long as it lasts. */
export interface BlindSpot {
  reason: GapReason;
  note: string;
}

/** The error of a poll that failed, or the blind spot of one that did not. */
export interface PollProblem {
  code: string;
  message: string;
}

/** Makes events by polling for something that Pulse does not announce. It runs only while someone listens. */
export interface Poller {
  kinds: string[];
  /** In milliseconds, from the end of one poll to the next. */
  interval: number;
  /** How soon after one poll the next may begin, if an event has prompted it. */
  leastInterval?: number;
  /** Whether it takes an event from Pulse for itself. That prompts a poll, whose events the clients get in its place. */
  takes?(event: PulseEvent): boolean;
  /** Set if the last poll succeeded, but could see only a part of what there is. */
  blindSpot?: BlindSpot | undefined;
  /** Forgets what it has seen, because the clients that were told of it have stopped listening. */
  reset(): void;
  /** The events since the last poll that succeeded. */
  poll(signal: AbortSignal): Promise<PulseEvent[]>;
  /** Events that are still news to someone who begins to listen now. */
  standing?(): PulseEvent[];
  /** Why it cannot poll at all, if it cannot. */
  whyOff?(): string | undefined;
}

interface PollHandlers {
  /** Notifies when the poller has taken an event. */
  prompts: Listeners;
  event(event: PulseEvent): Promise<void>;
  /** Called after each poll, with what kept it from seeing everything, if anything did. */
  outcome(problem: PollProblem | undefined): void;
  /** Called once when a blind spot begins. `span` is the time in milliseconds since the last poll without it began. */
  gap(blindSpot: BlindSpot, span: number): Promise<void>;
}

export async function keepPolling(
  poller: Poller,
  clock: Clock,
  signal: AbortSignal,
  handlers: PollHandlers,
): Promise<void> {
  poller.reset();
  let hasWorked = false;
  let lastLookAt = clock.monotonic();
  let announced: GapReason | undefined;
  const announce = async (blindSpot: BlindSpot | undefined): Promise<void> => {
    const isNews = blindSpot !== undefined && blindSpot.reason !== announced;
    announced = blindSpot?.reason;
    if (isNews) await handlers.gap(blindSpot, clock.monotonic() - lastLookAt);
  };
  let isPrompted = false;
  handlers.prompts.add(() => {
    isPrompted = true;
  });

  while (!signal.aborted) {
    isPrompted = false;
    const startedAt = clock.monotonic();
    const polled = await poller.poll(signal).catch(toFailure);
    if (signal.aborted) return;
    if (Array.isArray(polled)) {
      const { blindSpot } = poller;
      hasWorked ||= !poller.whyOff?.();
      handlers.outcome(blindSpot && { code: blindSpot.reason, message: blindSpot.note });
      for (const event of polled) await handlers.event(event);
      await announce(blindSpot);
      lastLookAt = startedAt;
      const { interval, leastInterval = interval } = poller;
      await clock.sleep(Math.min(leastInterval, interval), signal);
      if (!isPrompted && leastInterval < interval)
        await handlers.prompts.until(() => true, clock, interval - leastInterval, signal);
    } else {
      // An older Pulse never had the route, and loses nothing by that. One that has answered before is only away, as
      // when a proxy says 404 while Pulse restarts.
      const neverHadRoute = !hasWorked && isMissingRoute(polled);
      const note = `What begins and ends before a poll succeeds again is lost. ${polled.message}`;
      handlers.outcome(polled);
      if (!neverHadRoute) await announce({ reason: "poll_failed", note });
      await clock.sleep(
        neverHadRoute ? MISSING_ROUTE_INTERVAL : Math.max(RETRY_INTERVAL, requestedWait(polled)),
        signal,
      );
    }
  }
}
