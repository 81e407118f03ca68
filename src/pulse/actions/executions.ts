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
  /** By action id: those in flight, running or of unknown outcome. A plan expires long before it drops out. */
  readonly open = new RecentMap<Execution>(10_000);
  /** By what it does, the latest action that was sent, for as long as it could be running. */
  private readonly latest: RecentMap<string>;
  /** By action id, when a caller first learnt how it ended. */
  private readonly settledAt = new RecentMap<number>(10_000);

  constructor(private readonly clock: Clock) {
    this.latest = new RecentMap(1000, { clock, maxAge: PLAN_LIFE + EXECUTION_TIMEOUT });
  }

  /** `request` is the plan's, where that is known. */
  begin(actionId: string, request: unknown, execution: Execution): void {
    this.open.set(actionId, execution);
    this.settledAt.delete(actionId);
    if (isObject(request)) this.latest.set(intentOf(request), actionId);
  }

  /** A caller is told of an outcome, or with none of a refusal. Whoever asks for the same after that means it. */
  told(actionId: string, outcome: Outcome | undefined): void {
    const isOpen = outcome && ["running", "unknown", "not_started"].includes(outcome.execution);
    if (!isOpen && this.settledAt.get(actionId) === undefined) this.settledAt.set(actionId, this.clock.monotonic());
  }

  /** The id of an action that does the same as `request`, and whose end nobody knew at `time`. */
  unsettled(request: JsonObject, time: number): string | undefined {
    const actionId = this.latest.get(intentOf(request));
    return actionId && (this.settledAt.get(actionId) ?? Infinity) > time ? actionId : undefined;
  }
}

/** Pulse takes "reboot" and "restart" for each other. */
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
