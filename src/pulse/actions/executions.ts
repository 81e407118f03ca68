import type { Clock } from "../../base/clock.ts";
import type { Failure } from "../../base/failure.ts";
import { asObject, asText, isObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { MINUTE } from "../../base/time.ts";
import type { Reply } from "../http/response.ts";
import type { Outcome } from "./outcome.ts";

/** Pulse lets an execution run for 15 minutes. */
export const EXECUTION_TIMEOUT = 15.5 * MINUTE;
const PLAN_LIFE = 5 * MINUTE;

/** What became of a request to execute: Pulse's answer, or why there is none. */
export interface Execution {
  reply: Promise<Reply | Failure>;
  sent: boolean;
}

/** The executions that must not be sent again, whichever client asks. */
export class Executions {
  /**
   * The executions that are in flight, running or of unknown outcome, by action id. A plan expires long before its
   * entry drops out of this map.
   */
  readonly open = new RecentMap<Execution>(10_000);
  /** For each intent, the id of the latest action that was sent. It is kept for as long as that could be running. */
  private readonly latest: RecentMap<string>;
  /** For each action id, when a caller was first told how the action ended. */
  private readonly settledAt = new RecentMap<number>(10_000);

  constructor(private readonly clock: Clock) {
    this.latest = new RecentMap(1000, { clock, maxAge: PLAN_LIFE + EXECUTION_TIMEOUT });
  }

  /** Records that an execution is being sent. `request` is the request of the action's plan, if that is known. */
  begin(actionId: string, request: unknown, execution: Execution): void {
    this.open.set(actionId, execution);
    this.settledAt.delete(actionId);
    if (isObject(request)) this.latest.set(intentOf(request), actionId);
  }

  /**
   * Records that a caller has been told an outcome, or a refusal if `outcome` is `undefined`. Once a caller has seen
   * how an action ended, the same request again is a new action, not a retry.
   */
  told(actionId: string, outcome: Outcome | undefined): void {
    const isOpen = outcome && ["running", "unknown", "not_started"].includes(outcome.execution);
    if (!isOpen && this.settledAt.get(actionId) === undefined) this.settledAt.set(actionId, this.clock.monotonic());
  }

  /** Finds an action that does the same as `request`, and whose end no caller had been told of at `time`. */
  unsettled(request: JsonObject, time: number): string | undefined {
    const actionId = this.latest.get(intentOf(request));
    return actionId && (this.settledAt.get(actionId) ?? Infinity) > time ? actionId : undefined;
  }
}

/** A key that is equal for requests that do the same thing. Pulse treats "reboot" and "restart" as one action. */
function intentOf({ resourceId, capabilityName, params }: JsonObject): string {
  const verb = asText(capabilityName)?.trim().toLowerCase();
  return stringifyJson([resourceId, verb === "reboot" ? "restart" : verb, inKeyOrder(asObject(params))]);
}

function inKeyOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inKeyOrder);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, inKeyOrder(value[key])]),
  );
}
