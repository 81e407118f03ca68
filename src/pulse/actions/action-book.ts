import { Failure, toFailure } from "../../base/failure.ts";
import { isObject, type JsonObject, jsonBytes } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import type { CallOptions, PulseClient } from "../http/client.ts";
import { isMissingRoute } from "../http/response.ts";
import { fillPath } from "../http/route.ts";
import type { Action } from "./action.ts";
import { ACTION_PATH } from "./routes.ts";

/** A larger record is not kept, and is looked up again when it is needed. */
const MAX_RECORD_BYTES = 64_000;

/** Remembers the plans of recent actions, because a token may be allowed to plan and execute but not to look them up. */
export class ActionBook {
  private readonly records = new RecentMap<Action>(256);

  constructor(private readonly client: PulseClient) {}

  note(action: Action): void {
    if (!action.id || !action.plan || jsonBytes(action) > MAX_RECORD_BYTES) return;
    // Only the routes that read actions name the resource, so a name from an earlier record is kept.
    this.records.set(action.id, { ...action, resource: action.resource ?? this.recall(action.id)?.resource });
  }

  recall(actionId: string): Action | undefined {
    return this.records.get(actionId);
  }

  /** Reads one of the routes that Pulse has but its manifest does not name. */
  read(path: string, signal: AbortSignal): Promise<JsonObject> {
    return this.client.get(path, { signal }).catch((error) => {
      if (!isMissingRoute(toFailure(error))) throw error;
      throw new Failure(
        "route_unavailable",
        "This Pulse cannot list actions; 6.1 can. Pulse's context of a resource has its recentActions.",
      );
    });
  }

  /** The action's audit record as it is now. */
  async lookUp(actionId: string, options: CallOptions): Promise<JsonObject> {
    return auditOf(await this.client.get(fillPath(ACTION_PATH, { actionId }), options));
  }
}

export function auditOf({ audit }: JsonObject): JsonObject {
  if (!isObject(audit))
    throw new Failure("unexpected_response", "Pulse's answer has no record of one action. Check the actionId.");
  return audit;
}
