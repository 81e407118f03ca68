import type { Clock } from "../../base/clock.ts";
import { type Failure, toFailure } from "../../base/failure.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { isMissingRoute, requestedWait } from "../http/response.ts";
import type { PulseEvent } from "./event.ts";

const RETRY_INTERVAL = 15 * SECOND;
const REFUSED_INTERVAL = 5 * MINUTE;

/** Makes events by polling for something that Pulse does not announce. It runs only while someone listens. */
export interface Poller {
  kinds: string[];
  /** In milliseconds, from the end of one poll to the next. */
  interval: number;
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
  event(event: PulseEvent): Promise<void>;
  /** Called after each poll, with its failure if it had one. `isNews` is set for the first failure in a row. */
  outcome(failure: Failure | undefined, isNews: boolean): Promise<void>;
}

export async function keepPolling(
  poller: Poller,
  clock: Clock,
  signal: AbortSignal,
  handlers: PollHandlers,
): Promise<void> {
  poller.reset();
  for (let failures = 0; !signal.aborted; ) {
    const polled = await poller.poll(signal).catch(toFailure);
    if (signal.aborted) return;
    let wait = poller.interval;
    if (Array.isArray(polled)) {
      failures = 0;
      await handlers.outcome(undefined, false);
      for (const event of polled) await handlers.event(event);
    } else {
      const missing = isMissingRoute(polled);
      await handlers.outcome(polled, ++failures === 1 && !missing);
      const isRefused = missing || polled.info.status === 403;
      wait = isRefused ? REFUSED_INTERVAL : Math.max(RETRY_INTERVAL, requestedWait(polled));
    }
    await clock.sleep(wait, signal);
  }
}
