import type { Clock } from "../../base/clock.ts";
import { type Failure, toFailure } from "../../base/failure.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { isMissingRoute, requestedWait } from "../http/response.ts";
import type { PulseEvent } from "./event.ts";

const RETRY_INTERVAL = 15 * SECOND;
const REFUSED_INTERVAL = 5 * MINUTE;

/** Makes events of something that Pulse sends none for. The feed runs it only while someone listens. */
export interface Poller {
  kinds: string[];
  /** In milliseconds, from the end of one poll to the next. */
  interval: number;
  /** Forgets what it has seen, since nobody who heard of that is listening any more. */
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
  /** Hears of each poll's failure, or of none. `isNews` is set for the first of a run. */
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
      wait = missing || polled.info.status === 403 ? REFUSED_INTERVAL : Math.max(RETRY_INTERVAL, requestedWait(polled));
    }
    await clock.sleep(wait, signal);
  }
}
