import { Failure, toFailure } from "../../base/failure.ts";
import { asObject, asText, isObject, type JsonObject, jsonBytes } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import type { CallOptions, PulseClient } from "../http/client.ts";
import { isMissingRoute } from "../http/response.ts";
import { fillPath } from "../http/route.ts";
import { ACTION_PATH } from "./routes.ts";

/** A larger one is looked up when it is needed. */
const MAX_RECORD_BYTES = 64_000;

/** What Pulse has said about recent actions. A token may plan and execute without being able to look up. */
export class ActionBook {
  private readonly records = new RecentMap<JsonObject>(256);

  constructor(private readonly client: PulseClient) {}

  note({ id, createdAt, request, plan, resource, blastRadius }: JsonObject): void {
    const record = { createdAt, request, plan, resource, blastRadius };
    if (typeof id === "string" && isObject(plan) && jsonBytes([id, record]) <= MAX_RECORD_BYTES)
      this.records.set(id, record);
  }

  recall(actionId: string): JsonObject | undefined {
    return this.records.get(actionId);
  }

  /** Reads one of the routes that Pulse has but its manifest does not name. */
  read(path: string, signal: AbortSignal): Promise<JsonObject> {
    return this.client.get(path, { signal }).catch((error) => {
      if (!isMissingRoute(toFailure(error))) throw error;
      throw new Failure(
        "route_unavailable",
        "This Pulse cannot list actions; 6.1 can. See recentActions in get_resource_context.",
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

export function planHashOf(record: JsonObject | undefined): string | undefined {
  return asText(asObject(record?.plan).planHash);
}
