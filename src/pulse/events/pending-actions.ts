import { Failure } from "../../base/failure.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { SECOND } from "../../base/time.ts";
import { type Action, readAction } from "../actions/action.ts";
import { PENDING_ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../actions/routes.ts";
import type { PulseClient } from "../http/client.ts";
import { rowsOf } from "../http/response.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import { findCapability } from "../manifest/manifest.ts";
import { allowsScope } from "../manifest/scopes.ts";
import { ACTION_PENDING, ownEvent, type PulseEvent } from "./event.ts";
import type { BlindSpot, Poller } from "./poller.ts";

const PULSE_LIMIT = 100;
const LIST_IS_FULL: BlindSpot = {
  reason: "overflow",
  note: `Pulse lists only the oldest ${PULSE_LIMIT} pending actions. Call list_actions for newer ones.`,
};

/** Pulse sends nothing when a planned action awaits approval, so its queue is polled. */
export class PendingActions implements Poller {
  readonly kinds = [ACTION_PENDING];
  readonly interval = 5 * SECOND;
  private hasPolled = false;
  private pending = new Map<string, PulseEvent>();
  /** Pulse cuts its list short, so an action can drop out of it and come back. It is not announced a second time. */
  private readonly unlisted = new RecentMap<true>(1000);

  constructor(
    private readonly client: PulseClient,
    private readonly live: LiveManifest,
  ) {}

  get blindSpot(): BlindSpot | undefined {
    return this.pending.size >= PULSE_LIMIT ? LIST_IS_FULL : undefined;
  }

  reset(): void {
    this.hasPolled = false;
    this.pending.clear();
    this.unlisted.clear();
  }

  standing(): PulseEvent[] {
    return [...this.pending.values()];
  }

  whyOff(): string | undefined {
    const { manifest, token } = this.live;
    if (!findCapability(manifest, "decide_action")) return "Pulse offers no actions";
    return allowsScope(token.scopes, READ_ACTIONS_SCOPE)
      ? undefined
      : `the token lacks the scope ${READ_ACTIONS_SCOPE}`;
  }

  async poll(signal: AbortSignal): Promise<PulseEvent[]> {
    await this.live.ready();
    // With no manifest it is not known whether Pulse offers actions.
    this.live.throwIfUnloaded();
    const whyOff = this.whyOff();
    // Listeners that have been told of pending actions so far must not take the silence for an empty queue.
    if (whyOff && this.hasPolled) throw new Failure("route_unavailable", `Pending actions cannot be read: ${whyOff}.`);
    if (whyOff) return [];
    const queue = await this.client.get(PENDING_ACTIONS_PATH, { signal });
    const actions = rowsOf(queue.actions, "actions").map(readAction);
    this.hasPolled = true;
    const before = this.pending;
    this.pending = new Map();
    for (const action of actions) if (action.id) this.pending.set(action.id, toEvent(action));
    for (const id of before.keys()) if (!this.pending.has(id)) this.unlisted.set(id, true);
    const isNew = (id: string): boolean => !before.has(id) && !this.unlisted.get(id);
    return [...this.pending].filter(([id]) => isNew(id)).map(([, event]) => event);
  }
}

function toEvent({ id, createdAt, request, plan, resource }: Action): PulseEvent {
  return ownEvent(ACTION_PENDING, createdAt, {
    actionId: id,
    resourceId: request?.resourceId,
    resourceName: resource?.name,
    capabilityName: request?.capabilityName,
    reason: request?.reason,
    requestedBy: request?.requestedBy,
    planHash: plan?.planHash,
    expiresAt: plan?.expiresAt,
  });
}
