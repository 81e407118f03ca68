import { toFailure } from "../../base/failure.ts";
import { asObject, asObjects, asText, type JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { MINUTE, SECOND, sleep } from "../../base/time.ts";
import { PENDING_ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../actions.ts";
import type { PulseClient } from "../http/client.ts";
import { requestedWait } from "../http/response.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import { findCapability } from "../manifest/manifest.ts";
import { allowsScope } from "../manifest/scopes.ts";
import { ACTION_PENDING, ownEvent, type PulseEvent } from "./event.ts";

const POLL_INTERVAL = 5 * SECOND;
const RETRY_INTERVAL = 15 * SECOND;
const REFUSED_INTERVAL = 5 * MINUTE;

/** Pulse sends nothing when a planned action awaits approval, so its queue is polled. */
export class PendingActions {
  /** Why the last poll failed, if it did. */
  problem: string | undefined;
  private readonly announced = new RecentMap<true>(1000);

  constructor(
    private readonly client: PulseClient,
    private readonly live: LiveManifest,
  ) {}

  async watch(emit: (event: PulseEvent) => Promise<void>, signal: AbortSignal): Promise<void> {
    await this.live.ready();
    while (!signal.aborted) await sleep(await this.poll(emit, signal), signal);
  }

  /** Gives the wait before the next poll. */
  private async poll(emit: (event: PulseEvent) => Promise<void>, signal: AbortSignal): Promise<number> {
    const { manifest, token } = this.live;
    if (!findCapability(manifest, "decide_action") || !allowsScope(token.scopes, READ_ACTIONS_SCOPE))
      return POLL_INTERVAL;
    try {
      const queue = await this.client.send({ method: "GET", path: PENDING_ACTIONS_PATH }, false, { signal });
      this.problem = undefined;
      for (const action of asObjects(asObject(queue.value).actions)) {
        const id = asText(action.id);
        if (!id) continue;
        const known = this.announced.get(id);
        this.announced.set(id, true);
        if (!known) await emit(ownEvent(ACTION_PENDING, action.createdAt, describe(action)));
      }
      return POLL_INTERVAL;
    } catch (error) {
      const failure = toFailure(error);
      if (failure.code !== "cancelled") this.problem = failure.message;
      if ([401, 403, 404].includes(failure.info.status ?? 0)) return REFUSED_INTERVAL;
      return Math.max(RETRY_INTERVAL, requestedWait(failure));
    }
  }
}

function describe(action: JsonObject): JsonObject {
  const { resourceId, capabilityName, reason, requestedBy } = asObject(action.request);
  const { planHash, expiresAt } = asObject(action.plan);
  const resourceName = asObject(action.resource).name;
  return { actionId: action.id, resourceId, resourceName, capabilityName, reason, requestedBy, planHash, expiresAt };
}
