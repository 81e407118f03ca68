import type { Clock } from "../../base/clock.ts";
import { cancelled, Failure } from "../../base/failure.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import { METRIC_HISTORY } from "./metrics.ts";

/** Pulse allows an address 500 a minute, which the other tools and the user's browser share. */
const REQUESTS_PER_MINUTE = 300;
/** Pulse counts metric history apart from those, and allows an address 1,000 a minute of it. */
const HISTORY_PER_MINUTE = 900;
/** The tools leave these to the alert pollers, so that busy tools cannot silence the alerts. */
const POLLERS_SHARE = 30;
/** Long lists leave these too, so that a question about backups cannot blind the next one about alerts. */
const LEFT_BY_LONG_LISTS = 20;
/** A poller's own long list leaves it enough to go on looking. */
const LEFT_BY_POLLERS_LISTS = 6;

/** How a request stands to the allowance. */
export interface Claim {
  signal: AbortSignal | undefined;
  /** On the monotonic clock. Nothing is asked after it. */
  deadline: number;
  /** It is one of many requests, and leaves some of the allowance to others. */
  bulk?: boolean;
  /** It is made for alert events, and may use the share that is reserved for them. */
  isPoller?: boolean | undefined;
  /**
   * If this is set, a request that finds the allowance used up waits for it, up to the deadline, where it would
   * otherwise fail. The function is told how many seconds each wait will take.
   */
  waitForAllowance?: ((seconds: number) => void) | undefined;
}

/** How many requests the process may make to Pulse's monitoring routes in any minute, and who may make the last ones. */
export class Allowance {
  private readonly general = new LastMinute(REQUESTS_PER_MINUTE, "requests");
  private readonly history = new LastMinute(HISTORY_PER_MINUTE, "requests for metric history");

  constructor(private readonly clock: Clock) {}

  /** How many more requests for this path could be made now. */
  left(path: string, claim: Pick<Claim, "bulk" | "isPoller"> = {}): number {
    return this.counterFor(path).left(this.clock.monotonic()) - reserveFor(path, claim);
  }

  /** Counts one request. If none is left, it throws `rate_limited`, or waits where `claim` asks for that. */
  async spend(path: string, claim: Claim): Promise<void> {
    const { signal, deadline, waitForAllowance } = claim;
    const counter = this.counterFor(path);
    while (this.left(path, claim) <= 0) {
      const freeAt = counter.whenMoreThan(reserveFor(path, claim));
      const wait = freeAt - this.clock.monotonic();
      const seconds = Math.max(1, Math.ceil(wait / SECOND));
      if (!waitForAllowance || freeAt >= deadline) throw usedUp(counter, seconds);
      waitForAllowance(seconds);
      await this.clock.sleep(Math.ceil(wait), signal);
      if (signal?.aborted) throw cancelled();
    }
    counter.add(this.clock.monotonic());
  }

  private counterFor(path: string): LastMinute {
    return path === METRIC_HISTORY.path ? this.history : this.general;
  }
}

/** How many of the minute's requests this one must leave to others. */
function reserveFor(path: string, { bulk, isPoller }: Pick<Claim, "bulk" | "isPoller">): number {
  if (isPoller) return bulk ? LEFT_BY_POLLERS_LISTS : 0;
  return (path === METRIC_HISTORY.path ? 0 : POLLERS_SHARE) + (bulk ? LEFT_BY_LONG_LISTS : 0);
}

function usedUp({ limit, what }: LastMinute, retryAfterSeconds: number): Failure {
  const message = `The insight tools have used their share of the ${limit} ${what} for this minute. Wait ${retryAfterSeconds} s.`;
  return new Failure("rate_limited", message, {
    retryAfter: retryAfterSeconds * SECOND,
    details: { retryAfterSeconds },
  });
}

/** The times of the requests of the last minute, oldest first. */
class LastMinute {
  private readonly sentAt: number[] = [];

  constructor(
    readonly limit: number,
    readonly what: string,
  ) {}

  add(now: number): void {
    this.sentAt.push(now);
  }

  left(now: number): number {
    while (now - (this.sentAt[0] ?? now) >= MINUTE) this.sentAt.shift();
    return this.limit - this.sentAt.length;
  }

  /** When more than `reserve` will be left again. */
  whenMoreThan(reserve: number): number {
    return (this.sentAt.at(reserve - this.limit) ?? 0) + MINUTE;
  }
}
