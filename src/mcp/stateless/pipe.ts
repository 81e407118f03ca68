import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../../base/json.ts";
import type { Client } from "../../runtime/client.ts";
import { cancelledBy, isRequest } from "../incoming.ts";
import type { Receive, Send } from "../stdio/transport.ts";
import { Surface } from "../surface.ts";
import { LISTEN, Listening, MAX_LISTENS } from "./listening.ts";
import { serversOf } from "./server.ts";

const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

export async function bindPipe(client: Client, send: Send): Promise<Receive> {
  const sdk = await import("./sdk/index.ts");
  const surface = new Surface(client);
  const server = serversOf(sdk, surface)();
  surface.watchLists((list) => server.notification({ method: `notifications/${list}/list_changed` }).catch(() => {}));

  const listenings = new Map<unknown, Listening>();
  const end = (id: unknown): void => {
    listenings.get(id)?.client.close();
    listenings.delete(id);
  };
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    async send(message: JsonObject) {
      // This does not wait for room. While it waited, the SDK would read no more input, not even a cancellation.
      void send(message);
      if (message.method === undefined) {
        end(message.id);
      } else if (message.method === "notifications/subscriptions/acknowledged") {
        const { _meta } = asObject(message.params);
        listenings.get(asObject(_meta)[SUBSCRIPTION_ID])?.acknowledged.resolve();
      }
    },
  };
  sdk.serveStdio(() => server, { transport, legacy: "reject", maxSubscriptions: MAX_LISTENS });
  const deliver: Receive = (message) => transport.onmessage?.(message as JSONRPCMessage);

  const listen = async (request: JsonObject): Promise<void> => {
    const { id } = request;
    const _meta = { [SUBSCRIPTION_ID]: id };
    // Updates bypass the SDK, because they must wait until the client has room.
    const listening = new Listening(client.runtime, (uri) =>
      send({ jsonrpc: "2.0", method: "notifications/resources/updated", params: { uri, _meta } }),
    );
    listenings.set(id, listening);
    const accepted = await listening.accept(request);
    if (listening.client.closing.aborted) return;
    deliver(accepted);
    await listening.acknowledged.promise;
    // When the input ends, the listen is ended here. The SDK could end it only by also dropping the calls in flight,
    // which still have to be answered.
    const finish = (): void => {
      end(id);
      void send({ jsonrpc: "2.0", id, result: { resultType: "complete", _meta } });
    };
    if (client.closing.aborted) finish();
    else client.closing.addEventListener("abort", finish, { signal: listening.client.closing });
  };
  return (message) => {
    if (isRequest(message) && message.method === LISTEN) return void listen(message);
    end(cancelledBy(message));
    deliver(message);
  };
}
