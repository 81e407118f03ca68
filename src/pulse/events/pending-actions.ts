import { Failure } from "../../base/failure.ts";
import { asObject, asObjects, type JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { SECOND } from "../../base/time.ts";
import { PENDING_ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../actions/routes.ts";
import type { PulseClient } from "../http/client.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import { findCapability } from "../manifest/manifest.ts";
import { allowsScope } from "../manifest/scopes.ts";
import { ACTION_PENDING, ownEvent, type PulseEvent } from "./event.ts";
import type { Poller } from "./poller.ts";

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

  async poll(signal: AbortSignal): Promise<PulseEvent[]> {
    await this.live.ready();
    const { manifest, token } = this.live;
    if (!findCapability(manifest, "decide_action") || !allowsScope(token.scopes, READ_ACTIONS_SCOPE)) return [];
    const { actions } = await this.client.get(PENDING_ACTIONS_PATH, { signal });
    if (actions === undefined) throw new Failure("unexpected_response", "Pulse's queue of actions has no list.");
    const before = this.pending;
    this.pending = new Map(
      asObjects(actions).flatMap((action) => (typeof action.id === "string" ? [[action.id, toEvent(action)]] : [])),
    );
    for (const id of before.keys()) if (!this.pending.has(id)) this.unlisted.set(id, true);
    return [...this.pending].flatMap(([id, event]) => (before.has(id) || this.unlisted.get(id) ? [] : event));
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
