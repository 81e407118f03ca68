import { asObject } from "../../base/json.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Sessions } from "../handshake/sessions.ts";
import { isStatelessRevision, namesRevision } from "../incoming.ts";
import { isPushing, type PushOptions } from "../push.ts";
import { openEndpoint } from "../stateless/endpoint.ts";
import type { Endpoint, Exchange } from "./exchange.ts";

/** Hands each request to the SDK that serves its revision. The stateless SDK loads when it is first needed. */
export function routerOf(runtime: Runtime, push: PushOptions): Endpoint {
  const sessions = new Sessions(runtime, push);
  let stateless: Promise<Endpoint> | undefined;
  return {
    async answer(exchange) {
      // A session keeps its revision. Otherwise a request could switch revision, claim that it cannot ask its user, and
      // so skip a question.
      if (isPushing(push) || sessions.has(exchange) || !isStateless(exchange)) return sessions.answer(exchange);
      stateless ??= openEndpoint(runtime);
      return (await stateless).answer(exchange);
    },
    close() {
      sessions.close();
      void stateless?.then((endpoint) => endpoint.close());
    },
  };
}

function isStateless({ request, body }: Exchange): boolean {
  return isStatelessRevision(request.headers.get("mcp-protocol-version") ?? "") || namesRevision(asObject(body).params);
}
