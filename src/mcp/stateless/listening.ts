import { deferred } from "../../base/deferred.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { Client } from "../../runtime/client.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Subscriptions } from "../subscriptions.ts";
import { Surface } from "../surface.ts";

export const LISTEN = "subscriptions/listen";
export const MAX_LISTENS = 1000;

/**
 * One open `subscriptions/listen` request. It has its own `Client`, which gives it its own place in the event journal.
 */
export class Listening {
  readonly client: Client;
  /** Settles once the SDK has acknowledged the request. No update may be sent before that. */
  readonly acknowledged = deferred();
  private readonly subscriptions: Subscriptions;

  constructor(runtime: Runtime, announce: (uri: string) => Promise<void>) {
    this.client = new Client(runtime);
    this.client.onClose(this.acknowledged.resolve);
    this.subscriptions = new Subscriptions(new Surface(this.client), async (uri) => {
      await this.acknowledged.promise;
      if (!this.client.closing.aborted) await announce(uri);
    });
  }

  /**
   * Subscribes to the valid URIs, and returns the request with only those in it. The SDK would acknowledge any URI,
   * even one that cannot be followed.
   */
  async accept(request: JsonObject): Promise<JsonObject> {
    const params = asObject(request.params);
    const filter = asObject(params.notifications);
    if (!Array.isArray(filter.resourceSubscriptions)) return request;
    const resourceSubscriptions = await this.subscriptions.addPossible(filter.resourceSubscriptions);
    return { ...request, params: { ...params, notifications: { ...filter, resourceSubscriptions } } };
  }
}
