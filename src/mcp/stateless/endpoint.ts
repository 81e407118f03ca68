import type { McpHttpHandler } from "@modelcontextprotocol/server";
import { asObject } from "../../base/json.ts";
import { Client } from "../../runtime/client.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Endpoint, type Exchange, refuse, whenEnded } from "../http/exchange.ts";
import { Outflow } from "../http/outflow.ts";
import { Surface } from "../surface.ts";
import { LISTEN, Listening, MAX_LISTENS } from "./listening.ts";
import { serversOf } from "./server.ts";

/** Serves revision 2026-07-28 over HTTP. Its callers cannot be told apart, so they share one `Client`. */
export async function openEndpoint(runtime: Runtime): Promise<Endpoint> {
  const sdk = await import("./sdk/index.ts");
  const surface = new Surface(new Client(runtime, true));
  const createServer = serversOf(sdk, surface);
  const deliveries = new WeakMap<Request, Promise<boolean>>();
  const createHandler = (): McpHttpHandler =>
    sdk.createMcpHandler(({ requestInfo }) => createServer(requestInfo && deliveries.get(requestInfo)), {
      legacy: "reject",
    });
  const calls = createHandler();
  // An SDK handler notifies all its streams at once. Each stream gets its own handler, so that a slow one holds up no
  // other.
  const listenings = new Map<Listening, McpHttpHandler>();
  surface.watchLists((list) => {
    for (const { notify } of listenings.values()) notify[`${list}Changed`]();
  });

  const listen = async (exchange: Exchange): Promise<Response> => {
    if (listenings.size >= MAX_LISTENS)
      return refuse(503, `${MAX_LISTENS} clients are listening already. Try again later.`, { "retry-after": "5" });
    const handler = createHandler();
    const listening = new Listening(runtime, (uri) => outflow.room().then(() => handler.notify.resourceUpdated(uri)));
    const outflow: Outflow = new Outflow(listening.client);
    listenings.set(listening, handler);
    whenEnded(exchange, () => {
      listenings.delete(listening);
      listening.client.close();
    });
    const parsedBody = await listening.accept(asObject(exchange.body));
    const answer = await handler.fetch(exchange.request, { parsedBody });
    listening.client.onClose(() => void handler.close());
    outflow.open(exchange.response);
    listening.acknowledged.resolve();
    return answer;
  };

  return {
    answer(exchange) {
      const { request, body, delivered } = exchange;
      if (asObject(body).method === LISTEN) return listen(exchange);
      deliveries.set(request, delivered);
      return calls.fetch(request, { parsedBody: body });
    },
    close() {
      for (const { client } of [surface, ...listenings.keys()]) client.close();
    },
  };
}
