import { Failure } from "../../base/failure.ts";
import { asObject, asText, isObject, type JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { ACTION_PATH } from "../../pulse/actions.ts";
import type { CallOptions, PulseClient } from "../../pulse/http/client.ts";
import { fillPath } from "../../pulse/http/route.ts";

/** What Pulse has said about recent actions. A token may plan and execute without being able to look up. */
export class ActionBook {
  private readonly records = new RecentMap<JsonObject>(256);

  constructor(private readonly client: PulseClient) {}

  note({ id, createdAt, request, plan, resource, blastRadius }: JsonObject): void {
    if (typeof id === "string" && isObject(plan))
      this.records.set(id, { createdAt, request, plan, resource, blastRadius });
  }

  recall(actionId: string): JsonObject | undefined {
    return this.records.get(actionId);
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
