import { setMaxListeners } from "node:events";
import type { Clock } from "../../base/clock.ts";
import { cancelled } from "../../base/failure.ts";
import { SECOND } from "../../base/time.ts";
import { type Limits, tooSlow } from "../../pulse/monitoring/api.ts";

/** All the reading for one call ends after this long, because clients give up on a call after about 60 s. */
export const TIME_LIMIT = 40 * SECOND;

export function limitsOf(clock: Clock, signal: AbortSignal | undefined, timeLimit = TIME_LIMIT): Limits {
  // Each of a call's many reads listens to its signal, which Node would take for a leak.
  if (signal) setMaxListeners(0, signal);
  return { signal, deadline: clock.monotonic() + timeLimit };
}

/** Waits for work that has timeouts of its own, but no longer than the call may take. */
export async function withinLimits<Value>(work: Promise<Value>, clock: Clock, limits: Limits): Promise<Value> {
  const finished = work.then((value) => ({ value }));
  const outcome = await clock.within(finished, limits.deadline - clock.monotonic(), limits.signal);
  if (outcome) return outcome.value;
  throw limits.signal?.aborted ? cancelled() : tooSlow();
}
