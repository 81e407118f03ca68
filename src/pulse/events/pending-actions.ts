import { asObject, type JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { SECOND } from "../../base/time.ts";
import { PENDING_ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../actions/routes.ts";
import type { PulseClient } from "../http/client.ts";
import { rowsOf } from "../http/response.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import { findCapability } from "../manifest/manifest.ts";
import { allowsScope } from "../manifest/scopes.ts";
import { ACTION_PENDING, gapEvent, ownEvent, type PulseEvent } from "./event.ts";
import type { Poller } from "./poller.ts";

const PULSE_LIMIT = 100;

/** Pulse sends nothing when a planned action awaits approval, so its queue is polled. */
export class PendingActions implements Poller {
  readonly kinds = [ACTION_PENDING];
  readonly interval = 5 * SECOND;
  private pending = new Map<string, PulseEvent>();
  /** Pulse cuts its list, so an action can leave it and come back. */
  private readonly unlisted = new RecentMap<true>(1000);

  constructor(
    private readonly client: PulseClient,
    private readonly live: LiveManifest,
  ) {}

  reset(): void {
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
    if (this.whyOff()) return [];
    const actions = rowsOf((await this.client.get(PENDING_ACTIONS_PATH, { signal })).actions, "actions");
    const before = this.pending;
    this.pending = new Map(
      actions.flatMap((action) => (typeof action.id === "string" ? [[action.id, toEvent(action)]] : [])),
    );
    for (const id of before.keys()) if (!this.pending.has(id)) this.unlisted.set(id, true);
    const events = [...this.pending].flatMap(([id, event]) => (before.has(id) || this.unlisted.get(id) ? [] : event));
    if (this.pending.size !== PULSE_LIMIT || before.size === PULSE_LIMIT) return events;
    const now = this.client.clock.now();
    const notes = [`Pulse lists only the oldest ${PULSE_LIMIT} pending actions. Call list_actions for newer ones.`];
    return [...events, gapEvent(now - this.interval, now, { reason: "overflow", unrecovered: this.kinds, notes })];
  }
}

function toEvent(action: JsonObject): PulseEvent {
  const { resourceId, capabilityName, reason, requestedBy } = asObject(action.request);
  const { planHash, expiresAt } = asObject(action.plan);
  const resourceName = asObject(action.resource).name;
  const payload = {
    actionId: action.id,
    resourceId,
    resourceName,
    capabilityName,
    reason,
    requestedBy,
    planHash,
    expiresAt,
  };
  return ownEvent(ACTION_PENDING, action.createdAt, payload);
}
