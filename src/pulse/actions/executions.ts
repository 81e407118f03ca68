import type { Clock } from "../../base/clock.ts";
import type { Failure } from "../../base/failure.ts";
import { fingerprint } from "../../base/fingerprint.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { MINUTE } from "../../base/time.ts";
import type { Reply } from "../http/response.ts";
import { verbOf } from "./action.ts";
import { hasEnded, type Outcome } from "./outcome.ts";

/** Pulse lets an execution run for 15 minutes. */
export const EXECUTION_TIMEOUT = 15.5 * MINUTE;
const PLAN_LIFE = 5 * MINUTE;
/** How long after it was planned an action could still be running. */
export const ACTION_LIFE = PLAN_LIFE + EXECUTION_TIMEOUT;
const MAX_ACTIONS_PER_INTENT = 16;

/** What became of a request to execute: Pulse's answer, or why there is none. */
export interface Execution {
  reply: Promise<Reply | Failure>;
  sent: boolean;
  /** The request has ended, and nothing shows whether it reached Pulse. */
  isLost: boolean;
  /** Pulse has answered it with the action's end. */
  isFinal: boolean;
}

/** A key that is equal for requests that do the same thing. */
export function intentOf({ resourceId, capabilityName, params }: JsonObject): string {
  return fingerprint([resourceId, verbOf(capabilityName), asObject(params)]);
}

/**
 * What lets a retry find the action of an earlier call, whichever client asks. Pulse runs one action at most once, so
 * the danger is a second plan for the same intent.
 */
export class Executions {
  private readonly byAction = new RecentMap<Execution>(1000);
  /** For each intent, the ids of the latest actions that were sent for execution, oldest first. */
  private readonly sent: RecentMap<string[]>;
  /** For each intent, an action that its user agreed to, but that has not been sent for execution. */
  private readonly agreed: RecentMap<string>;
  /** For each action id, the time from which the same request is a new action, not a retry. */
  private readonly settledAt = new RecentMap<number>(10_000);

  constructor(private readonly clock: Clock) {
    this.sent = new RecentMap(10_000, { clock, maxAge: ACTION_LIFE });
    this.agreed = new RecentMap(1000, { clock, maxAge: ACTION_LIFE });
  }

  get(actionId: string): Execution | undefined {
    return this.byAction.get(actionId);
  }

  /** Records that an action is about to be approved, so that a retry goes on with it if this call gets no further. */
  agree(actionId: string, intent: string): void {
    this.agreed.set(intent, actionId);
  }

  /** Records that an execution is being sent. `intent` is absent if the action's plan is not known. */
  begin(actionId: string, intent: string | undefined, execution: Execution): void {
    this.byAction.set(actionId, execution);
    this.settledAt.delete(actionId);
    if (intent !== undefined) this.noteSent(actionId, intent);
  }

  /** Records an action that is running, whoever sent it. The same request is a retry until its end has been told. */
  noteSent(actionId: string, intent: string): void {
    this.settledAt.delete(actionId);
    const others = this.sent.get(intent)?.filter((id) => id !== actionId) ?? [];
    this.sent.set(intent, [...others, actionId].slice(-MAX_ACTIONS_PER_INTENT));
    this.agreed.delete(intent);
  }

  /** Lets go of an action that is known not to have run, so that no later call is taken for its retry. */
  forget(actionId: string): void {
    this.byAction.delete(actionId);
    this.settledAt.set(actionId, -Infinity);
  }

  /** Once a caller has received how an action ended, the same request again is a new action, not a retry. */
  told(actionId: string, outcome: Outcome): void {
    if (hasEnded(outcome) && this.settledAt.get(actionId) === undefined)
      this.settledAt.set(actionId, this.clock.monotonic());
  }

  /** Finds an action with this intent that was sent for execution, and whose end no caller had received at `time`. */
  unsettled(intent: string, time: number): string | undefined {
    return this.sent.get(intent)?.findLast((actionId) => this.isUnsettled(actionId, time));
  }

  /** Finds an action with this intent that was agreed to, and never sent for execution. */
  unsent(intent: string, time: number): string | undefined {
    const actionId = this.agreed.get(intent);
    return actionId && this.isUnsettled(actionId, time) ? actionId : undefined;
  }

  /** Whether no caller had received the end of an action at `time`. */
  isUnsettled(actionId: string, time: number): boolean {
    return (this.settledAt.get(actionId) ?? Infinity) > time;
  }
}
