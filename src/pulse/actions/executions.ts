import type { Clock } from "../../base/clock.ts";
import type { Failure } from "../../base/failure.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { MINUTE } from "../../base/time.ts";
import type { Reply } from "../http/response.ts";

/** Pulse lets an execution run for 15 minutes. */
export const EXECUTION_TIMEOUT = 15.5 * MINUTE;
const PLAN_LIFE = 5 * MINUTE;

/** What became of a request to execute: Pulse's answer, or why there is none. */
export interface Execution {
  reply: Promise<Reply | Failure>;
  sent: boolean;
}

export interface Run {
  actionId: string;
  /** Monotonic. Unset while it is running, or while nothing shows whether it ran. */
  settledAt?: number;
}

/** The executions that must not be sent again, whichever client asks. */
export class Executions {
  /** By action id: those in flight, and those whose outcome is unknown. A plan expires long before it drops out. */
  readonly open = new RecentMap<Execution>(10_000);
  /** The latest `run_action` for each target, capability and parameters, for as long as it could be running. */
  readonly runs: RecentMap<Run>;

  constructor(clock: Clock) {
    this.runs = new RecentMap(1000, { clock, maxAge: PLAN_LIFE + EXECUTION_TIMEOUT });
  }
}
